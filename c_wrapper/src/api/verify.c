#include "api/verify.h"

#include "api/call.h"

int lsm_claim_from_item(struct claim *claim, struct suite *suite, const lanesmith_params *params,
                        const lanesmith_batch_item *item) {
    struct call call;
    int status = lsm_call_begin(&call, params, item->options);
    if (status != LANESMITH_OK)
        return status;
    if (is_missing(item->sig, item->sig_len) || is_missing(item->msg, item->msg_len) ||
        is_missing(item->pk, item->pk_len))
        return LANESMITH_ERR_NULL_POINTER;
    if (item->pk_len != lanesmith_public_key_size(params))
        return LANESMITH_ERR_PUBLIC_KEY_LENGTH;
    if (item->sig_len != lanesmith_signature_size(params))
        return LANESMITH_ERR_SIGNATURE_LENGTH;

    struct body_maker maker;
    struct piece body = {item->msg, item->msg_len};
    status = lsm_body_of(&maker, &call.framing, call.suite.kernels, &body);
    if (status != LANESMITH_OK)
        return status;

    const uint8_t *randomizer = item->sig;
    struct any_hash hash;
    lsm_digest_begin(&call.suite, &call.framing, &hash, randomizer, item->pk);
    lsm_hash_update(&hash, body.bytes, body.len);
    params->message_hashes->digest_end(&call.suite, &hash, randomizer, item->pk, claim->digest);
    claim->pieces = item->sig + params->n;
    claim->pk = item->pk;
    *suite = call.suite;
    return LANESMITH_OK;
}

int lanesmith_verify(const lanesmith_params *params, const uint8_t *sig, size_t sig_len,
                     const uint8_t *msg, size_t msg_len, const uint8_t *pk, size_t pk_len,
                     const lanesmith_options *options) {
    const lanesmith_batch_item item = {sig, sig_len, msg, msg_len, pk, pk_len, options};
    struct claim claim;
    struct suite suite;
    const int status = lsm_claim_from_item(&claim, &suite, params, &item);
    return status != LANESMITH_OK ? status : lsm_claim_verdict(&suite, &claim);
}
