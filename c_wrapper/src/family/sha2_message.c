/* PRF_msg as HMAC and H_msg as MGF1, from FIPS 205 section 11.2. */
#include "family/message_hashes.h"
#include "util/bytes.h"

enum {
    HMAC_INNER_PAD = 0x36,
    HMAC_OUTER_PAD = 0x5c
};

static enum hash_id hash_for(const struct suite *suite) {
    return suite->params->n == 16 ? SHA2_256 : SHA2_512;
}

static void begin_keyed(const struct suite *suite, struct any_hash *hash, const uint8_t *key,
                        uint8_t pad) {
    uint8_t block[SHA512_BLOCK_BYTES];
    memset(block, pad, sizeof block);
    for (unsigned i = 0; i < suite->params->n; i++)
        block[i] ^= key[i];
    lsm_hash_begin(hash, hash_for(suite), suite->kernels);
    lsm_hash_update(hash, block, lsm_hash_block_bytes(hash->id));
}

static void randomizer_begin(const struct suite *suite, struct any_hash *hash,
                             const uint8_t *sk_prf, const uint8_t *opt_rand) {
    begin_keyed(suite, hash, sk_prf, HMAC_INNER_PAD);
    lsm_hash_update(hash, opt_rand, suite->params->n);
}

static void randomizer_end(const struct suite *suite, struct any_hash *hash, const uint8_t *sk_prf,
                           uint8_t *randomizer) {
    const size_t inner_len = lsm_hash_digest_bytes(hash->id);
    uint8_t inner[MAX_HASH_BYTES];
    lsm_hash_end(hash, inner, inner_len);
    begin_keyed(suite, hash, sk_prf, HMAC_OUTER_PAD);
    lsm_hash_update(hash, inner, inner_len);
    lsm_hash_end(hash, randomizer, suite->params->n);
}

static void digest_begin(const struct suite *suite, struct any_hash *hash,
                         const uint8_t *randomizer, const uint8_t *pk) {
    lsm_hash_begin(hash, hash_for(suite), suite->kernels);
    lsm_hash_update(hash, randomizer, suite->params->n);
    lsm_hash_update(hash, pk, PK_PARTS * suite->params->n);
}

static void mgf1(const struct any_hash *absorbed_seed, uint8_t *out, size_t out_len) {
    const size_t block_len = lsm_hash_digest_bytes(absorbed_seed->id);
    for (uint32_t counter = 0; out_len > 0; counter++) {
        uint8_t encoded_counter[4], block[MAX_HASH_BYTES];
        store_be32(encoded_counter, counter);
        struct any_hash hash = *absorbed_seed;
        lsm_hash_update(&hash, encoded_counter, sizeof encoded_counter);
        lsm_hash_end(&hash, block, block_len);
        const size_t taken = out_len < block_len ? out_len : block_len;
        memcpy(out, block, taken);
        out += taken;
        out_len -= taken;
    }
}

static void digest_end(const struct suite *suite, struct any_hash *hash, const uint8_t *randomizer,
                       const uint8_t *pk, uint8_t digest[MAX_DIGEST_BYTES]) {
    const unsigned n = suite->params->n;
    const size_t inner_len = lsm_hash_digest_bytes(hash->id);
    uint8_t inner[MAX_HASH_BYTES];
    lsm_hash_end(hash, inner, inner_len);
    lsm_hash_begin(hash, hash_for(suite), suite->kernels);
    lsm_hash_update(hash, randomizer, n);
    lsm_hash_update(hash, pk + PK_SEED * n, n);
    lsm_hash_update(hash, inner, inner_len);
    mgf1(hash, digest, MAX_DIGEST_BYTES);
}

const struct message_hashes lsm_sha2_message = {
    .randomizer_begin = randomizer_begin,
    .randomizer_end = randomizer_end,
    .digest_begin = digest_begin,
    .digest_end = digest_end,
};
