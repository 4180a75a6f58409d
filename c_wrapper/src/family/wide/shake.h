/* What the SHAKE family keeps in its lanes, at a back end's own width. Only family.h includes this.
 */
#ifndef LSM_FAMILY_WIDE_SHAKE_H
#define LSM_FAMILY_WIDE_SHAKE_H

struct lane_seeds {
    struct nodes pk_seed;
};

union folds {
    struct {
        node_word state[KECCAK_WORDS];
        unsigned absorbed; /* words of the current block */
    };
};

static const struct tweakable_hashes *hashes_for(const lanesmith_params *params);

#endif
