/* The 22-byte address of the SHA2 sets (FIPS 205 section 11.2). It is five and a half words long,
 * so every value word after it straddles two words of the block. Two shifts put it there; nothing
 * goes through bytes. */
#ifndef LSM_FAMILY_SHORT_ADDRESS_H
#define LSM_FAMILY_SHORT_ADDRESS_H

#include "family/address.h"

enum {
    SHORT_ADDRESS_BYTES = 22,
    SHORT_ADDRESS_WORDS = 5, /* the whole ones */
    BLOCK_WORDS = 16,
    PADDING_HALF_WORD = 0x8000
};

/* Big-endian words. The last holds only its upper half. */
struct short_addresses {
    vec32 word[SHORT_ADDRESS_WORDS + 1];
};

static inline struct short_addresses shorten_address(const struct addresses *address) {
    return (struct short_addresses){{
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

static inline lane_words *rows(vec32 *words) {
    return (lane_words *)words;
}

static inline const lane_words *const_rows(const vec32 *words) {
    return (const lane_words *)words;
}

#endif
