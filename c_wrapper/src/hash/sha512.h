/* SHA-512 of one message, fed in pieces. */
#ifndef LSM_HASH_SHA512_H
#define LSM_HASH_SHA512_H

#include "backend/backend.h"

enum {
    SHA512_BLOCK_BYTES = 128,
    SHA512_DIGEST_BYTES = 64
};

struct sha512 {
    const struct kernels *kernels;
    uint64_t length;
    uint64_t state[8];
    uint8_t pending[SHA512_BLOCK_BYTES];
};

extern const uint64_t lsm_sha512_initial_state[8];

void lsm_sha512_begin(struct sha512 *hash, const struct kernels *kernels);
void lsm_sha512_update(struct sha512 *hash, const uint8_t *in, size_t len);

/* Writes the digest's first out_len bytes, a multiple of four. */
void lsm_sha512_end(struct sha512 *hash, uint8_t *out, size_t out_len);

#endif
