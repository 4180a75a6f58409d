/* All that the scheme knows of hashing: the six functions of FIPS 205 section 4.1, as two tables.
 * The robust construction and any fused kernel stay behind these tables. */
#ifndef LSM_FAMILY_FAMILY_H
#define LSM_FAMILY_FAMILY_H

#include <string.h>

#include "family/address.h"
#include "family/node.h"
#include "hash/any_hash.h"

/* A parameter set, and the kernels that run it. */
struct suite {
    const lanesmith_params *params;
    const struct kernels *kernels;
};

/* What every hash under one public key shares. A family fills only the fields that it reads. */
struct hasher {
    const lanesmith_params *params;
    const struct kernels *kernels;
    uint8_t pk_seed[MAX_N];
    /* The states after PK.seed's block: SHA-256 for one lane and for four, and SHA-512. */
    struct sha256 seeded;
    struct node4 seeded4;
    uint64_t seeded512[8];
    struct node4 pk_seed4;
    uint64_t shake_seed[LANES][MAX_N / 8];
    const struct fused_kernels *fused; /* for this n, or NULL */
};

/* The 22-byte address of the SHA2 sets, as big-endian words. The last holds only its upper half. */
struct short_address4 {
    word4 word[6];
};

struct sha256_fold4 {
    struct node4 state;
    word4 block[16];
    word4 carry;    /* the half word that waits for its other half */
    unsigned words; /* written so far, over all blocks */
    struct short_address4 address;
    struct node4 mask;
};

struct sha512_fold {
    uint64_t state[8], block[16];
    uint64_t carry; /* the six bytes that wait for two more */
    unsigned words; /* written so far, over all blocks */
    uint64_t address[3], mask[8];
};

struct shake_fold4 {
    uint64_t state[LANES][KECCAK_WORDS], mask[LANES][KECCAK_WORDS];
    unsigned absorbed, squeezed; /* words of the current block of each */
};

/* Four T_l hashes under way. Only the robust instances use the masks. */
union fold4 {
    struct sha256_fold4 sha256;
    struct sha512_fold sha512[LANES];
    struct shake_fold4 shake;
};

/* An output may be the same object as an input. */
struct tweakable_hashes {
    /* Works out the family's fields from hasher->pk_seed, the same for every lane. */
    void (*absorb_seed)(struct hasher *hasher);
    /* Puts one lane under another hasher's key, for all but hash1. NULL if the family hashes H and
     * T_l lane by lane, so that signatures gain nothing from sharing a vector. */
    void (*take_seed)(struct hasher *hasher, unsigned lane, const struct hasher *from);

    /* PRF. */
    void (*prf4)(const struct hasher *hasher, struct node4 *out, const struct address4 *address,
                 const struct node4 *sk_seed);
    /* F, steps times over (0 to 15), each lane counting up from its own address->step. One step
     * is a FORS leaf. */
    void (*chain4)(const struct hasher *hasher, struct node4 *value, const struct address4 *address,
                   unsigned steps);
    /* H. Only the first lanes matter, which saves a family that hashes them one by one. */
    void (*pair4)(const struct hasher *hasher, struct node4 *out, const struct address4 *address,
                  const struct node4 *left, const struct node4 *right, unsigned lanes);
    /* T_l, one value at a time, so that four WOTS+ public keys are never held whole. */
    void (*fold4_begin)(const struct hasher *hasher, union fold4 *fold,
                        const struct address4 *address);
    void (*fold4_add)(const struct hasher *hasher, union fold4 *fold, const struct node4 *value);
    void (*fold4_end)(const struct hasher *hasher, union fold4 *fold, struct node4 *out);

    /* H or T_l of count values in a row, at lane 0's address, for a hash with no neighbours. */
    void (*hash1)(const struct hasher *hasher, uint8_t *out, const struct address4 *address,
                  const uint8_t *values, unsigned count);
};

/* Each function is begin, any number of lsm_hash_update, then end with the same key and
 * randomizer. */
struct message_hashes {
    /* PRF_msg, which gives the n-byte randomizer R. */
    void (*randomizer_begin)(const struct suite *suite, struct any_hash *hash,
                             const uint8_t *sk_prf, const uint8_t *opt_rand);
    void (*randomizer_end)(const struct suite *suite, struct any_hash *hash, const uint8_t *sk_prf,
                           uint8_t *randomizer);
    /* H_msg. A shorter digest is a prefix of a longer one, so every set takes the longest. */
    void (*digest_begin)(const struct suite *suite, struct any_hash *hash,
                         const uint8_t *randomizer, const uint8_t *pk);
    void (*digest_end)(const struct suite *suite, struct any_hash *hash, const uint8_t *randomizer,
                       const uint8_t *pk, uint8_t digest[MAX_DIGEST_BYTES]);
};

/* SHA2 at n = 16; SHA2 at n = 24 and 32, where H and T_l are SHA-512; and SHAKE. */
extern const struct tweakable_hashes lsm_sha256_hashes, lsm_sha512_hashes, lsm_shake_hashes;
extern const struct message_hashes lsm_sha2_message, lsm_shake_message;

static inline const struct tweakable_hashes *hashes_of(const struct hasher *hasher) {
    return hasher->params->tweakable_hashes;
}

static inline void hasher_init(struct hasher *hasher, const struct suite *suite,
                               const uint8_t *pk_seed) {
    hasher->params = suite->params;
    hasher->kernels = suite->kernels;
    memcpy(hasher->pk_seed, pk_seed, suite->params->n);
    hashes_of(hasher)->absorb_seed(hasher);
}

/* Four keys, for verifying one signature in each lane. The family must have take_seed. */
struct hasher4 {
    struct hasher alone[LANES], together;
};

static inline void hasher4_init(struct hasher4 *hashers, const struct suite *suite,
                                const uint8_t *const pk_seeds[LANES]) {
    for (unsigned lane = 0; lane < LANES; lane++)
        hasher_init(&hashers->alone[lane], suite, pk_seeds[lane]);
    hashers->together = hashers->alone[0];
    for (unsigned lane = 1; lane < LANES; lane++)
        hashes_of(&hashers->together)->take_seed(&hashers->together, lane, &hashers->alone[lane]);
}

#endif
