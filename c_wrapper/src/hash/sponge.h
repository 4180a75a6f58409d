/* The Keccak sponge of FIPS 202, for one message fed in pieces. */
#ifndef LSM_HASH_SPONGE_H
#define LSM_HASH_SPONGE_H

#include "backend/backend.h"

enum {
    KECCAK_WORDS = 25,
    SHAKE256_RATE = 136,
    /* The suffix that tells the functions apart, and the first bit of the padding. */
    SHA3_SUFFIX = 0x06,
    SHAKE_SUFFIX = 0x1f
};

#define SPONGE_LAST_BIT ((uint64_t)1 << 63)

struct sponge {
    const struct kernels *kernels;
    unsigned rate, held; /* in bytes */
    uint64_t state[KECCAK_WORDS];
};

void lsm_sponge_begin(struct sponge *sponge, const struct kernels *kernels, unsigned rate);
void lsm_sponge_update(struct sponge *sponge, const uint8_t *in, size_t len);

/* out_len is at most the rate. */
void lsm_sponge_end(struct sponge *sponge, uint8_t suffix, uint8_t *out, size_t out_len);

#endif
