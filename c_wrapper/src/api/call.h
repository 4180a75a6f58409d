/* What keygen, sign and verify all check before they touch a buffer. */
#ifndef LSM_API_CALL_H
#define LSM_API_CALL_H

#include <stdbool.h>

#include "backend/backend.h"
#include "scheme/params.h"

struct call {
    const lanesmith_params *params;
    const lanesmith_options *options; /* never NULL */
    const struct kernels *kernels;
};

int lsm_call_begin(struct call *call, const lanesmith_params *params,
                   const lanesmith_options *options);

/* NULL with length 0 is the empty string; with any other length it is a mistake. */
static inline bool is_missing(const uint8_t *bytes, size_t len) {
    return bytes == NULL && len > 0;
}

#endif
