/* streamed NAME SK_HEX RANDOMNESS_HEX CONTEXT_HEX MESSAGE_HEX
 *
 * Signs and verifies in pieces, with each stream on the painted stack. Prints the signature, then
 * the bytes used by signing without its wipe, by the wipe, and by verifying.
 * Link with --wrap=lsm_wipe_scratch. */
#include <stdbool.h>

#include <lanesmith_stream.h>

#include "hex.h"
#include "painted_stack.h"

enum {
    PIECE = 1000
};

static uint8_t sk[128], randomness[32], context[255], msg[16384], sig[49856];
static size_t sk_len, msg_len, sig_len;
static const lanesmith_params *params;
static lanesmith_options options = {.context = context, .randomness = randomness};
static bool wiping;
static int code;

void __real_lsm_wipe_scratch(void);

void __wrap_lsm_wipe_scratch(void) {
    if (wiping)
        __real_lsm_wipe_scratch();
}

/* The run that measures the wipe stops at once: the wipe's depth is the same, and signing is slow.
 */
static int collect(void *user, const uint8_t *piece, size_t len) {
    (void)user;
    if (wiping || len > sizeof sig - sig_len)
        return 1;
    memcpy(sig + sig_len, piece, len);
    sig_len += len;
    return 0;
}

static void sign(void) {
    lanesmith_sign_stream stream;
    lanesmith_sign_begin(&stream, params, sk, sk_len, &options);
    lanesmith_sign_message(&stream, msg, msg_len);
    lanesmith_sign_rewind(&stream);
    lanesmith_sign_message(&stream, msg, msg_len / 2);
    lanesmith_sign_message(&stream, msg + msg_len / 2, msg_len - msg_len / 2);
    code = lanesmith_sign_end(&stream, collect, NULL);
}

static void verify(void) {
    const size_t n = sk_len / 4;
    lanesmith_verify_stream stream;
    lanesmith_verify_begin(&stream, params, sk + 2 * n, 2 * n, &options);
    lanesmith_verify_signature(&stream, sig, n);
    lanesmith_verify_message(&stream, msg, msg_len);
    for (size_t at = n; at < sig_len; at += PIECE)
        lanesmith_verify_signature(&stream, sig + at, sig_len - at < PIECE ? sig_len - at : PIECE);
    code = lanesmith_verify_end(&stream);
}

static void measure(void (*operation)(void), int expected, size_t *depth) {
    *depth = run_on_painted_stack(operation);
    if (code != expected) {
        fprintf(stderr, "%s\n", lanesmith_strerror(code));
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 6)
        return 2;
    params = lanesmith_params_by_name(argv[1]);
    sk_len = read_hex(sk, sizeof sk, argv[2]);
    options.randomness_len = read_hex(randomness, sizeof randomness, argv[3]);
    options.context_len = read_hex(context, sizeof context, argv[4]);
    msg_len = read_hex(msg, sizeof msg, argv[5]);

    size_t signing, verifying, wipe;
    measure(sign, LANESMITH_OK, &signing);
    measure(verify, LANESMITH_OK, &verifying);
    wiping = true;
    measure(sign, LANESMITH_ERR_WRITE_FAILED, &wipe);
    print_hex(sig, sig_len);
    printf("%zu\n%zu\n%zu\n", signing, wipe, verifying);
    return 0;
}
