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

/* A position of its own for each lane, all on one layer. */
static inline struct address4 address_at_each(const struct position positions[LANES],
                                              enum address_type type) {
    struct address4 address = address_at(positions[0], type);
    for (unsigned lane = 1; lane < LANES; lane++) {
        const struct address4 own = address_at(positions[lane], type);
        address.tree_high[lane] = own.tree_high[0];
        address.tree_low[lane] = own.tree_low[0];
        address.key_pair[lane] = own.key_pair[0];
    }
    return address;
}

#endif
