/* Places in the hypertree. */
#ifndef LSM_SCHEME_POSITION_H
#define LSM_SCHEME_POSITION_H

#include "scheme/params.h"

/* One leaf of the hypertree: a WOTS+ key or, on layer 0, also the FORS key that it signs. */
struct position {
    uint32_t layer;
    uint64_t tree;
    uint32_t leaf;
};

/* The leaf that signs the root of position's tree. */
static inline struct position position_above(const lanesmith_params *params,
                                             struct position position) {
    return (struct position){
        .layer = position.layer + 1,
        .tree = position.tree >> params->xmss_height,
        .leaf = (uint32_t)position.tree & ((1u << params->xmss_height) - 1),
    };
}

static inline struct position position_on_layer(const lanesmith_params *params,
                                                struct position position, unsigned layer) {
    while (position.layer < layer)
        position = position_above(params, position);
    return position;
}

#endif
