/* What the public kernel names share. They are weak, and the library itself never calls them, so a
 * program may bring its own copy of any. */
#ifndef LSM_BACKEND_PUBLIC_KERNELS_H
#define LSM_BACKEND_PUBLIC_KERNELS_H

#include "backend/backend.h"

#define LSM_WEAK __attribute__((weak))

/* The table in use, for callers that cannot return an error. */
const struct kernels *lsm_kernels_or_abort(void);

#endif
