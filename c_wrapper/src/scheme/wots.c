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
    const unsigned chains = wots_chains(hasher->params);
    for (unsigned chain = 0; chain < chains; chain++) {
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

/* Sorts the chains longest first, and returns how many have a step to take. */
static unsigned order_chains(uint8_t order[MAX_WOTS_CHAINS], const uint8_t *skipped,
                             unsigned chains) {
    uint8_t next_slot[WOTS_LAST_STEP + 2] = {0};
    for (unsigned chain = 0; chain < chains; chain++)
        next_slot[skipped[chain] + 1]++;
    for (unsigned digit = 1; digit <= WOTS_LAST_STEP; digit++)
        next_slot[digit] += next_slot[digit - 1];
    const unsigned unfinished = next_slot[WOTS_LAST_STEP];
    for (unsigned chain = 0; chain < chains; chain++)
        order[next_slot[skipped[chain]]++] = (uint8_t)chain;
    return unfinished;
}

static inline unsigned least(word4 words) {
    const unsigned low = words[0] < words[1] ? words[0] : words[1];
    const unsigned high = words[2] < words[3] ? words[2] : words[3];
    return low < high ? low : high;
}

/* Takes each value along its chain, from its first step and for 15 - skipped steps. A lane whose
 * chain ends takes the next one; with the short chains last, the lanes finish almost together. */
static void walk_chains(const struct hasher *hasher, uint8_t *values, const uint8_t *first_steps,
                        const uint8_t *skipped, struct position position) {
    const unsigned n = hasher->params->n, idle = UINT32_MAX;
    uint8_t order[MAX_WOTS_CHAINS];
    const unsigned unfinished = order_chains(order, skipped, wots_chains(hasher->params));

    struct address4 address = address_at(position, WOTS_HASH);
    struct node4 running = {{{0}}};
    word4 steps_left = broadcast(0);
    for (unsigned started = 0, steps = 0;;) {
#pragma GCC unroll 4
        for (unsigned lane = 0; lane < LANES; lane++) {
            if (steps_left[lane] > 0)
                continue;
            if (steps > 0)
                node_store(values + address.chain[lane] * n, &running, lane, n);
            steps_left[lane] = idle;
            if (started < unfinished) {
                const unsigned chain = order[started++];
                node_load(&running, lane, values + chain * n, n);
                address.chain[lane] = chain;
                address.step[lane] = first_steps[chain];
                steps_left[lane] = WOTS_LAST_STEP - skipped[chain];
            }
        }
        steps = least(steps_left);
        if (steps > WOTS_LAST_STEP) /* every lane is idle */
            return;
        hashes_of(hasher)->chain4(hasher, &running, &address, steps);
        address.step += steps;
        steps_left -= steps;
    }
}

void lsm_wots_sign(const struct signer *signer, uint8_t *signature, struct position position,
                   const uint8_t *message) {
    static const uint8_t from_the_start[MAX_WOTS_CHAINS];
    const struct hasher *hasher = &signer->hasher;
    const unsigned n = hasher->params->n, chains = wots_chains(hasher->params);
    uint8_t digits[MAX_WOTS_CHAINS], skipped[MAX_WOTS_CHAINS];
    message_digits(digits, message, n);

    /* The chains' secrets stay on the stack, out of the caller's buffer. */
    uint8_t values[MAX_WOTS_CHAINS * MAX_N];
    struct address4 address = address_at(position, WOTS_PRF);
    struct node4 secrets = {{{0}}};
    for (unsigned chain = 0; chain < chains; chain++) {
        if (chain % LANES == 0) {
            address.chain = consecutive(chain);
            hashes_of(hasher)->prf4(hasher, &secrets, &address, &signer->sk_seed);
        }
        node_store(values + chain * n, &secrets, chain % LANES, n);
        skipped[chain] = WOTS_LAST_STEP - digits[chain];
    }
    walk_chains(hasher, values, from_the_start, skipped, position);
    memcpy(signature, values, chains * n);
}

static void chain_ends(const struct hasher *hasher, uint8_t *values, struct position position,
                       const uint8_t *signature, const uint8_t *message) {
    uint8_t digits[MAX_WOTS_CHAINS];
    message_digits(digits, message, hasher->params->n);
    memcpy(values, signature, wots_bytes(hasher->params));
    walk_chains(hasher, values, digits, digits, position);
}

void lsm_wots_key_from_signature(const struct hasher *hasher, uint8_t *key,
                                 struct position position, const uint8_t *signature,
                                 const uint8_t *message) {
    uint8_t values[MAX_WOTS_CHAINS * MAX_N];
    chain_ends(hasher, values, position, signature, message);
    const struct address4 address = address_at(position, WOTS_PK);
    hashes_of(hasher)->hash1(hasher, key, &address, values, wots_chains(hasher->params));
}

/* One signature's chains already fill the lanes. It is the hash of their ends that needs four. */
void lsm_wots_keys_from_signatures(const struct hasher4 *hashers, struct node4 *nodes,
                                   const struct position positions[LANES],
                                   const uint8_t *const signatures[LANES]) {
    const struct hasher *hasher = &hashers->together;
    const unsigned n = hasher->params->n;
    uint8_t values[LANES][MAX_WOTS_CHAINS * MAX_N];
    const uint8_t *ends[LANES];
    for (unsigned lane = 0; lane < LANES; lane++) {
        uint8_t message[MAX_N];
        node_store(message, nodes, lane, n);
        chain_ends(&hashers->alone[lane], values[lane], positions[lane], signatures[lane], message);
        ends[lane] = values[lane];
    }
    const struct address4 address = address_at_each(positions, WOTS_PK);
    union fold4 fold;
    hashes_of(hasher)->fold4_begin(hasher, &fold, &address);
    for (unsigned chain = 0; chain < wots_chains(hasher->params); chain++) {
        node_load_lanes(nodes, ends, chain * n, LANES, n);
        hashes_of(hasher)->fold4_add(hasher, &fold, nodes);
    }
    hashes_of(hasher)->fold4_end(hasher, &fold, nodes);
}
