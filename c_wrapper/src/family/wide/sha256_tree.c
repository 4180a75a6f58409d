/* H and T_l on SHA-256, for n = 16. */

enum {
    SHA256_VALUE_WORDS = 4
};

/* H of two 16-byte values hashes the same bytes as F of one 32-byte value. */
static void sha256_pair(const struct hasher *hasher, struct nodes *out,
                        const struct addresses *address, const struct nodes *left,
                        const struct nodes *right, unsigned lanes) {
    if (lanes < hasher->kernels->sha256_wide.fewest_lanes) {
        pair_in_turn(hasher, out, address, left, right, lanes);
        return;
    }
    struct nodes children;
#pragma GCC unroll 4
    for (unsigned i = 0; i < SHA256_VALUE_WORDS; i++) {
        children.word[i] = left->word[i];
        children.word[SHA256_VALUE_WORDS + i] = right->word[i];
    }
    hash_values(hasher, out, address, &children, 2 * 4 * SHA256_VALUE_WORDS);
}

LSM_OWN_FRAME static void compress_in_fours(const struct hasher *hasher,
                                            struct sha256_folds *fold) {
    for (unsigned first = 0; first < fold->lanes; first += 4) {
        uint32_t state[8][4], w[BLOCK_WORDS][4];
#pragma GCC unroll 16
        for (unsigned i = 0; i < BLOCK_WORDS; i++)
            memcpy(w[i], rows(fold->block)[i] + first, sizeof *w);
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++)
            memcpy(state[i], rows(fold->state)[i] + first, sizeof *state);
        hasher->kernels->sha256x4_words(state, (const uint32_t (*)[4])w);
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++)
            memcpy(rows(fold->state)[i] + first, state[i], sizeof *state);
    }
}

static inline void sha256_compress(const struct hasher *hasher, struct sha256_folds *fold) {
    if (sha2_kernels.sha256 == NULL || fold->lanes <= hasher->kernels->sha256_wide.most_in_fours)
        compress_in_fours(hasher, fold);
    else
        sha2_kernels.sha256(rows(fold->state), const_rows(fold->block));
}

static void sha256_fold_begin(const struct hasher *hasher, union folds *folds,
                              const struct addresses *address, unsigned lanes) {
    struct sha256_folds *fold = &folds->sha256;
    fold->lanes = lanes;
    const struct short_addresses shortened = shorten_address(address);
    for (unsigned i = 0; i < 8; i++)
        fold->state[i] = hasher->lanes.seeded.word[i];
    for (fold->words = 0; fold->words < SHORT_ADDRESS_WORDS; fold->words++)
        fold->block[fold->words] = shortened.word[fold->words];
    fold->carry = shortened.word[SHORT_ADDRESS_WORDS];
}

static inline void sha256_append(const struct hasher *hasher, struct sha256_folds *fold,
                                 vec32 word) {
    const unsigned at = fold->words++ % BLOCK_WORDS;
    fold->block[at] = fold->carry | word >> 16;
    fold->carry = word << 16;
    if (at == BLOCK_WORDS - 1)
        sha256_compress(hasher, fold);
}

static void sha256_fold_add(const struct hasher *hasher, union folds *folds,
                            const struct nodes *value) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < SHA256_VALUE_WORDS; i++)
        sha256_append(hasher, &folds->sha256, value->word[i]);
}

static void sha256_fold_end(const struct hasher *hasher, union folds *folds, struct nodes *out) {
    struct sha256_folds *fold = &folds->sha256;
    const unsigned bits = 8 * (SHA256_BLOCK_BYTES + 4 * fold->words + 2);
    sha256_append(hasher, fold, broadcast((uint32_t)PADDING_HALF_WORD << 16));
    /* At least one zero word: the upper half of the 64-bit length. */
    do
        sha256_append(hasher, fold, broadcast(0));
    while (fold->words % BLOCK_WORDS != BLOCK_WORDS - 1);
    fold->block[BLOCK_WORDS - 1] = broadcast(bits);
    sha256_compress(hasher, fold);
    for (unsigned i = 0; i < SHA256_VALUE_WORDS; i++)
        out->word[i] = fold->state[i];
}
