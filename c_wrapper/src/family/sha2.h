/* What the SHA2 families share (FIPS 205 section 11.2). PRF, F, H and T_l each hash
 * PK.seed padded to a block || short address || values. A robust instance first XORs the values of
 * F, H and T_l with MGF1(PK.seed || short address).
 *
 * The address is five and a half words long, so every value word straddles two block words. Two
 * shifts put it there; nothing goes through bytes. */
#ifndef LSM_FAMILY_SHA2_H
#define LSM_FAMILY_SHA2_H

#include "family/family.h"

enum {
    ADDRESS_BYTES = 22,
    ADDRESS_WORDS = 5, /* the whole ones */
    BLOCK_WORDS = 16,
    PADDING_HALF_WORD = 0x8000
};

static inline struct short_address4 shorten_address(const struct address4 *address) {
    return (struct short_address4){{
        address->layer << 24 | address->tree_high >> 8,
        address->tree_high << 24 | address->tree_low >> 8,
        address->tree_low << 24 | address->type << 16 | address->key_pair >> 16,
        address->key_pair << 16 | address->height >> 16,
        address->height << 16 | address->index >> 16,
        address->index << 16,
    }};
}

/* Vectors as the kernels declare them. */
typedef uint32_t lane_words[LANES];

static inline lane_words *rows(word4 *words) {
    return (lane_words *)words;
}

static inline const lane_words *const_rows(const word4 *words) {
    return (const lane_words *)words;
}

static inline void compress4(const struct hasher *hasher, struct node4 *state, const word4 *block) {
    hasher->kernels->sha256x4_words(rows(state->word), const_rows(block));
}

/* Of the seed's block, the address and the values. */
static inline word4 sha256_length_in_bits(unsigned value_words) {
    return broadcast(8 * (SHA256_BLOCK_BYTES + ADDRESS_BYTES + 4 * value_words));
}

/* The entries that every SHA2 set has in common, on SHA-256. */
void lsm_sha2_absorb_seed(struct hasher *hasher);
void lsm_sha2_prf4(const struct hasher *hasher, struct node4 *out, const struct address4 *address,
                   const struct node4 *in);
void lsm_sha2_chain4(const struct hasher *hasher, struct node4 *value,
                     const struct address4 *address, unsigned steps);

/* In each lane, the 32 bytes that MGF1-SHA-256 gives for that lane's address and counter. */
void lsm_sha256_mask4(const struct hasher *hasher, struct node4 *mask,
                      const struct short_address4 *address, word4 counter);

#endif
