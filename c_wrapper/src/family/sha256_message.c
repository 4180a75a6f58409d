/* PRF_msg as HMAC-SHA-256 and H_msg as MGF1-SHA-256, from FIPS 205 section 11.2.1. */
#include <string.h>

#include "family/family.h"

enum {
    HMAC_INNER_PAD = 0x36,
    HMAC_OUTER_PAD = 0x5c
};

static void update(struct message_hash *hash, const uint8_t *in, size_t len) {
    lsm_sha256_update(&hash->sha256, in, len);
}

static void begin_keyed(const struct hasher *hasher, struct message_hash *hash, const uint8_t *key,
                        uint8_t pad) {
    uint8_t block[SHA256_BLOCK_BYTES];
    memset(block, pad, sizeof block);
    for (unsigned i = 0; i < hasher->params->n; i++)
        block[i] ^= key[i];
    lsm_sha256_begin(&hash->sha256, hasher->kernels);
    update(hash, block, sizeof block);
}

static void randomizer_begin(const struct hasher *hasher, struct message_hash *hash,
                             const uint8_t *sk_prf, const uint8_t *opt_rand) {
    begin_keyed(hasher, hash, sk_prf, HMAC_INNER_PAD);
    update(hash, opt_rand, hasher->params->n);
}

static void randomizer_end(const struct hasher *hasher, struct message_hash *hash,
                           const uint8_t *sk_prf, uint8_t *randomizer) {
    uint8_t inner[SHA256_DIGEST_BYTES];
    lsm_sha256_end(&hash->sha256, inner, sizeof inner);
    begin_keyed(hasher, hash, sk_prf, HMAC_OUTER_PAD);
    update(hash, inner, sizeof inner);
    lsm_sha256_end(&hash->sha256, randomizer, hasher->params->n);
}

static void digest_begin(const struct hasher *hasher, struct message_hash *hash,
                         const uint8_t *randomizer, const uint8_t *pk) {
    lsm_sha256_begin(&hash->sha256, hasher->kernels);
    update(hash, randomizer, hasher->params->n);
    update(hash, pk, PK_PARTS * hasher->params->n);
}

static void mgf1(const struct sha256 *absorbed_seed, uint8_t *out, size_t out_len) {
    for (uint32_t counter = 0; out_len > 0; counter++) {
        uint8_t encoded_counter[4], block[SHA256_DIGEST_BYTES];
        store_be32(encoded_counter, counter);
        struct sha256 hash = *absorbed_seed;
        lsm_sha256_update(&hash, encoded_counter, sizeof encoded_counter);
        lsm_sha256_end(&hash, block, sizeof block);
        const size_t taken = out_len < sizeof block ? out_len : sizeof block;
        memcpy(out, block, taken);
        out += taken;
        out_len -= taken;
    }
}

static void digest_end(const struct hasher *hasher, struct message_hash *hash,
                       const uint8_t *randomizer, const uint8_t *pk,
                       uint8_t digest[MAX_DIGEST_BYTES]) {
    const unsigned n = hasher->params->n;
    uint8_t inner[SHA256_DIGEST_BYTES];
    lsm_sha256_end(&hash->sha256, inner, sizeof inner);
    lsm_sha256_begin(&hash->sha256, hasher->kernels);
    update(hash, randomizer, n);
    update(hash, pk + PK_SEED * n, n);
    update(hash, inner, sizeof inner);
    mgf1(&hash->sha256, digest, MAX_DIGEST_BYTES);
}

const struct message_hashes lsm_sha256_message = {
    .update = update,
    .randomizer_begin = randomizer_begin,
    .randomizer_end = randomizer_end,
    .digest_begin = digest_begin,
    .digest_end = digest_end,
};
