/* Parameter sets, in the letters of FIPS 205 table 2. */
#ifndef LSM_SCHEME_PARAMS_H
#define LSM_SCHEME_PARAMS_H

#include <stdbool.h>

#include "lanesmith.h"

/* Every set has w = 16. */
enum {
    WOTS_DIGIT_BITS = 4,
    WOTS_LAST_STEP = 15,
    WOTS_CHECKSUM_DIGITS = 3
};

/* The largest values in FIPS 205 and SPHINCS+ 3.1. They size every buffer. */
enum {
    MAX_N = 32,
    MAX_LAYERS = 22,
    MAX_XMSS_HEIGHT = 9,
    MAX_FORS_HEIGHT = 14,
    MAX_FORS_TREES = 35,
    MAX_WOTS_CHAINS = 2 * MAX_N + WOTS_CHECKSUM_DIGITS,
    MAX_DIGEST_BYTES = 49,
    MAX_CONTEXT_BYTES = 255
};

/* FIPS 205 puts a context before the message, and reads FORS indices from the other end. */
enum standard {
    FIPS_205,
    SPHINCS_3_1_SIMPLE,
    SPHINCS_3_1_ROBUST
};

/* What PRF, F, H and T_l are built on. With n above 16, the SHA2 sets' H and T_l are SHA-512. */
enum family {
    ON_SHA256_ALONE,
    ON_SHA256_AND_SHA512,
    ON_SHAKE
};

struct lanesmith_params {
    const char *name;
    enum standard standard;
    const struct message_hashes *message_hashes;
    enum family family;
    unsigned n;           /* bytes in a hash value */
    unsigned layers;      /* d */
    unsigned xmss_height; /* h' */
    unsigned fors_height; /* a */
    unsigned fors_trees;  /* k */
};

/* The public key is PK.seed || PK.root, and the secret key SK.seed || SK.prf || the public key.
 * These are offsets in units of n bytes. */
enum {
    PK_SEED = 0,
    PK_ROOT = 1,
    PK_PARTS = 2
};
enum {
    SK_SEED = 0,
    SK_PRF = 1,
    SK_PUBLIC_KEY = 2,
    SEED_PARTS = 3,
    SK_PARTS = 4
};

static inline bool is_robust(const lanesmith_params *params) {
    return params->standard == SPHINCS_3_1_ROBUST;
}

static inline unsigned wots_chains(const lanesmith_params *params) {
    return 2 * params->n + WOTS_CHECKSUM_DIGITS;
}

static inline size_t wots_bytes(const lanesmith_params *params) {
    return (size_t)wots_chains(params) * params->n;
}

/* One secret leaf and its authentication path. */
static inline size_t fors_tree_bytes(const lanesmith_params *params) {
    return (size_t)(1 + params->fors_height) * params->n;
}

/* One WOTS+ signature and its authentication path. */
static inline size_t xmss_bytes(const lanesmith_params *params) {
    return (size_t)(wots_chains(params) + params->xmss_height) * params->n;
}

/* Every node of an XMSS tree from some level up. */
static inline size_t stored_tree_bytes(const lanesmith_params *params, unsigned lowest_level) {
    return (((size_t)2 << (params->xmss_height - lowest_level)) - 1) * params->n;
}

/* Where a layer of the hypertree starts in a signature, counted from the end of R. */
static inline size_t layer_offset(const lanesmith_params *params, unsigned layer) {
    return params->fors_trees * fors_tree_bytes(params) + layer * xmss_bytes(params);
}

#endif
