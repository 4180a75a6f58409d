/* The SPHINCS+ reference code, or PQClean's version of it. Each is compiled for one instance. */
#include <string.h>

#ifdef PQCLEAN
#include "nistapi.h"
#else
#include "api.h"
#endif
#include "randombytes.h"
#include "scheme.h"

static uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];

/* Signing is deterministic when its randomness is PK.seed. */
#ifdef PQCLEAN
int randombytes(uint8_t *out, size_t length) {
    memcpy(out, pk, length < sizeof pk ? length : sizeof pk);
    return 0;
}
#else
void randombytes(unsigned char *out, unsigned long long length) {
    memcpy(out, pk, length < sizeof pk ? length : sizeof pk);
}
#endif

int bench_prepare(const char *instance, unsigned threads, size_t *signature_size) {
    (void)instance, (void)threads;
    *signature_size = CRYPTO_BYTES;
    return 0;
}

int bench_keygen(const uint8_t seed[MAX_SEED_BYTES]) {
    return crypto_sign_seed_keypair(pk, sk, seed);
}

int bench_sign(uint8_t *signature, const uint8_t *message, size_t length) {
    size_t size;
    return crypto_sign_signature(signature, &size, message, length, sk);
}

int bench_verify(const uint8_t *signature, const uint8_t *message, size_t length) {
    return crypto_sign_verify(signature, CRYPTO_BYTES, message, length, pk);
}
