/* One tree of the hypertree (FIPS 205 section 6). */
#ifndef LSM_SCHEME_XMSS_H
#define LSM_SCHEME_XMSS_H

#include "scheme/signer.h"

/* Gives the root of position's tree. Unless message is NULL, it also emits the signature of those
 * n bytes by position's leaf. root may be message. */
void lsm_xmss_build(struct signer *signer, uint8_t *root, struct position position,
                    const uint8_t *message);

/* root may be message. */
void lsm_xmss_root_from_signature(const struct hasher *hasher, uint8_t *root,
                                  struct position position, const uint8_t *signature,
                                  const uint8_t *message);

/* The leaf that signs the root of position's tree. */
static inline struct position position_above(const lanesmith_params *params,
                                             struct position position) {
    return (struct position){
        .layer = position.layer + 1,
        .tree = position.tree >> params->xmss_height,
        .leaf = (uint32_t)position.tree & ((1u << params->xmss_height) - 1),
    };
}

#endif
