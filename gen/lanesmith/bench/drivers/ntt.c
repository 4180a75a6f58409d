/* Multiplies two polynomials, and prints the product modulo Q.
 * With REFERENCE it calls HAETAE's code, and otherwise our kernels for that ring. */
#include <stdint.h>
#include <stdio.h>

enum {
    N = 256,
    Q = 64513
};

#ifdef REFERENCE
#include "poly.h"

/* noipa keeps from the optimiser what only this caller knows, such as that the arrays are apart. */
__attribute__((noipa)) void haetae_ntt(poly *a) {
    poly_ntt(a);
}

__attribute__((noipa)) void haetae_invntt_tomont(poly *a) {
    poly_invntt_tomont(a);
}

__attribute__((noipa)) void haetae_pointwise_montgomery(poly *c, const poly *a, const poly *b) {
    poly_pointwise_montgomery(c, a, b);
}
#define CALL(name) haetae_##name
#define ARRAY(p) (&(p))
#else
#include <lanesmith_ntt.h>

typedef struct {
    int32_t coeffs[N];
} poly;
#define CALL(name) lanesmith_haetae_##name
#define ARRAY(p) ((p).coeffs)
#endif

int main(void) {
    static poly a, b, c;
    for (int i = 0; i < N; i++) {
        a.coeffs[i] = i * i * i % Q;
        b.coeffs[i] = 1 - 251 * i;
    }
    CALL(ntt)(ARRAY(a));
    CALL(ntt)(ARRAY(b));
    CALL(pointwise_montgomery)(ARRAY(c), ARRAY(a), ARRAY(b));
    CALL(invntt_tomont)(ARRAY(c));
    for (int i = 0; i < N; i++)
        printf("%d\n", (c.coeffs[i] + Q) % Q);
    return 0;
}
