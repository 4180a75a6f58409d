/* The generated Cortex-A72 kernels, which any AArch64 core can run. */
#include "backend/backend.h"

#if defined(__AARCH64EL__)

void lanesmith_a72_sha256x4_words(uint32_t state[8][4], const uint32_t w[16][4]);
void lanesmith_a72_sha256x4_blocks(uint32_t state[8][4], const uint8_t *const in[4], size_t blocks);
sphincs_f_kernel lanesmith_a72_sphincs_f16, lanesmith_a72_sphincs_f24, lanesmith_a72_sphincs_f32;
sphincs_h_kernel lanesmith_a72_sphincs_h16;
sphincs_simple_chain_kernel lanesmith_a72_sphincs_chain16_simple,
    lanesmith_a72_sphincs_chain24_simple, lanesmith_a72_sphincs_chain32_simple;
sphincs_robust_chain_kernel lanesmith_a72_sphincs_chain16_robust,
    lanesmith_a72_sphincs_chain24_robust, lanesmith_a72_sphincs_chain32_robust;

static const struct fused_kernels fused[] = {
    {lanesmith_a72_sphincs_f16, lanesmith_a72_sphincs_h16, lanesmith_a72_sphincs_chain16_simple,
     lanesmith_a72_sphincs_chain16_robust},
    {lanesmith_a72_sphincs_f24, NULL, lanesmith_a72_sphincs_chain24_simple,
     lanesmith_a72_sphincs_chain24_robust},
    {lanesmith_a72_sphincs_f32, NULL, lanesmith_a72_sphincs_chain32_simple,
     lanesmith_a72_sphincs_chain32_robust},
};

const struct kernels *lsm_neon_kernels(void) {
    static const struct kernels kernels = {
        .sha256x4_words = lanesmith_a72_sha256x4_words,
        .sha256x4_blocks = lanesmith_a72_sha256x4_blocks,
        .sha256_blocks = lsm_portable_sha256_blocks,
        .sha512_blocks = lsm_portable_sha512_blocks,
        .sha512_words = lsm_portable_sha512_words,
        .keccakf1600 = lsm_portable_keccakf1600,
        .keccakf1600x4 = lsm_portable_keccakf1600x4,
        .fused = fused,
    };
    return &kernels;
}

#else

const struct kernels *lsm_neon_kernels(void) {
    return NULL;
}

#endif
