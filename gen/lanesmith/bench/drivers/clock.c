/* Times one cycle, for machines that have no counter: a product that waits for the last one takes
 * three, on every x86-64 processor that has AVX2. */
#include <stdint.h>

#include "turns.h"

enum {
    PRODUCTS = 50000,
    LATENCY = 3
};

static int multiply(int which) {
    uint64_t value = (uint64_t)which;
    for (int i = 0; i < PRODUCTS; i++) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
    return 0;
}

int main(void) {
    const struct operation cycle = {"cycle", multiply, 1, PRODUCTS * LATENCY};
    return take_turns(&cycle, 1);
}
