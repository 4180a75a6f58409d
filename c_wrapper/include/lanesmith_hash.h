/* SHA-256 of four messages at a time. Error codes and the back end are those of <lanesmith.h>.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef LANESMITH_HASH_H
#define LANESMITH_HASH_H

#include "lanesmith.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* out[lane] = SHA-256 of the len bytes at in[lane], which may be NULL if len is 0. The buffers may
 * overlap and need no alignment. On an error, out is untouched. */
int lanesmith_sha256x4(uint8_t out[4][32], const uint8_t *const in[4], size_t len);

/* The bare kernels: compression with no padding. state[word][lane] and w[word][lane] hold numbers,
 * not bytes; in[lane] points at 64 * blocks message bytes.
 *
 * The library's definitions are weak, so a generated .S file in the same program replaces them.
 * They cannot return an error, so they abort if LANESMITH_BACKEND is invalid; lanesmith_backend
 * finds that out beforehand. */
void lanesmith_sha256x4_words(uint32_t state[8][4], const uint32_t w[16][4]);
void lanesmith_sha256x4_blocks(uint32_t state[8][4], const uint8_t *const in[4], size_t blocks);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
