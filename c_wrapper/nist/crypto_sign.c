/* NIST's signature API, for the instance that the generated api.h names. */
#include <stdbool.h>
#include <string.h>

#include "api.h"
#include "lanesmith.h"
#include "util/wipe.h"

/* As the submission declares it, so a failure cannot be seen here. */
void randombytes(unsigned char *out, unsigned long long len);

static const lanesmith_params *instance(void) {
    return lanesmith_params_by_name(LANESMITH_NIST_PARAMS);
}

static int nist_status(int status) {
    return status == LANESMITH_OK ? 0 : -1;
}

unsigned long long crypto_sign_secretkeybytes(void) {
    return CRYPTO_SECRETKEYBYTES;
}

unsigned long long crypto_sign_publickeybytes(void) {
    return CRYPTO_PUBLICKEYBYTES;
}

unsigned long long crypto_sign_bytes(void) {
    return CRYPTO_BYTES;
}

unsigned long long crypto_sign_seedbytes(void) {
    return CRYPTO_SEEDBYTES;
}

int crypto_sign_seed_keypair(unsigned char *pk, unsigned char *sk, const unsigned char *seed) {
    return nist_status(lanesmith_keygen(instance(), pk, CRYPTO_PUBLICKEYBYTES, sk,
                                        CRYPTO_SECRETKEYBYTES, seed, CRYPTO_SEEDBYTES, NULL));
}

int crypto_sign_keypair(unsigned char *pk, unsigned char *sk) {
    unsigned char seed[CRYPTO_SEEDBYTES];
    randombytes(seed, sizeof seed);
    const int status = crypto_sign_seed_keypair(pk, sk, seed);
    lsm_wipe(seed, sizeof seed);
    return status;
}

int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk) {
    if (siglen == NULL)
        return -1;
    uint8_t opt_rand[CRYPTO_SEEDBYTES / 3];
    randombytes(opt_rand, sizeof opt_rand);
    const lanesmith_options options = {.randomness = opt_rand, .randomness_len = sizeof opt_rand};
    const int status =
        lanesmith_sign(instance(), sig, CRYPTO_BYTES, m, mlen, sk, CRYPTO_SECRETKEYBYTES, &options);
    lsm_wipe(opt_rand, sizeof opt_rand);
    *siglen = status == LANESMITH_OK ? CRYPTO_BYTES : 0;
    return nist_status(status);
}

int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk) {
    return nist_status(
        lanesmith_verify(instance(), sig, siglen, m, mlen, pk, CRYPTO_PUBLICKEYBYTES, NULL));
}

static bool overlap(const void *a, size_t a_len, const void *b, size_t b_len) {
    return (uintptr_t)a < (uintptr_t)b + b_len && (uintptr_t)b < (uintptr_t)a + a_len;
}

int crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                unsigned long long mlen, const unsigned char *sk) {
    if (smlen == NULL)
        return -1;
    *smlen = 0;
    if (sm == NULL || (m == NULL && mlen > 0) || mlen > SIZE_MAX - CRYPTO_BYTES)
        return -1;
    /* The message moves first, since the signature may overwrite it. */
    unsigned char *moved = sm + CRYPTO_BYTES;
    if (mlen > 0)
        memmove(moved, m, mlen);
    size_t siglen;
    if (crypto_sign_signature(sm, &siglen, moved, mlen, sk) != 0) {
        if (overlap(m, mlen, sm, CRYPTO_BYTES + mlen))
            memmove((unsigned char *)m, moved, mlen);
        return -1;
    }
    *smlen = siglen + mlen;
    return 0;
}

int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk) {
    if (mlen == NULL)
        return -1;
    *mlen = 0;
    if (sm == NULL || smlen < CRYPTO_BYTES || smlen != (size_t)smlen)
        return -1;
    const size_t len = smlen - CRYPTO_BYTES;
    if ((m == NULL && len > 0) ||
        crypto_sign_verify(sm, CRYPTO_BYTES, sm + CRYPTO_BYTES, len, pk) != 0)
        return -1;
    if (len > 0)
        memmove(m, sm + CRYPTO_BYTES, len);
    *mlen = len;
    return 0;
}
