/* Four addresses (FIPS 205 section 4.2), one a lane. Each hash family encodes them its own way. */
#ifndef LSM_FAMILY_ADDRESS_H
#define LSM_FAMILY_ADDRESS_H

#include "util/lanes.h"

enum address_type {
    WOTS_HASH,
    WOTS_PK,
    XMSS_TREE,
    FORS_TREE,
    FORS_ROOTS,
    WOTS_PRF,
    FORS_PRF
};

struct address4 {
    word4 layer, tree_high, tree_low, type, key_pair;
    union {
        word4 chain;  /* in a WOTS+ key */
        word4 height; /* in a tree */
    };
    union {
        word4 step;  /* in a WOTS+ key */
        word4 index; /* in a tree */
    };
};

/* One leaf of the hypertree: a WOTS+ key or, on layer 0, also the FORS key that it signs. */
struct position {
    uint32_t layer;
    uint64_t tree;
    uint32_t leaf;
};

static inline struct address4 address_at(struct position position, enum address_type type) {
    return (struct address4){
        .layer = broadcast(position.layer),
        .tree_high = broadcast((uint32_t)(position.tree >> 32)),
        .tree_low = broadcast((uint32_t)position.tree),
        .type = broadcast(type),
        .key_pair = broadcast(type == XMSS_TREE ? 0 : position.leaf),
    };
}

#endif
