/* A signature's randomness. Its file is its own, so that a program that only verifies links no
 * random source. */
#ifndef LSM_API_OPT_RAND_H
#define LSM_API_OPT_RAND_H

#include "api/call.h"

/* Gives the n bytes that make a signature differ from the last, as the options ask. */
int lsm_call_opt_rand(const struct call *call, uint8_t *opt_rand, const uint8_t *pk);

#endif
