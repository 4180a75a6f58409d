#include "api/message.h"

enum {
    PURE_SIGNING = 0
};

/* M' of FIPS 205 algorithm 22, or the bare message for SPHINCS+ 3.1. */
static void absorb_message(const lanesmith_params *params, struct message_hash *hash,
                           const struct message *message) {
    const struct message_hashes *hashes = params->message_hashes;
    if (params->standard == FIPS_205) {
        const uint8_t prefix[] = {PURE_SIGNING, (uint8_t)message->options->context_len};
        hashes->update(hash, prefix, sizeof prefix);
        hashes->update(hash, message->options->context, message->options->context_len);
    }
    hashes->update(hash, message->bytes, message->len);
}

void lsm_message_randomizer(const struct hasher *hasher, uint8_t *randomizer,
                            const struct message *message, const uint8_t *sk_prf,
                            const uint8_t *opt_rand) {
    const struct message_hashes *hashes = hasher->params->message_hashes;
    struct message_hash hash;
    hashes->randomizer_begin(hasher, &hash, sk_prf, opt_rand);
    absorb_message(hasher->params, &hash, message);
    hashes->randomizer_end(hasher, &hash, sk_prf, randomizer);
}

void lsm_message_digest(const struct hasher *hasher, uint8_t digest[MAX_DIGEST_BYTES],
                        const struct message *message, const uint8_t *randomizer,
                        const uint8_t *pk) {
    const struct message_hashes *hashes = hasher->params->message_hashes;
    struct message_hash hash;
    hashes->digest_begin(hasher, &hash, randomizer, pk);
    absorb_message(hasher->params, &hash, message);
    hashes->digest_end(hasher, &hash, randomizer, pk, digest);
}
