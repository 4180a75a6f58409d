#include "api/message.h"

static int check_framing(const lanesmith_params *params, const lanesmith_options *options) {
    if (options->context_len > 0 && (params->standard != FIPS_205 || options->internal))
        return LANESMITH_ERR_CONTEXT_UNSUPPORTED;
    if (options->context_len > MAX_CONTEXT_BYTES)
        return LANESMITH_ERR_CONTEXT_LENGTH;
    if (options->prehash == NULL)
        return options->prehashed ? LANESMITH_ERR_CONFLICTING_OPTIONS : LANESMITH_OK;
    if (params->standard != FIPS_205)
        return LANESMITH_ERR_PREHASH_UNSUPPORTED;
    if (options->internal)
        return LANESMITH_ERR_CONFLICTING_OPTIONS;
    return lsm_hash_by_name(options->prehash) == NO_HASH ? LANESMITH_ERR_UNKNOWN_PREHASH
                                                         : LANESMITH_OK;
}

static void append(struct framing *framing, const uint8_t *bytes, size_t len) {
    if (len > 0)
        memcpy(framing->prefix + framing->prefix_len, bytes, len);
    framing->prefix_len += len;
}

int lsm_framing_init(struct framing *framing, const lanesmith_params *params,
                     const lanesmith_options *options) {
    const int status = check_framing(params, options);
    if (status != LANESMITH_OK)
        return status;
    framing->prehash = options->prehash != NULL ? lsm_hash_by_name(options->prehash) : NO_HASH;
    framing->prehashed = options->prehashed != 0;
    framing->prefix_len = 0;
    if (params->standard != FIPS_205 || options->internal)
        return LANESMITH_OK;

    const uint8_t opening[] = {framing->prehash != NO_HASH, (uint8_t)options->context_len};
    append(framing, opening, sizeof opening);
    append(framing, options->context, options->context_len);
    if (framing->prehash != NO_HASH) {
        /* 2.16.840.1.101.3.4.2 and the function's own arc, in DER. */
        const uint8_t oid[HASH_OID_BYTES] = {
            0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, (uint8_t)framing->prehash};
        append(framing, oid, sizeof oid);
    }
    return LANESMITH_OK;
}

void lsm_randomizer_begin(const struct suite *suite, const struct framing *framing,
                          struct any_hash *hash, const uint8_t *sk_prf, const uint8_t *opt_rand) {
    suite->params->message_hashes->randomizer_begin(suite, hash, sk_prf, opt_rand);
    lsm_hash_update(hash, framing->prefix, framing->prefix_len);
}

void lsm_digest_begin(const struct suite *suite, const struct framing *framing,
                      struct any_hash *hash, const uint8_t *randomizer, const uint8_t *pk) {
    suite->params->message_hashes->digest_begin(suite, hash, randomizer, pk);
    lsm_hash_update(hash, framing->prefix, framing->prefix_len);
}

void lsm_body_begin(struct body_maker *maker, const struct framing *framing,
                    const struct kernels *kernels) {
    maker->digest_len = 0;
    if (framing->prehash != NO_HASH)
        lsm_hash_begin(&maker->prehash, framing->prehash, kernels);
}

int lsm_body_add(struct body_maker *maker, const struct framing *framing, struct piece *piece) {
    if (framing->prehash == NO_HASH || piece->len == 0)
        return LANESMITH_OK;
    if (framing->prehashed) {
        if (piece->len > lsm_hash_digest_bytes(framing->prehash) - maker->digest_len)
            return LANESMITH_ERR_DIGEST_LENGTH;
        memcpy(maker->digest + maker->digest_len, piece->bytes, piece->len);
        maker->digest_len += piece->len;
    } else {
        lsm_hash_update(&maker->prehash, piece->bytes, piece->len);
    }
    piece->len = 0;
    return LANESMITH_OK;
}

int lsm_body_end(struct body_maker *maker, const struct framing *framing, struct piece *rest) {
    *rest = (struct piece){maker->digest, 0};
    if (framing->prehash == NO_HASH)
        return LANESMITH_OK;
    rest->len = lsm_hash_digest_bytes(framing->prehash);
    if (framing->prehashed)
        return maker->digest_len == rest->len ? LANESMITH_OK : LANESMITH_ERR_DIGEST_LENGTH;
    lsm_hash_end(&maker->prehash, maker->digest, rest->len);
    return LANESMITH_OK;
}

int lsm_body_of(struct body_maker *maker, const struct framing *framing,
                const struct kernels *kernels, struct piece *message) {
    if (framing->prehash == NO_HASH)
        return LANESMITH_OK;
    lsm_body_begin(maker, framing, kernels);
    const int status = lsm_body_add(maker, framing, message);
    return status != LANESMITH_OK ? status : lsm_body_end(maker, framing, message);
}
