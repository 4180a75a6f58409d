#include "util/wipe.h"

#include <stdint.h>
#include <string.h>

/* More than the deepest call uses; the tests measure that. */
enum {
    SCRATCH_STACK_BYTES = 12 * 1024
};

void lsm_wipe(void *secret, size_t len) {
    memset(secret, 0, len);
    __asm__ volatile("" : : "r"(secret) : "memory");
}

static void wipe_vector_registers(void) {
#if defined(__aarch64__)
#define WIPE(n) __asm__ volatile("movi v" #n ".16b, #0" : : : "v" #n);
#define WIPE4(a, b, c, d) WIPE(a) WIPE(b) WIPE(c) WIPE(d)
    WIPE4(16, 17, 18, 19);
    WIPE4(20, 21, 22, 23);
    WIPE4(24, 25, 26, 27);
    WIPE4(28, 29, 30, 31);
#elif defined(__x86_64__)
#define WIPE(n) __asm__ volatile("pxor %%xmm" #n ", %%xmm" #n : : : "xmm" #n);
#define WIPE4(a, b, c, d) WIPE(a) WIPE(b) WIPE(c) WIPE(d)
#else
#define WIPE4(a, b, c, d)
#endif
    WIPE4(0, 1, 2, 3);
    WIPE4(4, 5, 6, 7);
    WIPE4(8, 9, 10, 11);
    WIPE4(12, 13, 14, 15);
}

LSM_OWN_FRAME void lsm_wipe_scratch(void) {
    /* Registers first: a lazily bound memset would save them below the wiped area. */
    wipe_vector_registers();
    uint8_t stack[SCRATCH_STACK_BYTES];
    lsm_wipe(stack, sizeof stack);
}
