/* The fixed-size kernels. Their table is their own, so that a program that only signs does not link
 * them. */
#ifndef LSM_BACKEND_FIXED_H
#define LSM_BACKEND_FIXED_H

#include "backend/architecture.h"
#include "util/lanes.h"

struct fixed_hashes {
    void (*fixed32)(uint8_t out[LANES][32], const uint8_t in[LANES][32]);
    void (*fixed64)(uint8_t out[LANES][32], const uint8_t in[LANES][64]);
    void (*fixed32_interleaved)(uint32_t out[8][LANES], const uint32_t in[8][LANES]);
    void (*fixed64_interleaved)(uint32_t out[8][LANES], const uint32_t in[16][LANES]);
};

struct fixed_layouts {
    void (*interleave32)(uint32_t out[8][LANES], const uint8_t in[LANES][32]);
    void (*interleave64)(uint32_t out[16][LANES], const uint8_t in[LANES][64]);
    void (*deinterleave32)(uint8_t out[LANES][32], const uint32_t in[8][LANES]);
};

struct fixed_kernels {
    const struct fixed_hashes *hashes;
    const struct fixed_layouts *layouts;
};

/* By the id of each of lsm_backends. */
extern const struct fixed_kernels lsm_fixed_kernels[BACKEND_COUNT];

#endif
