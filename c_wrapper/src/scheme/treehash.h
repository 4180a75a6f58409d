/* The root and one authentication path of a Merkle tree whose leaves arrive four at a time. It
 * holds one group of four nodes for each level, never the tree. */
#ifndef LSM_SCHEME_TREEHASH_H
#define LSM_SCHEME_TREEHASH_H

#include "family/family.h"

enum {
    MAX_TREE_HEIGHT = MAX_FORS_HEIGHT
};
_Static_assert((int)MAX_XMSS_HEIGHT <= (int)MAX_TREE_HEIGHT, "XMSS trees use the same buffers");

struct treehash {
    struct address4 address;
    unsigned height;
    uint32_t first_leaf; /* FORS numbers its leaves across all its trees */
    uint32_t path_leaf;  /* counted from first_leaf */
    uint32_t leaves_added;
    struct node4 waiting[MAX_TREE_HEIGHT - LOG_LANES + 1];
    uint8_t path[MAX_TREE_HEIGHT * MAX_N];
};

/* The height is at least 2. */
void lsm_treehash_begin(struct treehash *tree, const struct address4 *address, unsigned height,
                        uint32_t first_leaf, uint32_t path_leaf);

/* Takes the next four leaves, and overwrites them. */
void lsm_treehash_add(const struct hasher *hasher, struct treehash *tree, struct node4 *leaves);

/* After the last leaf: gives the root, and completes tree->path. */
void lsm_treehash_end(const struct hasher *hasher, struct treehash *tree, uint8_t *root);

#endif
