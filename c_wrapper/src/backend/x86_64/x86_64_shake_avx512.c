/* The SHAKE sets in eight lanes, with AVX-512. */
#include "backend/architecture.h"

#ifdef LSM_ARCH_X86_64
#include "backend/x86_64/instructions.h"

#define LSM_LANES 8
#define LSM_KECCAK_NODES
#define LSM_WIDE_FAMILY "family/wide/shake.h"

LSM_USE_AVX512
#include "scheme/wide.h"

#include "family/wide/shake.c"

const struct wide_scheme lsm_shake_avx512 = {&lsm_signing, &lsm_verifying};
LSM_END_USE

#endif
