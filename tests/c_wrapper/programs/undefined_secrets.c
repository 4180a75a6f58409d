/* undefined_secrets NAME CALL...
 *
 * Makes the calls with every secret marked undefined, so that valgrind reports a branch or an
 * address that depends on one. Prints each call's name and code.
 *
 * A value that becomes public is marked defined by one of the wrappers below, so the library runs
 * as it was compiled. Link with --wrap for each. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <lanesmith_hash.h>
#include <lanesmith_stream.h>
#include <valgrind/memcheck.h>

#include "api/message.h"
#include "scheme/scheme.h"
#include "util/compare.h"

static const lanesmith_params *params;
static uint8_t seed[96], pk[64], sk[128], opt_rand[32], msg[300], sig[49856], cache[32 * 1024];
static lanesmith_options options;
static size_t n;
static bool publishing_roots = true;

#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name
WRAPPED(lsm_digest_begin);
WRAPPED(lsm_wots_digits);
WRAPPED(lsm_claim_verdict);
WRAPPED(lsm_same_bytes);

/* R opens the signature. */
void __wrap_lsm_digest_begin(const struct suite *suite, const struct framing *framing,
                             struct any_hash *hash, const uint8_t *randomizer, const uint8_t *key) {
    VALGRIND_MAKE_MEM_DEFINED(randomizer, n);
    __real_lsm_digest_begin(suite, framing, hash, randomizer, key);
}

/* What WOTS+ signs is a root that every verifier works out. */
void __wrap_lsm_wots_digits(uint8_t digits[MAX_WOTS_CHAINS], const uint8_t *root, unsigned len) {
    if (publishing_roots)
        VALGRIND_MAKE_MEM_DEFINED(root, len);
    __real_lsm_wots_digits(digits, root, len);
}

/* A whole signature, which is about to be released. */
int __wrap_lsm_claim_verdict(const struct suite *suite, const struct claim *claim) {
    VALGRIND_MAKE_MEM_DEFINED(claim->pieces, lanesmith_signature_size(params) - n);
    return __real_lsm_claim_verdict(suite, claim);
}

/* The verdict becomes the call's code. */
bool __wrap_lsm_same_bytes(const uint8_t *left, const uint8_t *right, size_t len) {
    bool same = __real_lsm_same_bytes(left, right, len);
    VALGRIND_MAKE_MEM_DEFINED(&same, sizeof same);
    return same;
}

static int keygen(void) {
    VALGRIND_MAKE_MEM_UNDEFINED(seed, 2 * n);
    const int code = lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, seed, 3 * n, &options);
    VALGRIND_MAKE_MEM_DEFINED(sk + 2 * n, 2 * n);
    return code;
}

static int check(void) {
    return lanesmith_check_secret_key(params, sk, 4 * n, &options);
}

static int sign(void) {
    return lanesmith_sign(params, sig, sizeof sig, msg, sizeof msg, sk, 4 * n, &options);
}

static int sign_with_everything(void) {
    lanesmith_options all = options;
    all.threads = 2;
    all.verify_after_sign = 1;
    const int code = lanesmith_prepare_key(params, cache, sizeof cache, 1, sk, 4 * n, &all);
    return code != 0 ? code
                     : lanesmith_sign_prepared(params, sig, sizeof sig, msg, sizeof msg, sk, 4 * n,
                                               cache, lanesmith_cache_size(params, 1), &all);
}

static int discard(void *user, const uint8_t *piece, size_t len) {
    (void)user, (void)piece, (void)len;
    return 0;
}

static int sign_in_pieces(void) {
    lanesmith_sign_stream stream;
    lanesmith_sign_begin(&stream, params, sk, 4 * n, &options);
    lanesmith_sign_message(&stream, msg, sizeof msg);
    lanesmith_sign_rewind(&stream);
    lanesmith_sign_message(&stream, msg, sizeof msg);
    return lanesmith_sign_end(&stream, discard, NULL);
}

static int hash(void) {
    uint8_t secret[4 * 64] = {0}, out[5][32];
    VALGRIND_MAKE_MEM_UNDEFINED(secret, sizeof secret);
    const uint8_t *const in[] = {secret, secret + 1, secret + 2, secret + 3, secret + 4};
    lanesmith_sha256x4_fixed32(out, (void *)secret);
    lanesmith_sha256x4_fixed64(out, (void *)secret);
    return lanesmith_sha256x4(out, in, 150) |
           lanesmith_sha256_many(out, in, (const size_t[]){1, 60, 64, 130, 250}, 5) |
           lanesmith_mgf1x4((uint8_t *[]){out[0], out[1], out[2], out[3]}, 20, in, 70);
}

/* The control: a root steers branches, so valgrind must object unless it is marked public. */
static int sign_with_secret_roots(void) {
    publishing_roots = false;
    return sign();
}

static const struct {
    const char *name;
    int (*run)(void);
} calls[] = {
    {"check", check},           {"sign", sign}, {"prepared", sign_with_everything},
    {"stream", sign_in_pieces}, {"hash", hash}, {"secret-roots", sign_with_secret_roots},
};

int main(int argc, char **argv) {
    if (argc < 2 || !RUNNING_ON_VALGRIND)
        return 2;
    params = lanesmith_params_by_name(argv[1]);
    n = lanesmith_seed_size(params) / 3;
    VALGRIND_MAKE_MEM_UNDEFINED(opt_rand, sizeof opt_rand);
    options = (lanesmith_options){.randomness = opt_rand, .randomness_len = n};
    printf("keygen %d\n", keygen());
    for (int arg = 2; arg < argc; arg++)
        for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
            if (strcmp(argv[arg], calls[i].name) == 0)
                printf("%s %d\n", calls[i].name, calls[i].run());
    return 0;
}
