/* The top layers of a key's hypertree, held in the caller's memory: every node of every tree, and
 * the WOTS+ signature of each root but the top one. All of it is public. Filling it reads back
 * what was just written; signing trusts none of it. */
#ifndef LSM_SCHEME_CACHE_H
#define LSM_SCHEME_CACHE_H

#include "scheme/signer.h"

/* Writes the cache and gives PK.root. Returns 0 or LANESMITH_ERR_THREAD_FAILED. */
LSM_PER_WIDTH int lsm_cache_fill(const struct signer *signer, uint8_t *bytes, uint8_t *root,
                                 unsigned layers, unsigned threads);

/* Writes the cached layers of a signature, where position is on the lowest of them and node is the
 * root below it. It then verifies them, and replaces node with the root that they lead to. */
LSM_PER_WIDTH void lsm_cache_sign(const struct signer *signer, uint8_t *out, uint8_t *node,
                                  struct cache cache, struct position position);

#endif
