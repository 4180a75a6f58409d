/* What the public kernel names share. They are weak, and the library itself never calls them, so a
 * program may bring its own copy of any. */
#ifndef LSM_BACKEND_PUBLIC_KERNELS_H
#define LSM_BACKEND_PUBLIC_KERNELS_H

#include "backend/architecture.h"

#define LSM_WEAK __attribute__((weak))

/* The back end in use and its table, for callers that cannot return an error. */
enum backend_id lsm_backend_or_abort(void);
const struct kernels *lsm_kernels_or_abort(void);

#endif
