/* From four leaves to four roots, along their authentication paths. */
#ifndef LSM_SCHEME_CLIMB_H
#define LSM_SCHEME_CLIMB_H

#include "family/family.h"

/* Swaps the two nodes in the lanes whose index is odd. */
static inline void order_children(struct node4 *left, struct node4 *right, word4 index,
                                  unsigned n) {
    const word4 swapped = -(index & 1);
    for (unsigned i = 0; i < n / 4; i++) {
        const word4 difference = (left->word[i] ^ right->word[i]) & swapped;
        left->word[i] ^= difference;
        right->word[i] ^= difference;
    }
}

/* address->index starts as the leaves'. Each of the first lanes has its path at bytes + offset. */
static inline void climb4(const struct hasher *hasher, struct node4 *nodes,
                          struct address4 *address, const uint8_t *const bytes[LANES],
                          size_t offset, unsigned height, unsigned lanes) {
    const unsigned n = hasher->params->n;
    struct node4 siblings = {{{0}}};
    for (unsigned level = 1; level <= height; level++, offset += n) {
        node_load_lanes(&siblings, bytes, offset, lanes, n);
        order_children(nodes, &siblings, address->index, n);
        address->height = broadcast(level);
        address->index >>= 1;
        hashes_of(hasher)->pair4(hasher, nodes, address, nodes, &siblings, lanes);
    }
}

#endif
