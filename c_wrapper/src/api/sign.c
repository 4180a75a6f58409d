#include <string.h>

#include "api/call.h"
#include "scheme/signature.h"
#include "util/wipe.h"

static int write_to_buffer(void *target, const uint8_t *piece, size_t len) {
    uint8_t **cursor = target;
    memcpy(*cursor, piece, len);
    *cursor += len;
    return LANESMITH_OK;
}

/* Every input is read before the first byte of sig is written, so they may overlap. */
LSM_OWN_FRAME static int sign(const struct call *call, uint8_t *sig, struct piece body,
                              const uint8_t *sk) {
    const struct suite *suite = &call->suite;
    const struct message_hashes *hashes = suite->params->message_hashes;
    const unsigned n = suite->params->n;
    uint8_t pk[PK_PARTS * MAX_N], opt_rand[MAX_N], randomizer[MAX_N], digest[MAX_DIGEST_BYTES];
    memcpy(pk, sk + SK_PUBLIC_KEY * n, PK_PARTS * n);
    const int status = lsm_call_opt_rand(call, opt_rand, pk);
    if (status != LANESMITH_OK)
        return status;

    struct any_hash hash;
    lsm_randomizer_begin(suite, &call->framing, &hash, sk + SK_PRF * n, opt_rand);
    lsm_hash_update(&hash, body.bytes, body.len);
    hashes->randomizer_end(suite, &hash, sk + SK_PRF * n, randomizer);
    lsm_digest_begin(suite, &call->framing, &hash, randomizer, pk);
    lsm_hash_update(&hash, body.bytes, body.len);
    hashes->digest_end(suite, &hash, randomizer, pk, digest);

    struct signer signer;
    signer_init(&signer, suite, sk, (struct sink){write_to_buffer, &sig});
    return lsm_signature_write(&signer, randomizer, digest, pk + PK_ROOT * n);
}

int lanesmith_sign(const lanesmith_params *params, uint8_t *sig, size_t sig_len, const uint8_t *msg,
                   size_t msg_len, const uint8_t *sk, size_t sk_len,
                   const lanesmith_options *options) {
    struct call call;
    int status = lsm_call_begin(&call, params, options);
    if (status != LANESMITH_OK)
        return status;
    if (is_missing(sig, sig_len) || is_missing(msg, msg_len) || is_missing(sk, sk_len))
        return LANESMITH_ERR_NULL_POINTER;
    if (sk_len != lanesmith_secret_key_size(params))
        return LANESMITH_ERR_SECRET_KEY_LENGTH;
    if (sig_len < lanesmith_signature_size(params))
        return LANESMITH_ERR_SIGNATURE_LENGTH;

    struct body_maker maker;
    struct piece body = {msg, msg_len};
    status = lsm_body_of(&maker, &call.framing, call.suite.kernels, &body);
    if (status != LANESMITH_OK)
        return status;

    status = sign(&call, sig, body, sk);
    lsm_wipe_scratch();
    if (status != LANESMITH_OK)
        lsm_wipe(sig, lanesmith_signature_size(params));
    return status;
}
