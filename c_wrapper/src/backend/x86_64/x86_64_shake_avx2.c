/* The SHAKE sets in four lanes, with AVX2. */
#include "backend/architecture.h"

#ifdef LSM_ARCH_X86_64
#include "backend/x86_64/instructions.h"

#define LSM_LANES 4
#define LSM_KECCAK_NODES
#define LSM_WIDE_FAMILY "family/wide/shake.h"

LSM_USE_AVX2
#include "scheme/wide.h"

#include "family/wide/shake.c"

const struct wide_scheme lsm_shake_avx2 = {&lsm_signing, &lsm_verifying};
LSM_END_USE

#endif
