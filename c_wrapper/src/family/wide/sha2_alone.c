/* H and T_l on the kernels for one message, for hashes with too few neighbours to fill a vector. */

/* input holds the len bytes that follow PK.seed's block, and then zeros for the padding. */
static inline void hash_input(const struct hasher *hasher, uint8_t *out, uint8_t *input, size_t len,
                              size_t block_bytes) {
    const size_t length_bytes = block_bytes / 8;
    const size_t blocks = (len + length_bytes) / block_bytes + 1;
    input[len] = 0x80;
    store_be64(input + blocks * block_bytes - 8, 8 * (block_bytes + len));
    if (block_bytes == SHA256_BLOCK_BYTES) {
        uint32_t state[8];
        memcpy(state, hasher->seed.state256, sizeof state);
        hasher->kernels->sha256_blocks(state, input, blocks);
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++)
            store_be32(out + 4 * i, state[i]);
    } else {
        uint64_t state[8];
        memcpy(state, hasher->seed.state512, sizeof state);
        hasher->kernels->sha512_blocks(state, input, blocks);
        for (unsigned i = 0; i < hasher->params->n / 8; i++)
            store_be64(out + 8 * i, state[i]);
    }
}

static inline void write_address(uint8_t *input, const struct addresses *address, unsigned lane) {
    input[0] = (uint8_t)address->layer[lane];
    store_be32(input + 1, address->tree_high[lane]);
    store_be32(input + 5, address->tree_low[lane]);
    input[9] = (uint8_t)address->type[lane];
    store_be32(input + 10, address->key_pair[lane]);
    store_be32(input + 14, address->height[lane]);
    store_be32(input + 18, address->index[lane]);
}

/* Both children fit one block with the address and the padding. */
static inline void hash_children(const struct hasher *hasher, uint8_t *out,
                                 const struct addresses *address, unsigned lane,
                                 const uint8_t *children, unsigned n) {
    uint8_t input[SHA512_BLOCK_BYTES];
    const size_t block_bytes = n == 16 ? SHA256_BLOCK_BYTES : SHA512_BLOCK_BYTES;
    memset(input + block_bytes - SHA256_BLOCK_BYTES, 0, SHA256_BLOCK_BYTES);
    write_address(input, address, lane);
    memcpy(input + SHORT_ADDRESS_BYTES, children, 2 * n);
    hash_input(hasher, out, input, SHORT_ADDRESS_BYTES + 2 * n, block_bytes);
}

static void hash_one_pair(const struct hasher *hasher, uint8_t *out,
                          const struct addresses *address, unsigned lane, const uint8_t *children) {
    /* A constant n makes every copy a few moves. */
    if (hasher->params->n == 16)
        hash_children(hasher, out, address, lane, children, 16);
    else if (hasher->params->n == 24)
        hash_children(hasher, out, address, lane, children, 24);
    else
        hash_children(hasher, out, address, lane, children, 32);
}

LSM_OWN_FRAME static void hash_many_values(const struct hasher *hasher, uint8_t *out,
                                           const struct addresses *address, const uint8_t *values,
                                           unsigned count) {
    enum {
        MOST_PADDING = SHA512_BLOCK_BYTES + 16
    };
    uint8_t input[SHORT_ADDRESS_BYTES + MAX_WOTS_CHAINS * MAX_N + MOST_PADDING];
    const size_t len = SHORT_ADDRESS_BYTES + count * hasher->params->n;
    write_address(input, address, 0);
    memcpy(input + SHORT_ADDRESS_BYTES, values, len - SHORT_ADDRESS_BYTES);
    memset(input + len, 0, MOST_PADDING);
    if (hasher->params->n == 16)
        hash_input(hasher, out, input, len, SHA256_BLOCK_BYTES);
    else
        hash_input(hasher, out, input, len, SHA512_BLOCK_BYTES);
}

static void sha2_hash1(const struct hasher *hasher, uint8_t *out, const struct addresses *address,
                       const uint8_t *values, unsigned count) {
    if (count == 2)
        hash_one_pair(hasher, out, address, 0, values);
    else
        hash_many_values(hasher, out, address, values, count);
}

LSM_OWN_FRAME static void pair_in_turn(const struct hasher *hasher, struct nodes *out,
                                       const struct addresses *address, const struct nodes *left,
                                       const struct nodes *right, unsigned lanes) {
    const unsigned n = hasher->params->n;
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint8_t values[2 * MAX_N];
        node_store(values, left, lane, n);
        node_store(values + n, right, lane, n);
        hash_one_pair(hasher, values, address, lane, values);
        node_load(out, lane, values, n);
    }
}
