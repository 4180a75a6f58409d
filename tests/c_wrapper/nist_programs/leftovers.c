/* leftovers keypair|signature wipe|keep RANDOM_HEX
 *
 * Runs one call on a painted stack, and prints that stack. "keep" turns the wipes of single buffers
 * off. Link with --wrap=lsm_wipe. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif

#include <stdbool.h>

#include "../programs/hex.h"
#include "../programs/painted_stack.h"
#include "api.h"

static uint8_t drawn[CRYPTO_SEEDBYTES], sig[CRYPTO_BYTES];
static uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];
static bool wiping;
static int code;

void __real_lsm_wipe(void *secret, size_t len);

void __wrap_lsm_wipe(void *secret, size_t len) {
    if (wiping)
        __real_lsm_wipe(secret, len);
}

void randombytes(unsigned char *out, unsigned long long len) {
    memcpy(out, drawn, len);
}

static void keypair(void) {
    code = crypto_sign_keypair(pk, sk);
}

static void signature(void) {
    size_t len;
    code = crypto_sign_signature(sig, &len, NULL, 0, sk);
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    keypair();
    wiping = strcmp(argv[2], "wipe") == 0;
    read_hex(drawn, sizeof drawn, argv[3]);
    run_on_painted_stack(strcmp(argv[1], "keypair") == 0 ? keypair : signature);
    print_hex(stack, sizeof stack);
    return code == 0 ? 0 : 1;
}
