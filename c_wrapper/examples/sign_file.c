/* sign_file FILE: makes a key, signs the file, verifies the signature, and shows that a changed
 * message is rejected. Exits 0 on success, 1 if a step fails, and 2 for wrong usage or a file that
 * cannot be read. */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lanesmith.h>

#define PARAMS_NAME "SLH-DSA-SHA2-128f"
enum {
    PK_BYTES = 32,
    SK_BYTES = 64,
    SIG_BYTES = 17088
};
enum {
    EXIT_FAILED_CHECK = 1,
    EXIT_USAGE = 2
};

/* Reads to the end, so that pipes work too. The result has at least one spare byte. */
static uint8_t *read_all(FILE *file, size_t *len) {
    uint8_t *bytes = NULL;
    *len = 0;
    for (size_t capacity = 1 << 16; capacity > *len; capacity *= 2) {
        uint8_t *grown = realloc(bytes, capacity);
        if (grown == NULL)
            break;
        bytes = grown;
        *len += fread(bytes + *len, 1, capacity - *len, file);
        if (ferror(file))
            break;
        if (*len < capacity)
            return bytes;
    }
    free(bytes);
    return NULL;
}

static uint8_t *read_file(const char *path, size_t *len) {
    FILE *file = fopen(path, "rb");
    uint8_t *bytes = file != NULL ? read_all(file, len) : NULL;
    if (bytes == NULL)
        fprintf(stderr, "sign_file: cannot read %s: %s\n", path, strerror(errno));
    if (file != NULL)
        fclose(file);
    return bytes;
}

static bool gave(const char *step, int status, int expected) {
    if (status != expected)
        fprintf(stderr, "sign_file: %s: expected \"%s\", got \"%s\"\n", step,
                lanesmith_strerror(expected), lanesmith_strerror(status));
    return status == expected;
}

static bool sign_with_new_key(const lanesmith_params *params, uint8_t pk[PK_BYTES],
                              uint8_t sig[SIG_BYTES], const uint8_t *msg, size_t len) {
    uint8_t sk[SK_BYTES];
    const bool done =
        gave("keygen", lanesmith_keygen(params, pk, PK_BYTES, sk, sizeof sk, NULL, 0, NULL), 0) &&
        gave("sign", lanesmith_sign(params, sig, SIG_BYTES, msg, len, sk, sizeof sk, NULL), 0);
    /* volatile, or the compiler would drop stores that nothing reads. */
    for (volatile uint8_t *byte = sk; byte < sk + sizeof sk; byte++)
        *byte = 0;
    return done;
}

static bool demonstrate(uint8_t *msg, size_t len) {
    const lanesmith_params *params = lanesmith_params_by_name(PARAMS_NAME);
    uint8_t pk[PK_BYTES], sig[SIG_BYTES];
    if (!sign_with_new_key(params, pk, sig, msg, len))
        return false;
    printf("public key       %zu bytes\n", lanesmith_public_key_size(params));
    printf("secret key       %zu bytes\n", lanesmith_secret_key_size(params));
    printf("signature        %zu bytes\n", lanesmith_signature_size(params));

    int status = lanesmith_verify(params, sig, sizeof sig, msg, len, pk, sizeof pk, NULL);
    if (!gave("verify", status, LANESMITH_OK))
        return false;
    puts("original message verified");

    if (len > 0)
        msg[len / 2] ^= 1;
    else
        msg[len++] = 0;
    status = lanesmith_verify(params, sig, sizeof sig, msg, len, pk, sizeof pk, NULL);
    if (!gave("verify a changed message", status, LANESMITH_ERR_BAD_SIGNATURE))
        return false;
    puts("changed message  rejected");
    return true;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: sign_file FILE\n", stderr);
        return EXIT_USAGE;
    }
    const char *backend;
    const int status = lanesmith_backend(&backend);
    if (status != LANESMITH_OK) {
        fprintf(stderr, "sign_file: %s\n", lanesmith_strerror(status));
        return EXIT_USAGE;
    }
    size_t len;
    uint8_t *msg = read_file(argv[1], &len);
    if (msg == NULL)
        return EXIT_USAGE;

    printf("parameter set    %s\n", PARAMS_NAME);
    printf("back end         %s\n", backend);
    printf("message          %s, %zu bytes\n", argv[1], len);
    const bool passed = demonstrate(msg, len);
    free(msg);
    return passed ? EXIT_SUCCESS : EXIT_FAILED_CHECK;
}
