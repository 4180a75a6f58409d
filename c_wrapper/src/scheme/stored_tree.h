/* An XMSS tree held in memory from some level up: that level's nodes in order, then the next
 * level's, and the root last. */
#ifndef LSM_SCHEME_STORED_TREE_H
#define LSM_SCHEME_STORED_TREE_H

#include "family/family.h"

static inline size_t stored_tree_bytes(const lanesmith_params *params, unsigned lowest_level) {
    return (((size_t)2 << (params->xmss_height - lowest_level)) - 1) * params->n;
}

/* Fills in all that lies above the lowest level, and returns where the root is. */
const uint8_t *lsm_stored_tree_complete(const struct hasher *hasher, uint8_t *nodes,
                                        unsigned lowest_level, struct position position);

/* Copies the leaf's authentication path, leaving the levels below the lowest as they are. */
void lsm_stored_tree_path(const lanesmith_params *params, uint8_t *path, const uint8_t *nodes,
                          unsigned lowest_level, uint32_t leaf);

#endif
