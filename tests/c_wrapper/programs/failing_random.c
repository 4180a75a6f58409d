/* Calls the library with a random source that writes something and then fails.
 * Link with --wrap=getentropy. */
#include <stdio.h>
#include <string.h>

#include <lanesmith_stream.h>

int __wrap_getentropy(void *out, size_t len) {
    memset(out, 0x5a, len / 2);
    return -1;
}

static uint8_t keys[32 + 64], sig[17088];

static void report(const char *call, int code, const uint8_t *output, size_t len) {
    uint8_t bits = 0;
    for (size_t i = 0; i < len; i++)
        bits |= output[i];
    printf("%s: code %d, %s\n", call, code, bits == 0 ? "cleared" : "filled");
}

int main(void) {
    const lanesmith_params *params = lanesmith_params_by_name("SLH-DSA-SHA2-128f");
    const lanesmith_options deterministic = {.deterministic = 1};
    const uint8_t seed[48] = {1};
    uint8_t *pk = keys, *sk = keys + 32;
    memset(keys, 0xa5, sizeof keys);
    memset(sig, 0xa5, sizeof sig);

    int code = lanesmith_keygen(params, pk, 32, sk, 64, NULL, 0, NULL);
    report("random keygen", code, keys, sizeof keys);
    code = lanesmith_keygen(params, pk, 32, sk, 64, seed, sizeof seed, NULL);
    report("seeded keygen", code, keys, sizeof keys);
    code = lanesmith_sign(params, sig, sizeof sig, NULL, 0, sk, 64, NULL);
    report("random sign", code, sig, sizeof sig);
    code = lanesmith_sign(params, sig, sizeof sig, NULL, 0, sk, 64, &deterministic);
    report("deterministic sign", code, sig, sizeof sig);

    lanesmith_sign_stream stream;
    code = lanesmith_sign_begin(&stream, params, sk, 64, NULL);
    /* The first word keeps the error. */
    report("random stream", code, (const uint8_t *)&stream + 8, sizeof stream - 8);
    return 0;
}
