/* Prints how many four-way hashes each operation asks of the generated kernels.
 * Link with --wrap for each of them. */
#include <stdio.h>
#include <stdlib.h>

#include <lanesmith_hash.h>

void __real_lanesmith_a72_sha256x4_words(uint32_t state[8][4], const uint32_t w[16][4]);
void __real_lanesmith_a72_sha256x4_blocks(uint32_t state[8][4], const uint8_t *const in[4],
                                          size_t blocks);

void __real_lanesmith_a72_sphincs_f16(void *out, void *in, void *index, void *address,
                                      void *seeded);
void __real_lanesmith_a72_sphincs_h16(void *out, void *left, void *right, void *index,
                                      void *address, void *seeded);
void __real_lanesmith_a72_sphincs_chain16_simple(void *value, void *index, void *address,
                                                 void *seeded, size_t steps);

static unsigned calls;

void __wrap_lanesmith_a72_sha256x4_words(uint32_t state[8][4], const uint32_t w[16][4]) {
    calls++;
    __real_lanesmith_a72_sha256x4_words(state, w);
}

void __wrap_lanesmith_a72_sha256x4_blocks(uint32_t state[8][4], const uint8_t *const in[4],
                                          size_t blocks) {
    calls++;
    __real_lanesmith_a72_sha256x4_blocks(state, in, blocks);
}

void __wrap_lanesmith_a72_sphincs_f16(void *out, void *in, void *index, void *address,
                                      void *seeded) {
    calls++;
    __real_lanesmith_a72_sphincs_f16(out, in, index, address, seeded);
}

void __wrap_lanesmith_a72_sphincs_h16(void *out, void *left, void *right, void *index,
                                      void *address, void *seeded) {
    calls++;
    __real_lanesmith_a72_sphincs_h16(out, left, right, index, address, seeded);
}

void __wrap_lanesmith_a72_sphincs_chain16_simple(void *value, void *index, void *address,
                                                 void *seeded, size_t steps) {
    calls += (unsigned)steps;
    __real_lanesmith_a72_sphincs_chain16_simple(value, index, address, seeded, steps);
}

static void report(const char *operation, int code) {
    if (code != LANESMITH_OK) {
        fprintf(stderr, "%s: %s\n", operation, lanesmith_strerror(code));
        exit(1);
    }
    printf("%s %u\n", operation, calls);
    calls = 0;
}

int main(void) {
    static uint8_t seed[48], pk[32], sk[64], sig[17088], digests[4][32];
    const lanesmith_params *params = lanesmith_params_by_name("SLH-DSA-SHA2-128f");
    const lanesmith_options options = {.deterministic = 1};
    const uint8_t *const messages[4] = {sig, sig, sig, sig};

    report("keygen", lanesmith_keygen(params, pk, 32, sk, 64, seed, 48, NULL));
    report("sign", lanesmith_sign(params, sig, sizeof sig, NULL, 0, sk, 64, &options));
    report("verify", lanesmith_verify(params, sig, sizeof sig, NULL, 0, pk, 32, NULL));
    report("hash", lanesmith_sha256x4(digests, messages, 1000));
    return 0;
}
