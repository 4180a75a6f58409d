/* The system's randomness. */
#ifndef LSM_UTIL_RANDOM_H
#define LSM_UTIL_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Fills out with at most 256 bytes, or returns LANESMITH_ERR_RANDOM_SOURCE. */
int lsm_random(uint8_t *out, size_t len);

#endif
