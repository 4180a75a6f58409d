/* The SPHINCS+ reference code, which is compiled for one instance. */
#include <string.h>

#include "api.h"
#include "randombytes.h"
#include "scheme.h"

static uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];

/* Signing is deterministic when its randomness is PK.seed. */
void randombytes(unsigned char *out, unsigned long long length) {
    memcpy(out, pk, length < sizeof pk ? length : sizeof pk);
}

int bench_prepare(const char *instance, unsigned threads, size_t *signature_size) {
    (void)instance, (void)threads;
    *signature_size = CRYPTO_BYTES;
    return 0;
}

int bench_keygen(const uint8_t seed[MAX_SEED_BYTES]) {
    return crypto_sign_seed_keypair(pk, sk, seed);
}

int bench_sign(uint8_t *signature, const uint8_t message[MESSAGE_BYTES]) {
    size_t size;
    return crypto_sign_signature(signature, &size, message, MESSAGE_BYTES, sk);
}

int bench_verify(const uint8_t *signature, const uint8_t message[MESSAGE_BYTES]) {
    return crypto_sign_verify(signature, CRYPTO_BYTES, message, MESSAGE_BYTES, pk);
}
