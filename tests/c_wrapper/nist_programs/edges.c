/* What the submission's programs leave out: overlap, detached signatures and failures. */
#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "api.h"

enum {
    MESSAGE_BYTES = 100,
    SIGNED_BYTES = CRYPTO_BYTES + MESSAGE_BYTES
};

static unsigned char pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];
static unsigned char message[MESSAGE_BYTES], expected[SIGNED_BYTES], sm[SIGNED_BYTES];
static unsigned long long len;

void randombytes(unsigned char *out, unsigned long long count) {
    memset(out, 7, count);
}

static void check_sizes_and_keys(void) {
    assert(crypto_sign_publickeybytes() == sizeof pk && crypto_sign_secretkeybytes() == sizeof sk);
    assert(crypto_sign_bytes() == CRYPTO_BYTES && crypto_sign_seedbytes() == CRYPTO_SEEDBYTES);
    unsigned char seed[CRYPTO_SEEDBYTES], seeded_pk[sizeof pk], seeded_sk[sizeof sk];
    randombytes(seed, sizeof seed);
    assert(crypto_sign_keypair(pk, sk) == 0);
    assert(crypto_sign_seed_keypair(seeded_pk, seeded_sk, seed) == 0);
    assert(memcmp(pk, seeded_pk, sizeof pk) == 0 && memcmp(sk, seeded_sk, sizeof sk) == 0);
}

static void check_detached(void) {
    size_t siglen;
    assert(crypto_sign_signature(expected, &siglen, message, MESSAGE_BYTES, sk) == 0);
    assert(siglen == CRYPTO_BYTES);
    assert(crypto_sign_verify(expected, siglen, message, MESSAGE_BYTES, pk) == 0);
    assert(crypto_sign_verify(expected, siglen, message, MESSAGE_BYTES - 1, pk) == -1);
    assert(crypto_sign_verify(expected, siglen - 1, message, MESSAGE_BYTES, pk) == -1);
    assert(crypto_sign_verify(expected, siglen + 1, message, MESSAGE_BYTES, pk) == -1);
    memcpy(expected + CRYPTO_BYTES, message, MESSAGE_BYTES);
}

static void check_overlap(size_t offset) {
    memcpy(sm + offset, message, MESSAGE_BYTES);
    assert(crypto_sign(sm, &len, sm + offset, MESSAGE_BYTES, sk) == 0);
    assert(len == SIGNED_BYTES && memcmp(sm, expected, SIGNED_BYTES) == 0);
    assert(crypto_sign_open(sm + offset, &len, sm, SIGNED_BYTES, pk) == 0);
    assert(len == MESSAGE_BYTES && memcmp(sm + offset, message, MESSAGE_BYTES) == 0);
}

static void check_empty_message(void) {
    assert(crypto_sign(sm, &len, NULL, 0, sk) == 0 && len == CRYPTO_BYTES);
    assert(crypto_sign_open(NULL, &len, sm, CRYPTO_BYTES, pk) == 0 && len == 0);
}

static void check_failures_lose_nothing(void) {
    memcpy(sm, expected, SIGNED_BYTES);
    const size_t wrong_lengths[] = {0, CRYPTO_BYTES - 1, SIGNED_BYTES - 1};
    for (unsigned i = 0; i < 3; i++) {
        len = 1;
        assert(crypto_sign_open(sm, &len, sm, wrong_lengths[i], pk) == -1 && len == 0);
    }
    assert(crypto_sign(sm, &len, message, -1ull, sk) == -1);
    assert(crypto_sign(sm, &len, NULL, 1, sk) == -1);
    assert(memcmp(sm, expected, SIGNED_BYTES) == 0);

    sk[0] ^= 1; /* The root no longer matches, which signing finds only at its end. */
    memcpy(sm, message, MESSAGE_BYTES);
    len = 1;
    assert(crypto_sign(sm, &len, sm, MESSAGE_BYTES, sk) == -1 && len == 0);
    assert(memcmp(sm, message, MESSAGE_BYTES) == 0);
}

int main(void) {
    for (unsigned i = 0; i < MESSAGE_BYTES; i++)
        message[i] = (unsigned char)(i + 1);
    check_sizes_and_keys();
    check_detached();
    check_overlap(0);
    check_overlap(CRYPTO_BYTES - 10);
    check_empty_message();
    check_failures_lose_nothing();
    printf("%s %d\n", CRYPTO_ALGNAME, CRYPTO_BYTES);
    return 0;
}
