#include "api/call.h"
#include "api/message.h"
#include "scheme/signature.h"

static int verify(const struct call *call, const uint8_t *sig, const struct message *message,
                  const uint8_t *pk) {
    const unsigned n = call->params->n;
    struct hasher hasher;
    hasher_init(&hasher, call->params, call->kernels, pk + PK_SEED * n);
    const uint8_t *randomizer = sig;
    uint8_t digest[MAX_DIGEST_BYTES];
    lsm_message_digest(&hasher, digest, message, randomizer, pk);

    struct signature_reader reader;
    lsm_reader_begin(&hasher, &reader, digest);
    size_t len;
    for (const uint8_t *piece = sig + n; (len = lsm_reader_wants(&hasher, &reader)) > 0;
         piece += len)
        lsm_reader_take(&hasher, &reader, piece);
    return lsm_reader_verdict(&hasher, &reader, pk + PK_ROOT * n);
}

int lanesmith_verify(const lanesmith_params *params, const uint8_t *sig, size_t sig_len,
                     const uint8_t *msg, size_t msg_len, const uint8_t *pk, size_t pk_len,
                     const lanesmith_options *options) {
    struct call call;
    const int status = lsm_call_begin(&call, params, options);
    if (status != LANESMITH_OK)
        return status;
    if (is_missing(sig, sig_len) || is_missing(msg, msg_len) || is_missing(pk, pk_len))
        return LANESMITH_ERR_NULL_POINTER;
    if (pk_len != lanesmith_public_key_size(params))
        return LANESMITH_ERR_PUBLIC_KEY_LENGTH;
    if (sig_len != lanesmith_signature_size(params))
        return LANESMITH_ERR_SIGNATURE_LENGTH;

    const struct message message = {call.options, msg, msg_len};
    return verify(&call, sig, &message, pk);
}
