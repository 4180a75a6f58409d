/* Calls each public fixed-size kernel, and prints the generated ones that this enters. Link with
 * --wrap for all seven. */
#include <stdio.h>

#include <lanesmith_hash.h>

/* clang-format off */
#define EACH_KERNEL(DO) \
    DO(fixed32) DO(fixed64) DO(fixed32_interleaved) DO(fixed64_interleaved) \
    DO(interleave32) DO(interleave64) DO(deinterleave32)

#define WRAP(name) \
    void __real_lanesmith_a72_sha256x4_##name(void *out, const void *in); \
    void __wrap_lanesmith_a72_sha256x4_##name(void *out, const void *in) { \
        puts(#name); \
        __real_lanesmith_a72_sha256x4_##name(out, in); \
    }
/* clang-format on */

#define CALL(name) lanesmith_sha256x4_##name((void *)out, (void *)in);

EACH_KERNEL(WRAP)

int main(void) {
    static uint32_t out[64], in[64];
    EACH_KERNEL(CALL)
    return 0;
}
