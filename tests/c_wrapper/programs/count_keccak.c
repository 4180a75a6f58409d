/* count_keccak keygen|sign NAME | count_keccak many LENGTH...
 *
 * Makes a key, signs, or hashes messages with SHA3-256. Prints the calls of the back end's
 * keccakf1600, keccakf1600x4 and fused F. If it has interleaved kernels, the last two are its
 * absorbing kernels of four lanes and its F, and those of eight lanes follow. Link with
 * --wrap=lsm_chosen_kernels. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lanesmith_hash.h>

#include "backend/backend.h"

enum {
    MOST_MESSAGES = 1000
};

static const struct kernels *real;
static unsigned ones, fours, fused, eights;

static void one(uint64_t state[25]) {
    ones++;
    real->keccakf1600(state);
}

static void four(uint64_t state[4][25]) {
    fours++;
    real->keccakf1600x4(state);
}

static void f16(uint64_t value[4][4], const uint64_t address[4][4], const uint64_t seed[4][4]) {
    fused++;
    real->shake_f[0](value, address, seed);
}

static void interleaved_f16(void *out, const void *in) {
    fused++;
    real->interleaved_keccak->shake_f[0](out, in);
}

static void absorb_with(unsigned which, uint64_t *state, const uint8_t *const in[],
                        const uint64_t masks[KECCAK_MASKS]) {
    const struct keccak_absorber *absorber = &real->interleaved_keccak->absorbers[which];
    ++*(absorber->lanes == 8 ? &eights : &fours);
    absorber->absorb(state, in, masks);
}

static void widest(uint64_t *state, const uint8_t *const in[], const uint64_t masks[KECCAK_MASKS]) {
    absorb_with(0, state, in, masks);
}

static void second(uint64_t *state, const uint8_t *const in[], const uint64_t masks[KECCAK_MASKS]) {
    absorb_with(1, state, in, masks);
}

int __real_lsm_chosen_kernels(const struct kernels **kernels);

int __wrap_lsm_chosen_kernels(const struct kernels **kernels) {
    static struct kernels counting;
    const int status = __real_lsm_chosen_kernels(&real);
    counting = *real;
    counting.keccakf1600 = one;
    counting.keccakf1600x4 = four;
    counting.shake_f[0] = real->shake_f[0] != NULL ? f16 : NULL;
    if (real->interleaved_keccak != NULL) {
        static struct interleaved_keccak interleaved;
        interleaved = *real->interleaved_keccak;
        interleaved.shake_f[0] = interleaved_f16;
        interleaved.absorbers[0].absorb = widest;
        interleaved.absorbers[1].absorb = second;
        counting.interleaved_keccak = &interleaved;
    }
    *kernels = &counting;
    return status;
}

static int sign(const lanesmith_params *params) {
    static uint8_t seed[48], pk[32], sk[64], sig[17088];
    const int code = lanesmith_keygen(params, pk, 32, sk, 64, seed, 48, NULL);
    ones = fours = fused = 0;
    return code || lanesmith_sign(params, sig, sizeof sig, NULL, 0, sk, 64, NULL);
}

static int many(char **lengths_text, size_t count) {
    static uint8_t zeros[1 << 16], digests[MOST_MESSAGES][32];
    static const uint8_t *messages[MOST_MESSAGES];
    static size_t lengths[MOST_MESSAGES];
    for (size_t i = 0; i < count; i++) {
        messages[i] = zeros;
        lengths[i] = strtoul(lengths_text[i], NULL, 10);
        if (lengths[i] > sizeof zeros)
            return 2;
    }
    return lanesmith_sha3_256_many(digests, messages, lengths, count);
}

static int keygen(const lanesmith_params *params) {
    uint8_t pk[64], sk[128];
    return lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, NULL, 0, NULL);
}

int main(int argc, char **argv) {
    if (argc < 3 || argc - 2 > MOST_MESSAGES)
        return 2;
    const lanesmith_params *params = lanesmith_params_by_name(argv[2]);
    const int code = strcmp(argv[1], "sign") == 0     ? sign(params)
                     : strcmp(argv[1], "keygen") == 0 ? keygen(params)
                                                      : many(argv + 2, (size_t)argc - 2);
    printf("%u %u %u\n", ones, fours, fused);
    if (real->interleaved_keccak != NULL)
        printf("%u\n", eights);
    return code;
}
