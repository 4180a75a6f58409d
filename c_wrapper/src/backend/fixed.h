/* The fixed-size kernels. Their table is their own, so that a program that only signs does not link
 * them. */
#ifndef LSM_BACKEND_FIXED_H
#define LSM_BACKEND_FIXED_H

#include <stdint.h>

struct fixed_kernels {
    void (*fixed32)(uint8_t out[4][32], const uint8_t in[4][32]);
    void (*fixed64)(uint8_t out[4][32], const uint8_t in[4][64]);
    void (*fixed32_interleaved)(uint32_t out[8][4], const uint32_t in[8][4]);
    void (*fixed64_interleaved)(uint32_t out[8][4], const uint32_t in[16][4]);
    void (*interleave32)(uint32_t out[8][4], const uint8_t in[4][32]);
    void (*interleave64)(uint32_t out[16][4], const uint8_t in[4][64]);
    void (*deinterleave32)(uint8_t out[4][32], const uint32_t in[8][4]);
};

/* C around the compression kernel of the back end in use, so it serves any back end. */
const struct fixed_kernels *lsm_portable_fixed_kernels(void);

/* NULL where lsm_neon_kernels gives NULL. */
const struct fixed_kernels *lsm_neon_fixed_kernels(void);

#endif
