#include "hash/any_hash.h"

#include <string.h>

#include "util/names.h"

static const uint32_t sha224_start[8] = {
    0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939, 0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4,
};
static const uint64_t sha384_start[8] = {
    0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
    0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4,
};
static const uint64_t sha512_224_start[8] = {
    0x8c3d37c819544da2, 0x73e1996689dcd4d6, 0x1dfab7ae32ff9c82, 0x679dd514582f9fcf,
    0x0f6d2b697bd44da8, 0x77e36f7304c48942, 0x3f9d85a86a1d36c8, 0x1112e6ad91d692a1,
};
static const uint64_t sha512_256_start[8] = {
    0x22312194fc2bf72c, 0x9f555fa3c84c64c2, 0x2393b86b6f53b151, 0x963877195940eabd,
    0x96283ee2a88effe3, 0xbe5e1e2553863992, 0x2b0199fc2c85b8aa, 0x0eb72ddc81c52ca2,
};

static const struct function {
    const char *name;
    enum {
        ON_SHA256,
        ON_SHA512,
        ON_KECCAK
    } core;
    uint8_t block_bytes, digest_bytes;
    uint8_t suffix;    /* Keccak only */
    const void *start; /* SHA-2 only */
} functions[] = {
    [SHA2_224] = {"SHA2-224", ON_SHA256, 64, 28, 0, sha224_start},
    [SHA2_256] = {"SHA2-256", ON_SHA256, 64, 32, 0, lsm_sha256_initial_state},
    [SHA2_384] = {"SHA2-384", ON_SHA512, 128, 48, 0, sha384_start},
    [SHA2_512] = {"SHA2-512", ON_SHA512, 128, 64, 0, lsm_sha512_initial_state},
    [SHA2_512_224] = {"SHA2-512/224", ON_SHA512, 128, 28, 0, sha512_224_start},
    [SHA2_512_256] = {"SHA2-512/256", ON_SHA512, 128, 32, 0, sha512_256_start},
    [SHA3_224] = {"SHA3-224", ON_KECCAK, 144, 28, SHA3_SUFFIX, NULL},
    [SHA3_256] = {"SHA3-256", ON_KECCAK, 136, 32, SHA3_SUFFIX, NULL},
    [SHA3_384] = {"SHA3-384", ON_KECCAK, 104, 48, SHA3_SUFFIX, NULL},
    [SHA3_512] = {"SHA3-512", ON_KECCAK, 72, 64, SHA3_SUFFIX, NULL},
    [SHAKE_128] = {"SHAKE-128", ON_KECCAK, 168, 32, SHAKE_SUFFIX, NULL},
    [SHAKE_256] = {"SHAKE-256", ON_KECCAK, 136, 64, SHAKE_SUFFIX, NULL},
};

enum hash_id lsm_hash_by_name(const char *name) {
    for (size_t id = NO_HASH + 1; id < sizeof functions / sizeof *functions; id++)
        if (same_name(name, functions[id].name))
            return (enum hash_id)id;
    return NO_HASH;
}

size_t lsm_hash_digest_bytes(enum hash_id id) {
    return functions[id].digest_bytes;
}

size_t lsm_hash_block_bytes(enum hash_id id) {
    return functions[id].block_bytes;
}

void lsm_hash_begin(struct any_hash *hash, enum hash_id id, const struct kernels *kernels) {
    const struct function *function = &functions[id];
    hash->id = id;
    switch (function->core) {
    case ON_SHA256:
        lsm_sha256_begin(&hash->sha256, kernels);
        memcpy(hash->sha256.state, function->start, sizeof hash->sha256.state);
        break;
    case ON_SHA512:
        lsm_sha512_begin(&hash->sha512, kernels);
        memcpy(hash->sha512.state, function->start, sizeof hash->sha512.state);
        break;
    case ON_KECCAK:
        lsm_sponge_begin(&hash->sponge, kernels, function->block_bytes);
        break;
    }
}

void lsm_hash_update(struct any_hash *hash, const uint8_t *in, size_t len) {
    switch (functions[hash->id].core) {
    case ON_SHA256:
        lsm_sha256_update(&hash->sha256, in, len);
        break;
    case ON_SHA512:
        lsm_sha512_update(&hash->sha512, in, len);
        break;
    case ON_KECCAK:
        lsm_sponge_update(&hash->sponge, in, len);
        break;
    }
}

void lsm_hash_end(struct any_hash *hash, uint8_t *out, size_t out_len) {
    switch (functions[hash->id].core) {
    case ON_SHA256:
        lsm_sha256_end(&hash->sha256, out, out_len);
        break;
    case ON_SHA512:
        lsm_sha512_end(&hash->sha512, out, out_len);
        break;
    case ON_KECCAK:
        lsm_sponge_end(&hash->sponge, functions[hash->id].suffix, out, out_len);
        break;
    }
}
