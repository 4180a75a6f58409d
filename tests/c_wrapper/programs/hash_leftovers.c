/* hash_leftovers OPERATION wipe|keep INPUT_HEX
 *
 * Runs one call of the hash API on a painted stack, and prints that stack. The input is four
 * messages of one length. What a kernel spills is erased, since the API does not promise that.
 * "keep" turns the library's own wipes off. Link with --wrap=lsm_wipe,--wrap=lsm_chosen_kernels. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif

#include <stdbool.h>

#include <lanesmith_hash.h>

#include "backend/backend.h"
#include "hex.h"
#include "painted_stack.h"
#include "util/wipe.h"

static _Alignas(16) uint8_t input[4 * 64], output[4 * 64];
static const uint8_t *messages[4];
static size_t len;
static bool wiping;
static const struct kernels *real;

void __real_lsm_wipe(void *secret, size_t bytes);
int __real_lsm_chosen_kernels(const struct kernels **kernels);

void __wrap_lsm_wipe(void *secret, size_t bytes) {
    if (wiping)
        __real_lsm_wipe(secret, bytes);
}

static void clean_words(uint32_t state[8][4], const uint32_t w[16][4]) {
    real->sha256x4_words(state, w);
    lsm_wipe_scratch();
}

static void clean_blocks(uint32_t state[8][4], const uint8_t *const in[4], size_t blocks) {
    real->sha256x4_blocks(state, in, blocks);
    lsm_wipe_scratch();
}

static void clean_one_lane(uint32_t state[8], const uint8_t *in, size_t blocks) {
    real->sha256_blocks(state, in, blocks);
    lsm_wipe_scratch();
}

static void clean_permutation(uint64_t state[25]) {
    real->keccakf1600(state);
    lsm_wipe_scratch();
}

static void clean_four_permutations(uint64_t state[4][25]) {
    real->keccakf1600x4(state);
    lsm_wipe_scratch();
}

int __wrap_lsm_chosen_kernels(const struct kernels **kernels) {
    static const struct kernels clean = {.sha256x4_words = clean_words,
                                         .sha256x4_blocks = clean_blocks,
                                         .sha256_blocks = clean_one_lane,
                                         .keccakf1600 = clean_permutation,
                                         .keccakf1600x4 = clean_four_permutations,
                                         .sha256_fewest_lanes = 3,
                                         .keccak_fewest_lanes = 4};
    *kernels = &clean;
    return __real_lsm_chosen_kernels(&real);
}

static void four(void) {
    lanesmith_sha256x4((void *)output, messages, len);
}

static void finalize(void) {
    static lanesmith_sha256x4_state state;
    lanesmith_sha256x4_inc_init(&state);
    lanesmith_sha256x4_inc_finalize((void *)output, &state, messages, len);
}

static void mgf1(void) {
    uint8_t *const masks[4] = {output, output + 32, output + 64, output + 96};
    lanesmith_mgf1x4(masks, 32, messages, len);
}

static void many(void) {
    lanesmith_sha256_many((void *)output, messages, (const size_t[]){len, len, len, len}, 4);
}

static void one_of_many(void) {
    lanesmith_sha256_many((void *)output, messages, &len, 1);
}

static void sha3(void) {
    lanesmith_sha3_256(output, messages[0], len);
}

static void sha3_many(void) {
    lanesmith_sha3_256_many((void *)output, messages, (const size_t[]){len, len, len, len}, 4);
}

/* Enough to fill the widest lanes. */
static void crowd(bool is_sha3) {
    static uint8_t digests[20][32];
    static const uint8_t *in[20];
    static size_t lengths[20];
    for (size_t i = 0; i < 20; i++)
        in[i] = messages[i % 4], lengths[i] = len;
    (is_sha3 ? lanesmith_sha3_256_many : lanesmith_sha256_many)(digests, in, lengths, 20);
}

static void twenty(void) {
    crowd(false);
}

static void sha3_twenty(void) {
    crowd(true);
}

#define FIXED(name)                                                                                \
    static void name(void) {                                                                       \
        lanesmith_sha256x4_##name((void *)output, (void *)input);                                  \
    }
FIXED(fixed64)
FIXED(fixed64_interleaved)
FIXED(interleave64)
FIXED(deinterleave32)

static const struct {
    const char *name;
    void (*run)(void);
} operations[] = {
    {"sha256x4", four},
    {"inc_finalize", finalize},
    {"mgf1x4", mgf1},
    {"many", many},
    {"one_of_many", one_of_many},
    {"twenty", twenty},
    {"sha3", sha3},
    {"sha3_twenty", sha3_twenty},
    {"sha3_many", sha3_many},
    {"fixed64", fixed64},
    {"fixed64_interleaved", fixed64_interleaved},
    {"interleave64", interleave64},
    {"deinterleave32", deinterleave32},
};

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    wiping = strcmp(argv[2], "wipe") == 0;
    len = read_hex(input, sizeof input, argv[3]) / 4;
    for (unsigned lane = 0; lane < 4; lane++)
        messages[lane] = input + lane * len;
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        if (strcmp(argv[1], operations[i].name) == 0) {
            run_on_painted_stack(operations[i].run);
            print_hex(stack, sizeof stack);
            return 0;
        }
    }
    return 2;
}
