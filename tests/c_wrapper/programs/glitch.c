/* glitch NAME plain|threads|prepared|prehash COUNT
 *
 * Signs while one kernel call has its result damaged, for each of the first calls and for COUNT
 * more that are spread over the rest. Prints a line for each: the code and the fate of the output
 * without verify_after_sign, then with it. Link with --wrap=lsm_chosen_kernels. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lanesmith.h>

#include "backend/portable/portable.h"

enum {
    FIRST_CALLS = 12 /* enough to cover the hashing of the message */
};

static const struct kernels *real;
static atomic_ulong calls;
static unsigned long glitched_call; /* counted from 1 */

static uint32_t damage(void) {
    return ++calls == glitched_call;
}

static void sha256x4_words(uint32_t state[8][4], const uint32_t w[16][4]) {
    real->sha256x4_words(state, w);
    const uint32_t bit = damage();
    for (unsigned lane = 0; lane < 4; lane++)
        state[0][lane] ^= bit;
}

static void sha256_blocks(uint32_t state[8], const uint8_t *in, size_t blocks) {
    real->sha256_blocks(state, in, blocks);
    state[0] ^= damage();
}

static void keccakf1600(uint64_t state[25]) {
    real->keccakf1600(state);
    state[0] ^= damage();
}

static void keccakf1600x4(uint64_t state[4][25]) {
    real->keccakf1600x4(state);
    const uint32_t bit = damage();
    for (unsigned lane = 0; lane < 4; lane++)
        state[lane][0] ^= bit;
}

int __wrap_lsm_chosen_kernels(const struct kernels **kernels) {
    static struct kernels glitching;
    if (real == NULL) {
        real = &lsm_portable_kernels;
        glitching = *real;
        glitching.sha256x4_words = sha256x4_words;
        glitching.sha256_blocks = sha256_blocks;
        glitching.keccakf1600 = keccakf1600;
        glitching.keccakf1600x4 = keccakf1600x4;
    }
    *kernels = &glitching;
    return LANESMITH_OK;
}

static const uint8_t msg[] = "a message", seed[48] = {1};
static uint8_t pk[32], sk[64], sig[17088], cache[240];
static const lanesmith_params *params;
static lanesmith_options options = {.deterministic = 1};
static const char *mode;

static int sign(unsigned long glitch_at) {
    calls = 0;
    glitched_call = glitch_at;
    const int code =
        strcmp(mode, "prepared") == 0
            ? lanesmith_sign_prepared(params, sig, sizeof sig, msg, sizeof msg, sk, sizeof sk,
                                      cache, sizeof cache, &options)
            : lanesmith_sign(params, sig, sizeof sig, msg, sizeof msg, sk, sizeof sk, &options);
    glitched_call = 0;
    return code;
}

static const char *fate(void) {
    static const uint8_t zeros[sizeof sig];
    if (memcmp(sig, zeros, sizeof sig) == 0)
        return "cleared";
    const int code =
        lanesmith_verify(params, sig, sizeof sig, msg, sizeof msg, pk, sizeof pk, &options);
    return code == LANESMITH_OK ? "valid" : "invalid";
}

static void try_glitch(unsigned long glitch_at) {
    for (unsigned verifying = 0; verifying <= 1; verifying++) {
        options.verify_after_sign = verifying;
        const int code = sign(glitch_at);
        printf("%d %s%c", code, fate(), verifying ? '\n' : ' ');
    }
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    params = lanesmith_params_by_name(argv[1]);
    mode = argv[2];
    options.threads = strcmp(mode, "threads") == 0 ? 2 : 1;
    options.prehash = strcmp(mode, "prehash") == 0 ? "SHA2-256" : NULL;
    if (lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, seed, sizeof seed, NULL) != 0 ||
        lanesmith_prepare_key(params, cache, sizeof cache, 1, sk, sizeof sk, NULL) != 0 ||
        sign(0) != 0)
        return 1;
    const unsigned long all_calls = calls, count = strtoul(argv[3], NULL, 10);
    for (unsigned long call = 1; call <= FIRST_CALLS; call++)
        try_glitch(call);
    for (unsigned long i = 1; i <= count; i++)
        try_glitch(all_calls * i / (count + 1));
    return 0;
}
