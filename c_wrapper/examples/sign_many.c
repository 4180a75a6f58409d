/* sign_many NAME LAYERS
 *
 * Prepares a key with that many cached layers, signs four messages, and verifies them one by one
 * and as a batch. The seed is fixed so that runs can be compared: never use this key. */
#include <stdio.h>
#include <stdlib.h>

#include <lanesmith.h>

enum {
    MESSAGES = 4
};

static void check(int code) {
    if (code != LANESMITH_OK) {
        fprintf(stderr, "sign_many: %s\n", lanesmith_strerror(code));
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: sign_many NAME LAYERS\n", stderr);
        return 2;
    }
    const lanesmith_params *params = lanesmith_params_by_name(argv[1]);
    const unsigned layers = (unsigned)strtoul(argv[2], NULL, 10);
    const lanesmith_options options = {.deterministic = 1};
    const size_t pk_len = lanesmith_public_key_size(params);
    const size_t sk_len = lanesmith_secret_key_size(params);
    const size_t sig_len = lanesmith_signature_size(params);
    const size_t cache_len = lanesmith_cache_size(params, layers);
    static uint8_t seed[96], pk[64], sk[128], msgs[MESSAGES][32], sigs[MESSAGES][49856];
    check(
        lanesmith_keygen(params, pk, pk_len, sk, sk_len, seed, lanesmith_seed_size(params), NULL));

    uint8_t *cache = malloc(cache_len);
    if (cache == NULL && cache_len > 0) {
        perror("sign_many");
        return 1;
    }
    check(lanesmith_prepare_key(params, cache, cache_len, layers, sk, sk_len, NULL));

    lanesmith_batch_item items[MESSAGES];
    for (unsigned i = 0; i < MESSAGES; i++) {
        msgs[i][0] = (uint8_t)i;
        check(lanesmith_sign_prepared(params, sigs[i], sig_len, msgs[i], sizeof msgs[i], sk, sk_len,
                                      cache, cache_len, &options));
        check(
            lanesmith_verify(params, sigs[i], sig_len, msgs[i], sizeof msgs[i], pk, pk_len, NULL));
        items[i] =
            (lanesmith_batch_item){sigs[i], sig_len, msgs[i], sizeof msgs[i], pk, pk_len, NULL};
    }
    free(cache);

    int verdicts[MESSAGES];
    check(lanesmith_verify_batch(params, verdicts, items, MESSAGES, NULL));
    printf("signed and verified %d messages with a cache of %zu bytes\n", MESSAGES, cache_len);
    return 0;
}
