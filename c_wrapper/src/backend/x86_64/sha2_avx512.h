/* The SHA-2 kernels for one vector of AVX-512. */
#ifndef LSM_BACKEND_X86_64_SHA2_AVX512_H
#define LSM_BACKEND_X86_64_SHA2_AVX512_H

#include "family/family.h"

wide_sha256_kernel lanesmith_zen4_sha256x16_words;
wide_f_kernel lanesmith_zen4_sphincs_f16x16, lanesmith_zen4_sphincs_f24x16,
    lanesmith_zen4_sphincs_f32x16;
wide_chain_kernel lanesmith_zen4_sphincs_chain16x16, lanesmith_zen4_sphincs_chain24x16,
    lanesmith_zen4_sphincs_chain32x16;
wide_sha512_kernel lanesmith_zen4_sha512x8_words;
wide_h_kernel lanesmith_zen4_sphincs_h24x8, lanesmith_zen4_sphincs_h32x8;

/* clang-format off */
#define ONE_VECTOR_KERNELS                                                                         \
    .sha256 = lanesmith_zen4_sha256x16_words,                                                      \
    .f = {lanesmith_zen4_sphincs_f16x16, lanesmith_zen4_sphincs_f24x16,                            \
          lanesmith_zen4_sphincs_f32x16},                                                          \
    .chain = {lanesmith_zen4_sphincs_chain16x16, lanesmith_zen4_sphincs_chain24x16,                \
              lanesmith_zen4_sphincs_chain32x16},                                                  \
    .sha512 = lanesmith_zen4_sha512x8_words,                                                       \
    .h = {lanesmith_zen4_sphincs_h24x8, lanesmith_zen4_sphincs_h32x8}
/* clang-format on */

#endif
