/* The root and one authentication path of a Merkle tree whose leaves arrive a group at a time, one
 * in each lane. It holds one group for each level, never the tree. */
#ifndef LSM_SCHEME_TREEHASH_H
#define LSM_SCHEME_TREEHASH_H

#include "scheme/signer.h"

enum {
    /* With 16 lanes a group for each level would not fit the stack, so a tall tree is built as
     * subtrees, whose roots are joined one hash at a time. */
    GROUP_LEVELS = LANES < 16 ? MAX_FORS_HEIGHT - LOG_LANES : 5,
    SINGLE_LEVELS = MAX_FORS_HEIGHT - LOG_LANES - GROUP_LEVELS
};
_Static_assert((int)MAX_XMSS_HEIGHT <= (int)MAX_FORS_HEIGHT, "XMSS trees use the same buffers");

struct treehash {
    struct addresses address;
    struct nodes waiting[GROUP_LEVELS];
    unsigned height;
    uint32_t first_leaf; /* FORS numbers its leaves across all its trees */
    uint32_t path_leaf;  /* counted from first_leaf */
    uint32_t leaves_added;
    unsigned roots_held;
    uint8_t roots[(SINGLE_LEVELS + 1) * MAX_N]; /* after the last leaf, the tree's comes first */
    uint8_t path[MAX_FORS_HEIGHT * MAX_N];
};

/* The height is at least 1. */
LSM_PER_WIDTH void lsm_treehash_begin(struct treehash *tree, struct position position,
                                      enum address_type type, unsigned height, uint32_t first_leaf,
                                      uint32_t path_leaf);

/* Takes the next group of leaves, or all of a tree that has fewer, and overwrites them. */
LSM_PER_WIDTH void lsm_treehash_add(const struct hasher *hasher, struct treehash *tree,
                                    struct nodes *leaves);

#endif
