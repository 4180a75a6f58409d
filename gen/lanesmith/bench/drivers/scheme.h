/* One implementation of SPHINCS+, as main.c drives it. Each function returns 0 for success.
 * They are in a file of their own, so that none is inlined and each can be counted by name. */
#ifndef BENCH_SCHEME_H
#define BENCH_SCHEME_H

#include <stddef.h>
#include <stdint.h>

enum {
    MESSAGE_BYTES = 32,
    MAX_SEED_BYTES = 96,
    MAX_KEY_BYTES = 128,
    MAX_SIGNATURE_BYTES = 49856
};

/* Sets *signature_size. What this does is not counted. */
int bench_prepare(const char *instance, unsigned threads, size_t *signature_size);
int bench_keygen(const uint8_t seed[MAX_SEED_BYTES]);
/* Deterministic, with the key that was made last. */
int bench_sign(uint8_t *signature, const uint8_t message[MESSAGE_BYTES]);
int bench_verify(const uint8_t *signature, const uint8_t message[MESSAGE_BYTES]);

#endif
