#include "scheme/digest.h"

#include "util/bytes.h"

static uint16_t fors_leaf(const lanesmith_params *params, const uint8_t *digest, unsigned tree) {
    const unsigned bits = params->fors_height;
    unsigned leaf = 0;
    for (unsigned i = 0, at = tree * bits; i < bits; i++, at++) {
        if (params->standard == FIPS_205) /* most significant bit first */
            leaf = leaf << 1 | (digest[at / 8] >> (7 - at % 8) & 1u);
        else
            leaf |= (digest[at / 8] >> at % 8 & 1u) << i;
    }
    return (uint16_t)leaf;
}

/* Consumes the whole bytes that hold a big-endian number of 1 to 64 bits. */
static uint64_t take_number(const uint8_t **cursor, unsigned bits) {
    uint64_t number = 0;
    for (unsigned taken = 0; taken < bits; taken += 8)
        number = number << 8 | *(*cursor)++;
    return number & UINT64_MAX >> (64 - bits);
}

void lsm_split_digest(const lanesmith_params *params, struct selection *selection,
                      const uint8_t digest[MAX_DIGEST_BYTES]) {
    for (unsigned tree = 0; tree < params->fors_trees; tree++)
        selection->fors_leaves[tree] = fors_leaf(params, digest, tree);
    const uint8_t *cursor = digest + (params->fors_trees * params->fors_height + 7) / 8;
    selection->position.layer = 0;
    selection->position.tree = take_number(&cursor, (params->layers - 1) * params->xmss_height);
    selection->position.leaf = (uint32_t)take_number(&cursor, params->xmss_height);
}

void lsm_wots_digits(uint8_t digits[MAX_WOTS_CHAINS], const uint8_t *message, unsigned n) {
    unsigned checksum = 0;
    for (unsigned i = 0; i < n; i += 4) {
        /* Four bytes go to every other byte, and then each splits in two. */
        uint64_t eight = __builtin_bswap32(load_be32(message + i));
        eight = (eight | eight << 16) & 0x0000ffff0000ffff;
        eight = (eight | eight << 8) & 0x00ff00ff00ff00ff;
        eight = (eight >> WOTS_DIGIT_BITS | eight << 8) & WOTS_LAST_STEP * EACH_BYTE;
        store_le64(digits + 2 * i, eight);
        checksum += 8 * WOTS_LAST_STEP - (unsigned)(eight * EACH_BYTE >> 56);
    }
    for (unsigned i = WOTS_CHECKSUM_DIGITS; i-- > 0; checksum >>= WOTS_DIGIT_BITS)
        digits[2 * n + i] = checksum & WOTS_LAST_STEP;
}
