/* The SHA2 family of 8 or 16 lanes. The file that includes this has defined sha2_kernels, and has
 * included sha256_lanes.c or sha256_streams.c. */
#include "family/sha2_seed.h"
#include "util/wipe.h"

#include "family/wide/sha2_alone.c"

#include "family/wide/sha256_tree.c"
#include "family/wide/sha512_tree.c"

static void spread_seed(struct hasher *hasher) {
    for (unsigned i = 0; i < 8; i++)
        hasher->lanes.seeded.word[i] = broadcast(hasher->seed.state256[i]);
}

static const struct tweakable_hashes sha256_hashes = {
    .absorb_seed = absorb_sha2_seed,
    .spread_seed = spread_seed,
    .take_seed = SHA256_TAKE_SEED,
    SHA256_ENTRIES,
    .pair = sha256_pair,
    .fold_begin = sha256_fold_begin,
    .fold_add = sha256_fold_add,
    .fold_end = sha256_fold_end,
    .hash1 = sha2_hash1,
};

static const struct tweakable_hashes sha512_hashes = {
    .absorb_seed = absorb_sha2_seed,
    .spread_seed = spread_seed,
    SHA256_ENTRIES,
    .pair = sha512_pair,
    .fold_begin = sha512_fold_begin,
    .fold_add = sha512_fold_add,
    .fold_end = sha512_fold_end,
    .hash1 = sha2_hash1,
};

static const struct tweakable_hashes *hashes_for(const lanesmith_params *params) {
    return params->family == ON_SHA256_ALONE ? &sha256_hashes : &sha512_hashes;
}
