/* The twelve functions of FIPS 180-4 and FIPS 202 behind one interface, for one message. */
#ifndef LSM_HASH_ANY_HASH_H
#define LSM_HASH_ANY_HASH_H

#include "hash/sha256.h"
#include "hash/sha512.h"
#include "hash/sponge.h"

enum {
    MAX_HASH_BYTES = SHA512_DIGEST_BYTES
};

/* Each is the last arc of the function's object identifier. */
enum hash_id {
    NO_HASH,
    SHA2_256,
    SHA2_384,
    SHA2_512,
    SHA2_224,
    SHA2_512_224,
    SHA2_512_256,
    SHA3_224,
    SHA3_256,
    SHA3_384,
    SHA3_512,
    SHAKE_128,
    SHAKE_256
};

struct any_hash {
    enum hash_id id;
    union {
        struct sha256 sha256;
        struct sha512 sha512;
        struct sponge sponge;
    };
};

/* Takes NIST's spelling in any letter case; NO_HASH if unknown. */
enum hash_id lsm_hash_by_name(const char *name);

/* For SHAKE, the size that HashSLH-DSA takes. */
size_t lsm_hash_digest_bytes(enum hash_id id);
size_t lsm_hash_block_bytes(enum hash_id id);

void lsm_hash_begin(struct any_hash *hash, enum hash_id id, const struct kernels *kernels);
void lsm_hash_update(struct any_hash *hash, const uint8_t *in, size_t len);

/* Writes the digest's first out_len bytes; for SHA-2, a multiple of four. */
void lsm_hash_end(struct any_hash *hash, uint8_t *out, size_t out_len);

#endif
