/* OpenSSL's SLH-DSA. Loading its provider and looking up the algorithm are not counted. */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include "scheme.h"

static EVP_PKEY_CTX *generator, *signer;
static EVP_SIGNATURE *algorithm;
static EVP_PKEY *key;
static size_t seed_size, size;

int bench_prepare(const char *instance, unsigned threads, size_t *signature_size) {
    (void)threads;
    generator = EVP_PKEY_CTX_new_from_name(NULL, instance, NULL);
    algorithm = EVP_SIGNATURE_fetch(NULL, instance, NULL);
    /* Only a key tells the sizes, and a public one costs nothing to make up. */
    static uint8_t zeros[MAX_KEY_BYTES];
    for (size_t n = 16; n <= 32 && key == NULL; n += 8) {
        key = EVP_PKEY_new_raw_public_key_ex(NULL, instance, NULL, zeros, 2 * n);
        seed_size = 3 * n;
    }
    if (generator == NULL || algorithm == NULL || key == NULL ||
        EVP_PKEY_keygen_init(generator) != 1) {
        ERR_print_errors_fp(stderr);
        return 1;
    }
    *signature_size = size = (size_t)EVP_PKEY_get_size(key);
    return 0;
}

int bench_keygen(const uint8_t seed[MAX_SEED_BYTES]) {
    const OSSL_PARAM settings[] = {
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_SLH_DSA_SEED, (void *)seed, seed_size),
        OSSL_PARAM_END,
    };
    EVP_PKEY_CTX_free(signer);
    EVP_PKEY_free(key);
    signer = NULL;
    key = NULL;
    return EVP_PKEY_CTX_set_params(generator, settings) != 1 ||
           EVP_PKEY_generate(generator, &key) != 1;
}

static EVP_PKEY_CTX *context(void) {
    if (signer == NULL)
        signer = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    return signer;
}

int bench_sign(uint8_t *signature, const uint8_t *message, size_t length) {
    int yes = 1;
    const OSSL_PARAM settings[] = {
        OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_DETERMINISTIC, &yes),
        OSSL_PARAM_END,
    };
    size_t room = size;
    return EVP_PKEY_sign_message_init(context(), algorithm, settings) != 1 ||
           EVP_PKEY_sign(signer, signature, &room, message, length) != 1;
}

int bench_verify(const uint8_t *signature, const uint8_t *message, size_t length) {
    return EVP_PKEY_verify_message_init(context(), algorithm, NULL) != 1 ||
           EVP_PKEY_verify(signer, signature, size, message, length) != 1;
}
