/* PRF, F and H on SHA-256, for kernels that hold one hash in each lane of a vector. */
#include "family/wide/transpose.h"
#include "util/wipe.h"

static void sha256_compress(const struct hasher *hasher, vec32 state[8], const vec32 *block) {
    (void)hasher;
    sha2_kernels.sha256(rows(state), const_rows(block));
}

static void take_seed(struct hasher *hasher, unsigned lane, const struct seed *seed) {
    for (unsigned i = 0; i < 8; i++)
        hasher->lanes.seeded.word[i][lane] = seed->state256[i];
}

static inline void hash_values(const struct hasher *hasher, struct nodes *out,
                               const struct addresses *address, const struct nodes *in,
                               unsigned bytes) {
    const struct short_addresses shortened = shorten_address(address);
    sha2_kernels.f[bytes / 8 - 2](rows(out->word), const_rows(in->word),
                                  *const_rows(&address->index), const_rows(shortened.word),
                                  const_rows(hasher->lanes.seeded.word));
}

static void sha256_prf(const struct hasher *hasher, struct nodes *out,
                       const struct addresses *address, const struct nodes *in) {
    hash_values(hasher, out, address, in, hasher->params->n);
}

static void sha256_chain(const struct hasher *hasher, struct nodes *value,
                         const struct addresses *address, unsigned steps) {
    /* One step gains nothing from what a chain hoists. */
    if (steps == 1) {
        hash_values(hasher, value, address, value, hasher->params->n);
        return;
    }
    const struct short_addresses shortened = shorten_address(address);
    vec32 step = address->step;
    sha2_kernels.chain[hasher->params->n / 8 - 2](rows(value->word), *rows(&step),
                                                  const_rows(shortened.word),
                                                  const_rows(hasher->lanes.seeded.word), steps);
}

#define SHA256_ENTRIES .prf = sha256_prf, .chain = sha256_chain
#define SHA256_TAKE_SEED take_seed

/* As sha256x4_blocks, for the hash API. */
static void sha256_wide_blocks(uint32_t *state, const uint8_t *const in[], size_t blocks) {
    typedef uint8_t bytes __attribute__((vector_size(sizeof(vec32))));
#define BYTES_REVERSED(lane) 4 * lane + 3, 4 * lane + 2, 4 * lane + 1, 4 * lane
    vec32 block[BLOCK_WORDS];
    for (size_t at = 0; at < blocks * SHA256_BLOCK_BYTES;) {
        for (vec32 *words = block; words < block + BLOCK_WORDS; words += LANES) {
#pragma GCC unroll 16
            for (unsigned lane = 0; lane < LANES; lane++) {
                bytes row;
                memcpy(&row, in[lane] + at, sizeof row);
                words[lane] = (vec32)SHUFFLE(row, row, EACH_LANE(BYTES_REVERSED));
            }
            transpose(words);
            at += sizeof(vec32);
        }
        sha2_kernels.sha256((lane_words *)state, const_rows(block));
    }
    lsm_wipe(block, sizeof block);
}
