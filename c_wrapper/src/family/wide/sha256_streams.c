/* PRF, F and H on SHA-256 with SHA-NI, which wants a message's words side by side. Values are
 * transposed only before a chain's first step and after its last.
 *
 * Two streams fill the registers. The kernel takes one step of every pair in turn, so that a pair
 * overlaps the next instead of waiting for its own last step. */
#include "family/wide/transpose.h"

enum {
    PAIRS = LANES / 2
};
_Static_assert(PAIRS == 4, "transpose_fours puts lanes i and i + 4 in pair i");

typedef uint32_t quartet __attribute__((vector_size(16)));

/* Four words of each of two streams. */
union quartets {
    vec32 both;
    quartet of[2];
};

struct stream_pair {
    union quartets head;     /* the short address's first four words */
    union quartets tail;     /* the step or index, then the chain or height */
    union quartets value[2]; /* four words at a time, or the last two, each group in reverse */
};

static inline void step_pairs(const struct hasher *hasher, struct stream_pair *pairs, size_t count,
                              unsigned bytes) {
    sha2_kernels.step[bytes / 8 - 2](pairs, hasher->seed.state256, count);
}

static inline void enter_pairs(struct stream_pair pairs[PAIRS], const struct addresses *address,
                               const struct nodes *values, unsigned bytes) {
    const struct short_addresses shortened = shorten_address(address);
    const vec32 *head = shortened.word, *word = values->word;
    vec32 heads[PAIRS], tails[PAIRS], firsts[PAIRS], seconds[PAIRS] = {{0}};
    transpose_fours(heads, head[0], head[1], head[2], head[3]);
    transpose_fours(tails, address->index, address->height, address->index, address->height);
    transpose_fours(firsts, word[3], word[2], word[1], word[0]);
    if (bytes > 16)
        transpose_fours(seconds, word[bytes / 4 - 1], word[bytes / 4 - 2], word[5], word[4]);
#pragma GCC unroll 4
    for (unsigned i = 0; i < PAIRS; i++)
        pairs[i] = (struct stream_pair){{heads[i]}, {tails[i]}, {{firsts[i]}, {seconds[i]}}};
}

static inline void leave_pairs(struct nodes *values, const struct stream_pair pairs[PAIRS],
                               unsigned bytes) {
    for (unsigned group = 0; 16 * group < bytes; group++) {
        vec32 words[4];
        transpose_fours(words, pairs[0].value[group].both, pairs[1].value[group].both,
                        pairs[2].value[group].both, pairs[3].value[group].both);
        vec32 *last = values->word + smaller(4 * group + 4, bytes / 4) - 1;
        last[0] = words[0], last[-1] = words[1];
        if (16 * group + 8 < bytes)
            last[-2] = words[2], last[-3] = words[3];
    }
}

static inline quartet reverse_bytes(quartet words) {
    typedef uint8_t bytes __attribute__((vector_size(sizeof(quartet))));
    const bytes in = (bytes)words;
    return (quartet)SHUFFLE(in, in, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

/* The second group is the reverse of the value's last 16 bytes, even where n is 24. */
static inline void load_stream(struct stream_pair *pair, unsigned stream, const uint8_t *in,
                               unsigned n) {
    quartet first, last;
    memcpy(&first, in, sizeof first);
    memcpy(&last, in + n - sizeof last, sizeof last);
    pair->value[0].of[stream] = reverse_bytes(first);
    pair->value[1].of[stream] = reverse_bytes(last);
}

/* Where the groups overlap, the first overwrites what the second does not hold. */
static inline void store_stream(uint8_t *out, const struct stream_pair *pair, unsigned stream,
                                unsigned n) {
    const quartet first = reverse_bytes(pair->value[0].of[stream]);
    const quartet last = reverse_bytes(pair->value[1].of[stream]);
    memcpy(out + n - sizeof last, &last, sizeof last);
    memcpy(out, &first, sizeof first);
}

static inline void hash_values(const struct hasher *hasher, struct nodes *out,
                               const struct addresses *address, const struct nodes *in,
                               unsigned bytes) {
    struct stream_pair pairs[PAIRS];
    enter_pairs(pairs, address, in, bytes);
    step_pairs(hasher, pairs, PAIRS, bytes);
    leave_pairs(out, pairs, hasher->params->n);
}

static void sha256_chain(const struct hasher *hasher, struct nodes *value,
                         const struct addresses *address, unsigned steps) {
    const unsigned n = hasher->params->n;
    struct stream_pair pairs[PAIRS];
    enter_pairs(pairs, address, value, n);
    for (; steps > 0; steps--)
        step_pairs(hasher, pairs, PAIRS, n);
    leave_pairs(value, pairs, n);
}

static void sha256_secret_chains(const struct hasher *hasher, struct nodes *ends,
                                 const struct addresses *address, const struct nodes *sk_seed,
                                 unsigned steps, struct reveal *reveals, unsigned count) {
    const unsigned n = hasher->params->n;
    const quartet other_type = {0, 0, (address->type[0] ^ prf_type_for(address->type[0])) << 16};
    struct stream_pair pairs[PAIRS];
    enter_pairs(pairs, address, sk_seed, n);
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < LANES; lane++)
        pairs[lane / 2].head.of[lane % 2] ^= other_type;
    step_pairs(hasher, pairs, PAIRS, n);
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < LANES; lane++) {
        pairs[lane / 2].head.of[lane % 2] ^= other_type;
        pairs[lane / 2].tail.of[lane % 2][0]--; /* PRF is not a step */
    }
    for (unsigned done = 0;; done++) {
        for (unsigned i = 0; i < count; i++) {
            const unsigned lane = reveals[i].lane;
            if (reveals[i].steps == done)
                store_stream(reveals[i].value, &pairs[lane % PAIRS], lane / PAIRS, n);
        }
        if (done == steps)
            break;
        step_pairs(hasher, pairs, PAIRS, n);
    }
    leave_pairs(ends, pairs, n);
}

/* With the longest first, the chains that still have a step to take are always the first few. */
static void sha256_walk(const struct hasher *hasher, const struct walks *walks) {
    const unsigned n = hasher->params->n;
    const struct addresses address = address_at(walks->position, WOTS_HASH);
    const struct short_addresses shortened = shorten_address(&address);
    const vec32 *word = shortened.word;
    const quartet head = {word[0][0], word[1][0], word[2][0], word[3][0]};
    struct stream_pair pairs[(MAX_WOTS_CHAINS + 1) / 2];
    unsigned running = walks->count;
    for (unsigned slot = 0; slot < running + running % 2; slot++) {
        const unsigned chain = walks->order[smaller(slot, running - 1)];
        pairs[slot / 2].head.of[slot % 2] = head;
        pairs[slot / 2].tail.of[slot % 2] = (quartet){walks->first_steps[chain], chain};
        load_stream(&pairs[slot / 2], slot % 2, walks->values + chain * n, n);
    }
    for (unsigned done = 1; running > 0; done++) {
        step_pairs(hasher, pairs, (running + 1) / 2, n);
        for (; running > 0 && walks->lengths[walks->order[running - 1]] == done; running--) {
            const unsigned slot = running - 1;
            store_stream(walks->values + walks->order[slot] * n, &pairs[slot / 2], slot % 2, n);
        }
    }
}

#define SHA256_ENTRIES                                                                             \
    .chain = sha256_chain, .secret_chains = sha256_secret_chains, .walk = sha256_walk
/* The kernel takes one seed for all its streams. */
#define SHA256_TAKE_SEED NULL
