/* The polynomial kernels. Their table is their own, so that a program that only signs does not link
 * them. */
#ifndef LSM_BACKEND_NTT_H
#define LSM_BACKEND_NTT_H

#include "backend/architecture.h"

struct ring_kernels {
    void (*ntt)(int32_t a[256]);
    void (*invntt_tomont)(int32_t a[256]);
    void (*pointwise_montgomery)(int32_t c[256], const int32_t a[256], const int32_t b[256]);
};

struct ntt_kernels {
    struct ring_kernels haetae, mldsa;
};

/* By the id of each of lsm_backends. */
extern const struct ntt_kernels *const lsm_ntt_kernels[BACKEND_COUNT];

#endif
