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

/* Each of the first lanes takes the value at its own bytes + offset. */
static inline void node_load_lanes(struct node4 *node, const uint8_t *const bytes[LANES],
                                   size_t offset, unsigned lanes, unsigned n) {
    for (unsigned lane = 0; lane < lanes; lane++)
        node_load(node, lane, bytes[lane] + offset, n);
}

static inline void node_load_all_lanes(struct node4 *node, const uint8_t *in, unsigned n) {
    for (unsigned i = 0; i < n / 4; i++)
        node->word[i] = broadcast(load_be32(in + 4 * i));
}

static inline void node_store(uint8_t *out, const struct node4 *node, unsigned lane, unsigned n) {
    for (unsigned i = 0; i < n / 4; i++)
        store_be32(out + 4 * i, node->word[i][lane]);
}

/* Bytes 8i to 8i + 7 of a lane's value, as a big-endian number. */
static inline uint64_t node_get64(const struct node4 *node, unsigned lane, unsigned i) {
    return (uint64_t)node->word[2 * i][lane] << 32 | node->word[2 * i + 1][lane];
}

static inline void node_set64(struct node4 *node, unsigned lane, unsigned i, uint64_t value) {
    node->word[2 * i][lane] = (uint32_t)(value >> 32);
    node->word[2 * i + 1][lane] = (uint32_t)value;
}

#endif
