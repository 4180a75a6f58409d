/* The generated fixed-size kernels. */
#include <stddef.h>

#include "backend/fixed.h"

#if defined(__AARCH64EL__)

void lanesmith_a72_sha256x4_fixed32(uint8_t out[4][32], const uint8_t in[4][32]);
void lanesmith_a72_sha256x4_fixed64(uint8_t out[4][32], const uint8_t in[4][64]);
void lanesmith_a72_sha256x4_fixed32_interleaved(uint32_t out[8][4], const uint32_t in[8][4]);
void lanesmith_a72_sha256x4_fixed64_interleaved(uint32_t out[8][4], const uint32_t in[16][4]);
void lanesmith_a72_sha256x4_interleave32(uint32_t out[8][4], const uint8_t in[4][32]);
void lanesmith_a72_sha256x4_interleave64(uint32_t out[16][4], const uint8_t in[4][64]);
void lanesmith_a72_sha256x4_deinterleave32(uint8_t out[4][32], const uint32_t in[8][4]);

const struct fixed_kernels *lsm_neon_fixed_kernels(void) {
    static const struct fixed_kernels kernels = {
        .fixed32 = lanesmith_a72_sha256x4_fixed32,
        .fixed64 = lanesmith_a72_sha256x4_fixed64,
        .fixed32_interleaved = lanesmith_a72_sha256x4_fixed32_interleaved,
        .fixed64_interleaved = lanesmith_a72_sha256x4_fixed64_interleaved,
        .interleave32 = lanesmith_a72_sha256x4_interleave32,
        .interleave64 = lanesmith_a72_sha256x4_interleave64,
        .deinterleave32 = lanesmith_a72_sha256x4_deinterleave32,
    };
    return &kernels;
}

#else

const struct fixed_kernels *lsm_neon_fixed_kernels(void) {
    return NULL;
}

#endif
