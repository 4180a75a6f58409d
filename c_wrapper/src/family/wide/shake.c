/* PRF, F, H and T_l as SHAKE256(PK.seed || address || values), from FIPS 205 section 11.1, on
 * kernels that hold their states as [word][lane]. Nodes have that form too, so nothing is
 * transposed between one hash and the next. */
#include "family/family.h"

enum {
    RATE_WORDS = SHAKE256_RATE / 8,
    ADDRESS_WORDS = 4,
    LONGEST_F_WORDS = 2 * MAX_N / 8 + ADDRESS_WORDS
};

typedef uint8_t node_bytes __attribute__((vector_size(sizeof(node_word))));

#define FOUR_REVERSED(first) first + 3, first + 2, first + 1, first
#define HALVES_REVERSED(lane) FOUR_REVERSED(8 * lane), FOUR_REVERSED(8 * lane + 4)

/* Two big-endian fields as one little-endian word. */
static inline node_word two_fields(vec32 first, vec32 second) {
    const node_word low = __builtin_convertvector(first, node_word);
    const node_bytes both = (node_bytes)(low | __builtin_convertvector(second, node_word) << 32);
    return (node_word)SHUFFLE(both, both, EACH_LANE(HALVES_REVERSED));
}

/* Not memcpy, which may move half a vector at a time: a load waits long for two stores. */
static inline node_word *put_value(node_word *to, const node_word *value, unsigned words) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < MAX_N / 8; i++)
        if (i < words)
            to[i] = value[i];
    return to + words;
}

/* Writes PK.seed || address, and returns where the values go. */
static inline node_word *put_prefix(node_word *message, const struct hasher *hasher,
                                    const struct addresses *address) {
    message = put_value(message, hasher->lanes.pk_seed.word, hasher->params->n / 8);
    *message++ = two_fields(address->layer, broadcast(0));
    *message++ = two_fields(address->tree_high, address->tree_low);
    *message++ = two_fields(address->type, address->key_pair);
    *message++ = two_fields(address->height, address->index);
    return message;
}

static void take_seed(struct hasher *hasher, unsigned lane, const struct seed *seed) {
    node_load(&hasher->lanes.pk_seed, lane, seed->bytes, hasher->params->n);
}

static void spread_seed(struct hasher *hasher) {
    node_load_all_lanes(&hasher->lanes.pk_seed, hasher->seed.bytes, hasher->params->n);
}

static void prf(const struct hasher *hasher, struct nodes *out, const struct addresses *address,
                const struct nodes *sk_seed) {
    const unsigned words = hasher->params->n / 8;
    node_word message[LONGEST_F_WORDS];
    put_value(put_prefix(message, hasher, address), sk_seed->word, words);
    hasher->kernels->interleaved_keccak->shake_f[words - 2](out, message);
}

static void chain(const struct hasher *hasher, struct nodes *value, const struct addresses *address,
                  unsigned steps) {
    const unsigned words = hasher->params->n / 8;
    interleaved_shake_f_kernel *const f = hasher->kernels->interleaved_keccak->shake_f[words - 2];
    node_word message[LONGEST_F_WORDS];
    node_word *const running = put_prefix(message, hasher, address);
    put_value(running, value->word, words);
    for (; steps > 1; steps--) {
        f(running, message);
        /* A step is under 16, so it never carries out of the address's last byte. */
        running[-1] += UINT64_C(1) << 56;
    }
    f(value, message);
}

static void fold_begin(const struct hasher *hasher, union folds *folds,
                       const struct addresses *address, unsigned lanes) {
    (void)lanes;
#pragma GCC unroll 25
    for (unsigned i = 0; i < KECCAK_WORDS; i++)
        folds->state[i] = (node_word){0};
    folds->absorbed = (unsigned)(put_prefix(folds->state, hasher, address) - folds->state);
}

static void fold_add(const struct hasher *hasher, union folds *folds, const struct nodes *value) {
    for (unsigned i = 0; i < hasher->params->n / 8; i++) {
        folds->state[folds->absorbed] ^= value->word[i];
        if (++folds->absorbed == RATE_WORDS) {
            hasher->kernels->interleaved_keccak->permute(folds->state);
            folds->absorbed = 0;
        }
    }
}

static void fold_end(const struct hasher *hasher, union folds *folds, struct nodes *out) {
    folds->state[folds->absorbed] ^= SHAKE_SUFFIX;
    folds->state[RATE_WORDS - 1] ^= UINT64_C(1) << 63;
    hasher->kernels->interleaved_keccak->permute(folds->state);
    put_value(out->word, folds->state, hasher->params->n / 8);
}

static void pair(const struct hasher *hasher, struct nodes *out, const struct addresses *address,
                 const struct nodes *left, const struct nodes *right, unsigned lanes) {
    union folds folds;
    if (hasher->params->n == 16) { /* H then takes as many bytes as F does at n = 24. */
        put_value(put_value(put_prefix(folds.state, hasher, address), left->word, 2), right->word,
                  2);
        hasher->kernels->interleaved_keccak->shake_f[1](out, folds.state);
        return;
    }
    fold_begin(hasher, &folds, address, lanes);
    fold_add(hasher, &folds, left);
    fold_add(hasher, &folds, right);
    fold_end(hasher, &folds, out);
}

static void hash1(const struct hasher *hasher, uint8_t *out, const struct addresses *address,
                  const uint8_t *values, unsigned count) {
    const unsigned n = hasher->params->n;
    node_word prefix[LONGEST_F_WORDS];
    const unsigned words = (unsigned)(put_prefix(prefix, hasher, address) - prefix);
    struct sponge sponge;
    lsm_sponge_begin(&sponge, hasher->kernels, SHAKE256_RATE);
    for (unsigned i = 0; i < words; i++)
        sponge.state[i] = prefix[i][0];
    sponge.held = 8 * words;
    lsm_sponge_update(&sponge, values, count * n);
    lsm_sponge_end(&sponge, SHAKE_SUFFIX, out, n);
}

static const struct tweakable_hashes *hashes_for(const lanesmith_params *params) {
    static const struct tweakable_hashes hashes = {
        .spread_seed = spread_seed,
        .take_seed = take_seed,
        .prf = prf,
        .chain = chain,
        .pair = pair,
        .fold_begin = fold_begin,
        .fold_add = fold_add,
        .fold_end = fold_end,
        .hash1 = hash1,
    };
    (void)params;
    return &hashes;
}
