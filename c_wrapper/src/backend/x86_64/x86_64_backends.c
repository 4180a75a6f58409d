/* The back ends and their tables of generated kernels. */
#include "backend/portable/portable.h"
#include "backend/x86_64/cpu.h"
#include "backend/x86_64/keccak.h"

#ifdef LSM_ARCH_X86_64

/* clang-format off */
#define SHA2_IN_C                                                                                  \
    .sha256x4_words = lsm_portable_sha256x4_words, .sha256x4_blocks = lsm_portable_sha256x4_blocks,\
    .sha256_blocks = lsm_portable_sha256_blocks, .sha256_fewest_lanes = 3,                         \
    .sha512_blocks = lsm_portable_sha512_blocks, .sha512_words = lsm_portable_sha512_words
/* clang-format on */

static const struct kernels avx2 = {
    SHA2_IN_C,

    KECCAK_AVX2,
};

static const struct kernels sha_ni = {
    SHA2_IN_C,

    KECCAK_AVX2,
};

static const struct kernels avx512 = {
    SHA2_IN_C,

    KECCAK_AVX512,
};

static const struct kernels avx512_sha_ni = {
    SHA2_IN_C,

    KECCAK_AVX512,
};

static const struct kernels avx512_sha_ni_on_amd = {
    SHA2_IN_C,

    KECCAK_AVX512_ON_AMD,
};

const struct backend lsm_backends[] = {
    {BACKEND_AVX512_SHA_NI, &avx512_sha_ni_on_amd, CPU_AVX2 | CPU_AVX512 | CPU_SHA_NI, is_amd},
    {BACKEND_AVX512_SHA_NI, &avx512_sha_ni, CPU_AVX2 | CPU_AVX512 | CPU_SHA_NI, NULL},
    {BACKEND_AVX512, &avx512, CPU_AVX2 | CPU_AVX512, NULL},
    {BACKEND_SHA_NI, &sha_ni, CPU_AVX2 | CPU_SHA_NI, NULL},
    {BACKEND_AVX2, &avx2, CPU_AVX2, NULL},
    {BACKEND_PORTABLE, &lsm_portable_kernels, 0, NULL},
};

#endif
