/* PRF, F, H and T_l as SHA-256(PK.seed padded to a block || compressed address || values), from
 * FIPS 205 section 11.2.1.
 *
 * The address is five and a half words long, so every value word straddles two block words. Two
 * shifts put it there; nothing goes through bytes. */
#include <string.h>

#include "family/family.h"

enum {
    ADDRESS_BYTES = 22,
    ADDRESS_WORDS = 5,
    BLOCK_WORDS = 16,
    PADDING_HALF_WORD = 0x8000
};

static void compress(const struct hasher *hasher, struct node4 *state, const word4 *block) {
    hasher->kernels->sha256x4_words((uint32_t (*)[LANES])state->word,
                                    (const uint32_t (*)[LANES])block);
}

/* Writes the address's whole words and returns the half that is left, in a word's upper half. */
static word4 encode_address(word4 out[ADDRESS_WORDS], const struct address4 *address) {
    out[0] = address->layer << 24 | address->tree_high >> 8;
    out[1] = address->tree_high << 24 | address->tree_low >> 8;
    out[2] = address->tree_low << 24 | address->type << 16 | address->key_pair >> 16;
    out[3] = address->key_pair << 16 | address->height >> 16;
    out[4] = address->height << 16 | address->index >> 16;
    return address->index << 16;
}

static word4 length_in_bits(unsigned value_words) {
    return broadcast(8 * (SHA256_BLOCK_BYTES + ADDRESS_BYTES + 4 * value_words));
}

static void absorb_seed(struct hasher *hasher, const uint8_t *pk_seed) {
    uint8_t block[SHA256_BLOCK_BYTES] = {0};
    memcpy(block, pk_seed, hasher->params->n);
    lsm_sha256_begin(&hasher->seeded, hasher->kernels);
    lsm_sha256_update(&hasher->seeded, block, sizeof block);
    for (unsigned i = 0; i < 8; i++)
        hasher->seeded4.word[i] = broadcast(hasher->seeded.state[i]);
}

/* Nine hashes in ten run here. One value always fits one block, and a node is as large as the
 * state, so the kernel works in place and a step rewrites only the words that change. */
static void chain4(const struct hasher *hasher, struct node4 *value, const struct address4 *address,
                   unsigned steps) {
    const unsigned value_words = hasher->params->n / 4;
    word4 block[BLOCK_WORDS] = {{0}};
    word4 step = encode_address(block, address);
    block[BLOCK_WORDS - 1] = length_in_bits(value_words);
    for (; steps > 0; steps--, step += 1 << 16) {
        word4 carry = step;
        for (unsigned i = 0; i < value_words; i++) {
            const word4 word = value->word[i];
            block[ADDRESS_WORDS + i] = carry | word >> 16;
            carry = word << 16;
        }
        block[ADDRESS_WORDS + value_words] = carry | PADDING_HALF_WORD;
        *value = hasher->seeded4;
        compress(hasher, value, block);
    }
}

static void prf4(const struct hasher *hasher, struct node4 *out, const struct address4 *address,
                 const struct node4 *sk_seed) {
    *out = *sk_seed;
    chain4(hasher, out, address, 1);
}

static void fold4_begin(const struct hasher *hasher, struct fold4 *fold,
                        const struct address4 *address) {
    fold->state = hasher->seeded4;
    fold->carry = encode_address(fold->block, address);
    fold->words = ADDRESS_WORDS;
}

static inline void append_word(const struct hasher *hasher, struct fold4 *fold, word4 word) {
    fold->block[fold->words++ % BLOCK_WORDS] = word;
    if (fold->words % BLOCK_WORDS == 0)
        compress(hasher, &fold->state, fold->block);
}

static void fold4_add(const struct hasher *hasher, struct fold4 *fold, const struct node4 *value) {
    const unsigned value_words = hasher->params->n / 4;
    word4 carry = fold->carry;
    for (unsigned i = 0; i < value_words; i++) {
        append_word(hasher, fold, carry | value->word[i] >> 16);
        carry = value->word[i] << 16;
    }
    fold->carry = carry;
}

static void fold4_end(const struct hasher *hasher, struct fold4 *fold, struct node4 *out) {
    const word4 length = length_in_bits(fold->words - ADDRESS_WORDS);
    append_word(hasher, fold, fold->carry | PADDING_HALF_WORD);
    /* At least one zero word: the upper half of the 64-bit length. */
    do
        append_word(hasher, fold, broadcast(0));
    while (fold->words % BLOCK_WORDS != BLOCK_WORDS - 1);
    append_word(hasher, fold, length);
    *out = fold->state;
}

static void pair4(const struct hasher *hasher, struct node4 *out, const struct address4 *address,
                  const struct node4 *left, const struct node4 *right) {
    struct fold4 fold;
    fold4_begin(hasher, &fold, address);
    fold4_add(hasher, &fold, left);
    fold4_add(hasher, &fold, right);
    fold4_end(hasher, &fold, out);
}

static void hash1(const struct hasher *hasher, uint8_t *out, const struct address4 *address,
                  const uint8_t *values, unsigned count) {
    word4 words[ADDRESS_WORDS + 1];
    words[ADDRESS_WORDS] = encode_address(words, address);
    uint8_t bytes[4 * (ADDRESS_WORDS + 1)];
    for (unsigned i = 0; i <= ADDRESS_WORDS; i++)
        store_be32(bytes + 4 * i, words[i][0]);

    struct sha256 hash = hasher->seeded;
    lsm_sha256_update(&hash, bytes, ADDRESS_BYTES);
    lsm_sha256_update(&hash, values, count * hasher->params->n);
    lsm_sha256_end(&hash, out, hasher->params->n);
}

const struct tweakable_hashes lsm_sha256_simple = {
    .absorb_seed = absorb_seed,
    .prf4 = prf4,
    .chain4 = chain4,
    .pair4 = pair4,
    .fold4_begin = fold4_begin,
    .fold4_add = fold4_add,
    .fold4_end = fold4_end,
    .hash1 = hash1,
};
