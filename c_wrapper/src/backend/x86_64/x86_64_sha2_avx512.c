/* The SHA2 sets in the 16 lanes of AVX-512. */
#include "backend/architecture.h"

#ifdef LSM_ARCH_X86_64

#include "backend/x86_64/instructions.h"

#define LSM_LANES 16
#define LSM_WIDE_FAMILY "family/wide/sha2.h"

LSM_USE_AVX512

#include "scheme/wide.h"

#include "backend/x86_64/sha2_avx512.h"

static const struct sha2_kernels sha2_kernels = {ONE_VECTOR_KERNELS};

#include "family/wide/sha256_lanes.c"

#include "family/wide/sha2.c"
#include "family/wide/sha256_blocks.c"

const struct wide_scheme lsm_sha2_avx512 = {&lsm_signing, &lsm_verifying};

void lsm_sha256x16_blocks(uint32_t *state, const uint8_t *const in[], size_t blocks) {
    sha256_wide_blocks(state, in, blocks);
}

LSM_END_USE

#endif
