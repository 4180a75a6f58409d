/* All that the scheme knows of hashing: the six functions of FIPS 205 section 4.1, as two tables.
 * Another hash, the robust construction or a fused kernel goes behind these tables. */
#ifndef LSM_FAMILY_FAMILY_H
#define LSM_FAMILY_FAMILY_H

#include "family/address.h"
#include "family/node.h"
#include "hash/sha256.h"

/* What every hash under one public key shares. */
struct hasher {
    const lanesmith_params *params;
    const struct kernels *kernels;
    /* The state after PK.seed's block, for one lane and for four. */
    struct sha256 seeded;
    struct node4 seeded4;
};

/* Four T_l hashes under way. */
struct fold4 {
    struct node4 state;
    word4 block[16];
    word4 carry;    /* the half word that waits for its other half */
    unsigned words; /* written so far, over all blocks */
};

/* An output may be the same object as an input. */
struct tweakable_hashes {
    void (*absorb_seed)(struct hasher *hasher, const uint8_t *pk_seed);

    /* PRF. */
    void (*prf4)(const struct hasher *hasher, struct node4 *out, const struct address4 *address,
                 const struct node4 *sk_seed);
    /* F, steps times over (0 to 15), each lane counting up from its own address->step. One step
     * is a FORS leaf. */
    void (*chain4)(const struct hasher *hasher, struct node4 *value, const struct address4 *address,
                   unsigned steps);
    /* H. */
    void (*pair4)(const struct hasher *hasher, struct node4 *out, const struct address4 *address,
                  const struct node4 *left, const struct node4 *right);
    /* T_l, one value at a time, so that four WOTS+ public keys are never held whole. */
    void (*fold4_begin)(const struct hasher *hasher, struct fold4 *fold,
                        const struct address4 *address);
    void (*fold4_add)(const struct hasher *hasher, struct fold4 *fold, const struct node4 *value);
    void (*fold4_end)(const struct hasher *hasher, struct fold4 *fold, struct node4 *out);

    /* H or T_l of count values in a row, at lane 0's address, for a hash with no neighbours. */
    void (*hash1)(const struct hasher *hasher, uint8_t *out, const struct address4 *address,
                  const uint8_t *values, unsigned count);
};

/* PRF_msg or H_msg under way. */
struct message_hash {
    struct sha256 sha256;
};

/* Each function is begin, any number of updates, then end with the same key and randomizer. */
struct message_hashes {
    void (*update)(struct message_hash *hash, const uint8_t *in, size_t len);

    /* PRF_msg, which gives the n-byte randomizer R. */
    void (*randomizer_begin)(const struct hasher *hasher, struct message_hash *hash,
                             const uint8_t *sk_prf, const uint8_t *opt_rand);
    void (*randomizer_end)(const struct hasher *hasher, struct message_hash *hash,
                           const uint8_t *sk_prf, uint8_t *randomizer);
    /* H_msg. A shorter digest is a prefix of a longer one, so every set takes the longest. */
    void (*digest_begin)(const struct hasher *hasher, struct message_hash *hash,
                         const uint8_t *randomizer, const uint8_t *pk);
    void (*digest_end)(const struct hasher *hasher, struct message_hash *hash,
                       const uint8_t *randomizer, const uint8_t *pk,
                       uint8_t digest[MAX_DIGEST_BYTES]);
};

extern const struct tweakable_hashes lsm_sha256_simple;
extern const struct message_hashes lsm_sha256_message;

static inline const struct tweakable_hashes *hashes_of(const struct hasher *hasher) {
    return hasher->params->tweakable_hashes;
}

static inline void hasher_init(struct hasher *hasher, const lanesmith_params *params,
                               const struct kernels *kernels, const uint8_t *pk_seed) {
    hasher->params = params;
    hasher->kernels = kernels;
    hashes_of(hasher)->absorb_seed(hasher, pk_seed);
}

#endif
