/* placed_calls NAME SEED_HEX SK_HEX CONTEXT_HEX MESSAGE_HEX SIGNATURE_HEX CALLS PLACEMENT...
 *
 * Makes the calls, a list with commas, with every buffer at each placement. They must give the key
 * and the deterministic signature of the command line. Prints a line for each call made. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif

#include <lanesmith_stream.h>

#include "hex.h"
#include "placed.h"

static struct {
    uint8_t seed[96], sk[128], context[255], msg[1024], sig[49856];
} given;
static size_t n, context_len, msg_len, sig_len;
static const lanesmith_params *params;

/* Placed anew for each call. */
static const uint8_t *pk, *sk, *msg, *sig;
static lanesmith_options options;

static void place_inputs(void) {
    pk = place(given.sk + 2 * n, 2 * n);
    sk = place(given.sk, 4 * n);
    msg = place(given.msg, msg_len);
    sig = place(given.sig, sig_len);
    /* With PK.seed as its randomness, signing is deterministic. */
    options = (lanesmith_options){.context = place(given.context, context_len),
                                  .context_len = context_len,
                                  .randomness = place(pk, n),
                                  .randomness_len = n};
}

static void keygen(void) {
    uint8_t *new_pk = place(NULL, 2 * n), *new_sk = place(NULL, 4 * n);
    const uint8_t *seed = place(given.seed, 3 * n);
    REQUIRE(lanesmith_keygen(params, new_pk, 2 * n, new_sk, 4 * n, seed, 3 * n, NULL) == 0);
    REQUIRE(memcmp(new_pk, pk, 2 * n) == 0 && memcmp(new_sk, sk, 4 * n) == 0);
    options.threads = 2;
    REQUIRE(lanesmith_check_secret_key(params, sk, 4 * n, &options) == 0);
}

static void sign(void) {
    uint8_t *out = place(NULL, sig_len);
    options.verify_after_sign = 1;
    REQUIRE(lanesmith_sign(params, out, sig_len, msg, msg_len, sk, 4 * n, &options) == 0);
    REQUIRE(memcmp(out, sig, sig_len) == 0);
}

static void sign_prepared(void) {
    const unsigned layers = lanesmith_cache_size(params, 2) < 100000 ? 2 : 1; /* 1 in the s sets */
    const size_t cache_len = lanesmith_cache_size(params, layers);
    uint8_t *cache = place(NULL, cache_len), *out = place(NULL, sig_len);
    options.threads = 3;
    REQUIRE(lanesmith_prepare_key(params, cache, cache_len, layers, sk, 4 * n, &options) == 0);
    REQUIRE(lanesmith_sign_prepared(params, out, sig_len, msg, msg_len, sk, 4 * n, cache, cache_len,
                                    &options) == 0);
    REQUIRE(memcmp(out, sig, sig_len) == 0);
}

static int compare_piece(void *compared, const uint8_t *piece, size_t len) {
    size_t *done = compared;
    REQUIRE(len <= sig_len - *done && memcmp(piece, sig + *done, len) == 0);
    *done += len;
    return 0;
}

static void sign_in_pieces(void) {
    lanesmith_sign_stream stream;
    size_t done = 0;
    lanesmith_sign_begin(&stream, params, sk, 4 * n, &options);
    lanesmith_sign_message(&stream, msg, msg_len);
    lanesmith_sign_rewind(&stream);
    lanesmith_sign_message(&stream, NULL, 0);
    lanesmith_sign_message(&stream, place(msg, 1), 1);
    lanesmith_sign_message(&stream, place(msg + 1, msg_len - 1), msg_len - 1);
    REQUIRE(lanesmith_sign_end(&stream, compare_piece, &done) == 0 && done == sig_len);
}

static void verify(void) {
    REQUIRE(lanesmith_verify(params, sig, sig_len, msg, msg_len, pk, 2 * n, &options) == 0);
}

static void verify_in_pieces(void) {
    lanesmith_verify_stream stream;
    lanesmith_verify_begin(&stream, params, pk, 2 * n, &options);
    lanesmith_verify_signature(&stream, place(sig, n), n);
    lanesmith_verify_message(&stream, msg, msg_len);
    for (size_t done = n, len = 1; done < sig_len; done += len, len *= 3) {
        len = len < sig_len - done ? len : sig_len - done;
        lanesmith_verify_signature(&stream, place(sig + done, len), len);
    }
    REQUIRE(lanesmith_verify_end(&stream) == 0);
}

static void batch(void) {
    const lanesmith_batch_item item = {sig, sig_len, msg, msg_len, pk, 2 * n, NULL};
    const lanesmith_batch_item items[] = {item, item, item, item};
    int verdicts[4];
    REQUIRE(lanesmith_verify_batch(params, verdicts, items, 4, &options) == 0);
}

/* The signature is a pure one, so each hash reads the message and then the verdict is no. */
static void prehashes(void) {
    static const char *const names[] = {"SHA2-224", "SHA2-512/224", "SHA3-512", "SHAKE-128"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        options.prehash = names[i];
        REQUIRE(lanesmith_verify(params, sig, sig_len, msg, msg_len, pk, 2 * n, &options) ==
                LANESMITH_ERR_BAD_SIGNATURE);
    }
}

/* The last three misuse the library, to show that the checks would see a fault inside it. */
static void overrun(void) {
    lanesmith_verify(params, sig + 1, sig_len, msg, msg_len, pk, 2 * n, &options);
}

static void underrun(void) {
    lanesmith_verify(params, sig - 1, sig_len, msg, msg_len, pk, 2 * n, &options);
}

static void misaligned_options(void) {
    const void *moved = place((const uint8_t *)&options, sizeof options);
    lanesmith_verify(params, sig, sig_len, msg, msg_len, pk, 2 * n, moved);
}

static const struct {
    const char *name;
    void (*run)(void);
} calls[] = {
    {"keygen", keygen},
    {"sign", sign},
    {"prepared", sign_prepared},
    {"sign-stream", sign_in_pieces},
    {"verify", verify},
    {"verify-stream", verify_in_pieces},
    {"batch", batch},
    {"prehashes", prehashes},
    {"overrun", overrun},
    {"underrun", underrun},
    {"misaligned", misaligned_options},
};

static void make_call(const char *name) {
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (strcmp(name, calls[i].name) == 0) {
            place_inputs();
            calls[i].run();
            release_all();
            printf("%s %s\n", name, placement);
        }
    }
}

int main(int argc, char **argv) {
    if (argc < 9)
        return 2;
    params = lanesmith_params_by_name(argv[1]);
    n = read_hex(given.seed, sizeof given.seed, argv[2]) / 3;
    read_hex(given.sk, sizeof given.sk, argv[3]);
    context_len = read_hex(given.context, sizeof given.context, argv[4]);
    msg_len = read_hex(given.msg, sizeof given.msg, argv[5]);
    sig_len = read_hex(given.sig, sizeof given.sig, argv[6]);
    for (const char *name = strtok(argv[7], ","); name != NULL; name = strtok(NULL, ",")) {
        for (int i = 8; i < argc; i++) {
            placement = argv[i];
            make_call(name);
        }
    }
    return 0;
}
