/* An XMSS tree held in memory from some level up: that level's nodes in order, then the next
 * level's, and the root last. */
#ifndef LSM_SCHEME_STORED_TREE_H
#define LSM_SCHEME_STORED_TREE_H

#include "scheme/signer.h"

/* Fills in all that lies above the lowest level, and returns where the root is. */
LSM_PER_WIDTH const uint8_t *lsm_stored_tree_complete(const struct hasher *hasher, uint8_t *nodes,
                                                      unsigned lowest_level,
                                                      struct position position);

/* Copies the leaf's authentication path, leaving the levels below the lowest as they are. */
LSM_PER_WIDTH void lsm_stored_tree_path(const lanesmith_params *params, uint8_t *path,
                                        const uint8_t *nodes, unsigned lowest_level, uint32_t leaf);

#endif
