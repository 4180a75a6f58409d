/* Digits steer branches here. They are public: a verifier works them out from the signature. */
#include "scheme/wots.h"

#include <stdbool.h>
#include <string.h>

static void message_digits(uint8_t digits[MAX_WOTS_CHAINS], const uint8_t *message, unsigned n) {
    unsigned checksum = 0;
    for (unsigned i = 0; i < n; i++) {
        digits[2 * i] = message[i] >> WOTS_DIGIT_BITS;
        digits[2 * i + 1] = message[i] & WOTS_LAST_STEP;
        checksum += 2 * WOTS_LAST_STEP - digits[2 * i] - digits[2 * i + 1];
    }
    for (unsigned i = WOTS_CHECKSUM_DIGITS; i-- > 0; checksum >>= WOTS_DIGIT_BITS)
        digits[2 * n + i] = checksum & WOTS_LAST_STEP;
}

void lsm_wots_public_keys(struct signer *signer, struct node4 *keys, struct position position,
                          uint32_t first_leaf, const uint8_t *message) {
    const struct hasher *hasher = &signer->hasher;
    const struct tweakable_hashes *hashes = hashes_of(hasher);
    const uint32_t signing_lane = position.leaf - first_leaf;
    const bool signing = message != NULL && signing_lane < LANES;
    uint8_t digits[MAX_WOTS_CHAINS];
    if (signing)
        message_digits(digits, message, hasher->params->n);

    struct address4 address = address_at(position, WOTS_PK);
    address.key_pair = consecutive(first_leaf);
    union fold4 fold;
    struct node4 value = {{{0}}};
    hashes->fold4_begin(hasher, &fold, &address);
    for (unsigned chain = 0; chain < wots_chains(hasher->params); chain++) {
        address.chain = broadcast(chain);
        address.step = broadcast(0);
        address.type = broadcast(WOTS_PRF);
        hashes->prf4(hasher, &value, &address, &signer->sk_seed);

        address.type = broadcast(WOTS_HASH);
        unsigned steps_left = WOTS_LAST_STEP;
        if (signing) {
            hashes->chain4(hasher, &value, &address, digits[chain]);
            emit_lane(signer, &value, signing_lane);
            address.step = broadcast(digits[chain]);
            steps_left -= digits[chain];
        }
        hashes->chain4(hasher, &value, &address, steps_left);
        hashes->fold4_add(hasher, &fold, &value);
    }
    hashes->fold4_end(hasher, &fold, keys);
}

/* Sorts the chains by digit, so longest first, and returns how many have a step left. */
static unsigned order_chains(uint8_t order[MAX_WOTS_CHAINS], const uint8_t *digits,
                             unsigned chains) {
    uint8_t next_slot[WOTS_LAST_STEP + 2] = {0};
    for (unsigned chain = 0; chain < chains; chain++)
        next_slot[digits[chain] + 1]++;
    for (unsigned digit = 1; digit <= WOTS_LAST_STEP; digit++)
        next_slot[digit] += next_slot[digit - 1];
    const unsigned unfinished = next_slot[WOTS_LAST_STEP];
    for (unsigned chain = 0; chain < chains; chain++)
        order[next_slot[digits[chain]]++] = (uint8_t)chain;
    return unfinished;
}

/* Takes each of the values to the end of its chain. A lane whose chain ends takes the next one;
 * with the short chains last, the lanes finish almost together. */
static void finish_chains(const struct hasher *hasher, uint8_t *values, const uint8_t *digits,
                          struct position position) {
    const unsigned n = hasher->params->n;
    uint8_t order[MAX_WOTS_CHAINS];
    const unsigned unfinished = order_chains(order, digits, wots_chains(hasher->params));

    struct address4 address = address_at(position, WOTS_HASH);
    struct node4 running = {{{0}}};
    unsigned steps_left[LANES] = {0};
    for (unsigned started = 0, ended = 0; ended < unfinished;) {
        unsigned steps = WOTS_LAST_STEP;
        for (unsigned lane = 0; lane < LANES; lane++) {
            if (steps_left[lane] == 0 && started < unfinished) {
                const unsigned chain = order[started++];
                node_load(&running, lane, values + chain * n, n);
                address.chain[lane] = chain;
                address.step[lane] = digits[chain];
                steps_left[lane] = WOTS_LAST_STEP - digits[chain];
            }
            if (steps_left[lane] > 0 && steps_left[lane] < steps)
                steps = steps_left[lane];
        }
        hashes_of(hasher)->chain4(hasher, &running, &address, steps);
        address.step += steps;
        for (unsigned lane = 0; lane < LANES; lane++) {
            if (steps_left[lane] == 0)
                continue;
            steps_left[lane] -= steps;
            if (steps_left[lane] == 0) {
                node_store(values + address.chain[lane] * n, &running, lane, n);
                ended++;
            }
        }
    }
}

void lsm_wots_key_from_signature(const struct hasher *hasher, uint8_t *key,
                                 struct position position, const uint8_t *signature,
                                 const uint8_t *message) {
    const unsigned n = hasher->params->n, chains = wots_chains(hasher->params);
    uint8_t digits[MAX_WOTS_CHAINS], values[MAX_WOTS_CHAINS * MAX_N];
    message_digits(digits, message, n);
    memcpy(values, signature, chains * n);
    finish_chains(hasher, values, digits, position);
    const struct address4 address = address_at(position, WOTS_PK);
    hashes_of(hasher)->hash1(hasher, key, &address, values, chains);
}
