/* Our library. */
#include <lanesmith.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scheme.h"

static const lanesmith_params *params;
static lanesmith_options options;
static uint8_t pk[MAX_KEY_BYTES], sk[MAX_KEY_BYTES];

int bench_prepare(const char *instance, unsigned threads, size_t *signature_size) {
    const char *wanted = getenv("LANESMITH_BACKEND"), *backend;
    if (wanted == NULL || lanesmith_backend(&backend) != 0 || strcmp(backend, wanted) != 0) {
        fputs("the library does not run the back end that LANESMITH_BACKEND names\n", stderr);
        return 1;
    }
    params = lanesmith_params_by_name(instance);
    if (params == NULL) {
        fprintf(stderr, "the library has no instance %s\n", instance);
        return 1;
    }
    options.deterministic = 1;
    options.threads = threads;
    *signature_size = lanesmith_signature_size(params);
    return 0;
}

int bench_keygen(const uint8_t seed[MAX_SEED_BYTES]) {
    return lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, seed, lanesmith_seed_size(params),
                            &options);
}

int bench_sign(uint8_t *signature, const uint8_t *message, size_t length) {
    return lanesmith_sign(params, signature, MAX_SIGNATURE_BYTES, message, length, sk,
                          lanesmith_secret_key_size(params), &options);
}

int bench_verify(const uint8_t *signature, const uint8_t *message, size_t length) {
    return lanesmith_verify(params, signature, lanesmith_signature_size(params), message, length,
                            pk, lanesmith_public_key_size(params), &options);
}
