/* The public names of the fixed-size kernels. */
#include "backend/fixed.h"
#include "backend/public_kernels.h"
#include "lanesmith_hash.h"

static const struct fixed_kernels *chosen(void) {
    if (lsm_kernels_or_abort() == lsm_neon_kernels())
        return lsm_neon_fixed_kernels();
    return lsm_portable_fixed_kernels();
}

LSM_WEAK void lanesmith_sha256x4_fixed32(uint8_t out[4][32], const uint8_t in[4][32]) {
    chosen()->fixed32(out, in);
}

LSM_WEAK void lanesmith_sha256x4_fixed64(uint8_t out[4][32], const uint8_t in[4][64]) {
    chosen()->fixed64(out, in);
}

LSM_WEAK void lanesmith_sha256x4_fixed32_interleaved(uint32_t out[8][4], const uint32_t in[8][4]) {
    chosen()->fixed32_interleaved(out, in);
}

LSM_WEAK void lanesmith_sha256x4_fixed64_interleaved(uint32_t out[8][4], const uint32_t in[16][4]) {
    chosen()->fixed64_interleaved(out, in);
}

LSM_WEAK void lanesmith_sha256x4_interleave32(uint32_t out[8][4], const uint8_t in[4][32]) {
    chosen()->interleave32(out, in);
}

LSM_WEAK void lanesmith_sha256x4_interleave64(uint32_t out[16][4], const uint8_t in[4][64]) {
    chosen()->interleave64(out, in);
}

LSM_WEAK void lanesmith_sha256x4_deinterleave32(uint8_t out[4][32], const uint32_t in[8][4]) {
    chosen()->deinterleave32(out, in);
}
