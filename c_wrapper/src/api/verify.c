#include "api/call.h"
#include "scheme/signature.h"

static int verify(const struct call *call, const uint8_t *sig, struct piece body,
                  const uint8_t *pk) {
    const lanesmith_params *params = call->suite.params;
    const unsigned n = params->n;
    const uint8_t *randomizer = sig;
    uint8_t digest[MAX_DIGEST_BYTES];
    struct any_hash hash;
    lsm_digest_begin(&call->suite, &call->framing, &hash, randomizer, pk);
    lsm_hash_update(&hash, body.bytes, body.len);
    params->message_hashes->digest_end(&call->suite, &hash, randomizer, pk, digest);

    struct hasher hasher;
    hasher_init(&hasher, &call->suite, pk + PK_SEED * n);
    struct signature_reader reader;
    lsm_reader_begin(params, &reader, digest);
    size_t len;
    for (const uint8_t *piece = sig + n; (len = lsm_reader_wants(params, &reader)) > 0;
         piece += len)
        lsm_reader_take(&hasher, &reader, piece);
    return lsm_reader_verdict(params, &reader, pk + PK_ROOT * n);
}

int lanesmith_verify(const lanesmith_params *params, const uint8_t *sig, size_t sig_len,
                     const uint8_t *msg, size_t msg_len, const uint8_t *pk, size_t pk_len,
                     const lanesmith_options *options) {
    struct call call;
    int status = lsm_call_begin(&call, params, options);
    if (status != LANESMITH_OK)
        return status;
    if (is_missing(sig, sig_len) || is_missing(msg, msg_len) || is_missing(pk, pk_len))
        return LANESMITH_ERR_NULL_POINTER;
    if (pk_len != lanesmith_public_key_size(params))
        return LANESMITH_ERR_PUBLIC_KEY_LENGTH;
    if (sig_len != lanesmith_signature_size(params))
        return LANESMITH_ERR_SIGNATURE_LENGTH;

    struct body_maker maker;
    struct piece body = {msg, msg_len};
    status = lsm_body_of(&maker, &call.framing, call.suite.kernels, &body);
    return status != LANESMITH_OK ? status : verify(&call, sig, body, pk);
}
