/* Makes every call of the library that reaches a kernel. */
#ifndef EVERY_CALL_H
#define EVERY_CALL_H

#include <string.h>

#include <lanesmith_hash.h>
#include <lanesmith_ntt.h>
#include <lanesmith_stream.h>

static uint8_t pk[64], sk[128], sig[49856], cache[4096];
static _Alignas(16) uint8_t in[800], out[1600];

static int discard(void *user, const uint8_t *piece, size_t len) {
    (void)user, (void)piece, (void)len;
    return 0;
}

static int make_key(const lanesmith_params *params) {
    return lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, NULL, 0, NULL);
}

/* Verifying zeros runs a set's hashes as well as a signature would, and needs no signing. */
static int reject_zeros(const lanesmith_params *params) {
    const lanesmith_batch_item item = {sig, lanesmith_signature_size(params),  in,  9,
                                       pk,  lanesmith_public_key_size(params), NULL};
    const lanesmith_batch_item items[] = {item, item, item, item};
    int verdicts[4];
    return lanesmith_verify_batch(params, verdicts, items, 4, NULL) != LANESMITH_ERR_BAD_SIGNATURE;
}

static int sign_in_every_way(const lanesmith_params *params) {
    const size_t sig_len = lanesmith_signature_size(params);
    const size_t cache_len = lanesmith_cache_size(params, 1);
    const lanesmith_options options = {.threads = 2, .prehash = "SHA3-256"};
    lanesmith_sign_stream signing;
    lanesmith_verify_stream verifying;
    return make_key(params) || lanesmith_check_secret_key(params, sk, 64, NULL) ||
           lanesmith_sign(params, sig, sig_len, in, 9, sk, 64, &options) ||
           lanesmith_verify(params, sig, sig_len, in, 9, pk, 32, &options) ||
           lanesmith_prepare_key(params, cache, sizeof cache, 1, sk, 64, NULL) ||
           lanesmith_sign_prepared(params, sig, sig_len, in, 9, sk, 64, cache, cache_len, NULL) ||
           lanesmith_verify_begin(&verifying, params, pk, 32, NULL) ||
           lanesmith_verify_signature(&verifying, sig, 16) ||
           lanesmith_verify_message(&verifying, in, 9) ||
           lanesmith_verify_signature(&verifying, sig + 16, sig_len - 16) ||
           lanesmith_verify_end(&verifying) ||
           lanesmith_sign_begin(&signing, params, sk, 64, NULL) ||
           lanesmith_sign_message(&signing, in, 9) || lanesmith_sign_rewind(&signing) ||
           lanesmith_sign_message(&signing, in, 9) || lanesmith_sign_end(&signing, discard, NULL);
}

static int hash_in_every_way(void) {
    const uint8_t *const four[] = {in, in, in, in};
    uint8_t *const masks[] = {out, out, out, out};
    const size_t lengths[] = {300, 1, 70, 9};
    void *to = out, *from = in;
    lanesmith_sha256x4_words(to, from);
    lanesmith_sha256x4_blocks(to, four, 1);
    lanesmith_sha256x4_fixed32(to, from);
    lanesmith_sha256x4_fixed64(to, from);
    lanesmith_sha256x4_fixed32_interleaved(to, from);
    lanesmith_sha256x4_fixed64_interleaved(to, from);
    lanesmith_sha256x4_interleave32(to, from);
    lanesmith_sha256x4_interleave64(to, from);
    lanesmith_sha256x4_deinterleave32(to, from);
    lanesmith_keccakf1600(to);
    lanesmith_keccakf1600x2(to);
    lanesmith_keccakf1600x4(to);
    lanesmith_keccakf1600x8(to);
    lanesmith_sha256x4_state state;
    return lanesmith_sha256x4(to, four, 99) || lanesmith_sha256_many(to, four, lengths, 4) ||
           lanesmith_mgf1x4(masks, 40, four, 9) || lanesmith_sha256x4_inc_init(&state) ||
           lanesmith_sha256x4_inc_update(&state, four, 99) ||
           lanesmith_sha256x4_inc_finalize(to, &state, four, 1) || lanesmith_sha3_224(to, in, 9) ||
           lanesmith_sha3_256(to, in, 9) || lanesmith_sha3_384(to, in, 9) ||
           lanesmith_sha3_512(to, in, 9) || lanesmith_shake128(to, 9, in, 9) ||
           lanesmith_shake256(to, 9, in, 9) || lanesmith_sha3_224_many(to, four, lengths, 4) ||
           lanesmith_sha3_256_many(to, four, lengths, 4) ||
           lanesmith_sha3_384_many(to, four, lengths, 4) ||
           lanesmith_sha3_512_many(to, four, lengths, 4) ||
           lanesmith_shake128_many(to, 9, four, lengths, 4) ||
           lanesmith_shake256_many(to, 9, four, lengths, 4);
}

static void multiply_polynomials(void) {
    int32_t a[256] = {1};
    lanesmith_haetae_ntt(a);
    lanesmith_haetae_pointwise_montgomery(a, a, a);
    lanesmith_haetae_invntt_tomont(a);
    lanesmith_mldsa_ntt(a);
    lanesmith_mldsa_pointwise_montgomery(a, a, a);
    lanesmith_mldsa_invntt_tomont(a);
}

static int call_everything(void) {
    multiply_polynomials();
    const lanesmith_params *params;
    for (size_t i = 0; (params = lanesmith_params_by_index(i)) != NULL; i++)
        if (strchr(lanesmith_params_name(params), 'f') == NULL && reject_zeros(params))
            return 1;
    return make_key(lanesmith_params_by_name("SLH-DSA-SHAKE-128f")) ||
           sign_in_every_way(lanesmith_params_by_name("SLH-DSA-SHA2-128f")) || hash_in_every_way();
}

#endif
