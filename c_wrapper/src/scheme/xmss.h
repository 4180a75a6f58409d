/* One tree of the hypertree (FIPS 205 section 6). */
#ifndef LSM_SCHEME_XMSS_H
#define LSM_SCHEME_XMSS_H

#include "scheme/signer.h"

/* Gives the root of position's tree. Unless message is NULL, it also emits the signature of those
 * n bytes by position's leaf. root may be message. */
void lsm_xmss_build(struct signer *signer, uint8_t *root, struct position position,
                    const uint8_t *message);

/* Gives node number index of the given level, which is at least 2. If position's leaf is below that
 * node and path is not NULL, it also writes the leaf's authentication path up to that level. */
void lsm_xmss_build_subtree(struct signer *signer, uint8_t *root, uint8_t *path,
                            struct position position, unsigned level, uint32_t index);

/* root may be message. */
void lsm_xmss_root_from_signature(const struct hasher *hasher, uint8_t *root,
                                  struct position position, const uint8_t *signature,
                                  const uint8_t *message);

/* Replaces four messages with the roots that their signatures lead to, one a lane. */
void lsm_xmss_roots_from_signatures(const struct hasher4 *hashers, struct node4 *nodes,
                                    const struct position positions[LANES],
                                    const uint8_t *const signatures[LANES]);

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
