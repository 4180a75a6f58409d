/* SHA-256 of four messages of one length, fed in pieces. Only the first function checks anything.
 */
#ifndef LSM_HASH_SHA256X4_H
#define LSM_HASH_SHA256X4_H

#include "backend/backend.h"
#include "lanesmith_hash.h"
#include "util/lanes.h"

/* Checks a caller's four messages, and sets *kernels to the table in use. */
int lsm_sha256x4_prepare(const struct kernels **kernels, const uint8_t *const in[LANES],
                         size_t len);

void lsm_sha256x4_begin(lanesmith_sha256x4_state *state);
void lsm_sha256x4_update(const struct kernels *kernels, lanesmith_sha256x4_state *state,
                         const uint8_t *const in[LANES], size_t len);

/* Leaves state as it is. */
void lsm_sha256x4_end(const struct kernels *kernels, uint8_t out[LANES][32],
                      const lanesmith_sha256x4_state *state, const uint8_t *const in[LANES],
                      size_t len);

#endif
