/* traced_secrets NAME keygen|fors|sign|leaky
 *
 * Makes a key and hashes, with the secrets in the file "seed". "sign" also signs, and "fors" stops
 * before the first WOTS+ signature. What signing makes public is replaced by constants, so that the
 * whole run must be the same for any secrets. "leaky" lets one of them choose an address.
 * Link with --wrap=lsm_digest_begin,--wrap=lsm_wots_digits. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lanesmith_hash.h>

#include "api/message.h"
#include "scheme/digest.h"

static uint8_t secrets[512], pk[64], sk[128], sig[49856], out[17][32];
static const uint8_t constant[64] = "any value will do, if its digits are not all alike";
static size_t n;
static bool stopping;

#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name
WRAPPED(lsm_digest_begin);
WRAPPED(lsm_wots_digits);

void __wrap_lsm_digest_begin(const struct suite *suite, const struct framing *framing,
                             struct any_hash *hash, const uint8_t *randomizer, const uint8_t *key) {
    memcpy((uint8_t *)randomizer, constant, n);
    __real_lsm_digest_begin(suite, framing, hash, randomizer, key);
}

void __wrap_lsm_wots_digits(uint8_t digits[MAX_WOTS_CHAINS], const uint8_t *message, unsigned len) {
    (void)message;
    if (stopping)
        exit(0);
    __real_lsm_wots_digits(digits, constant, len);
}

static int hash(void) {
    const uint8_t *in[17];
    size_t lengths[17];
    for (size_t i = 0; i < 17; i++)
        in[i] = secrets + i, lengths[i] = 20 * i;
    lanesmith_sha256x4_fixed32(out, (void *)secrets);
    lanesmith_sha256x4_fixed64(out, (void *)secrets);
    return lanesmith_sha256x4(out, in, 150) || lanesmith_sha256_many(out, in, lengths, 17) ||
           lanesmith_sha3_256(out[0], secrets, 300) ||
           lanesmith_sha3_256_many(out, in, lengths, 17);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    const lanesmith_params *params = lanesmith_params_by_name(argv[1]);
    FILE *file = fopen("seed", "rb");
    if (file == NULL || fread(secrets, sizeof secrets, 1, file) != 1)
        return 2;
    n = lanesmith_seed_size(params) / 3;
    if (hash() || lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, secrets, 3 * n, NULL))
        return 1;
    if (strcmp(argv[2], "leaky") == 0)
        return ((volatile uint8_t *)sig)[secrets[0]];
    if (strcmp(argv[2], "keygen") == 0)
        return 0;
    stopping = strcmp(argv[2], "fors") == 0;
    const lanesmith_options options = {.randomness = secrets + 3 * n, .randomness_len = n};
    memcpy(sk + 2 * n, constant, 2 * n); /* The public key, which is compared only at the end. */
    const int code = lanesmith_sign(params, sig, sizeof sig, constant, 64, sk, 4 * n, &options);
    return code != LANESMITH_ERR_KEY_MISMATCH || stopping;
}
