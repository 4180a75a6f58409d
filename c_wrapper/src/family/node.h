/* Four n-byte hash values, transposed: word[i][lane] is bytes 4i to 4i + 3 of a lane's value, read
 * as a big-endian number. Values become bytes only to enter or leave a signature, or for a hash
 * that runs alone. */
#ifndef LSM_FAMILY_NODE_H
#define LSM_FAMILY_NODE_H

#include "scheme/params.h"
#include "util/bytes.h"
#include "util/lanes.h"

struct node4 {
    word4 word[MAX_N / 4];
};

static inline void node_load(struct node4 *node, unsigned lane, const uint8_t *in, unsigned n) {
    for (unsigned i = 0; i < n / 4; i++)
        node->word[i][lane] = load_be32(in + 4 * i);
}

static inline void node_load_all_lanes(struct node4 *node, const uint8_t *in, unsigned n) {
    for (unsigned i = 0; i < n / 4; i++)
        node->word[i] = broadcast(load_be32(in + 4 * i));
}

static inline void node_store(uint8_t *out, const struct node4 *node, unsigned lane, unsigned n) {
    for (unsigned i = 0; i < n / 4; i++)
        store_be32(out + 4 * i, node->word[i][lane]);
}

#endif
