/* WOTS+ one-time signatures (FIPS 205 section 5). */
#ifndef LSM_SCHEME_WOTS_H
#define LSM_SCHEME_WOTS_H

#include "scheme/signer.h"

/* Gives the public keys of leaves first_leaf to first_leaf + 3 of position's tree, one a lane. If
 * position's own leaf is among them and message is not NULL, it also emits that leaf's signature
 * of the n-byte message, which lies along the same chains and so costs no hash. */
void lsm_wots_public_keys(struct signer *signer, struct node4 *keys, struct position position,
                          uint32_t first_leaf, const uint8_t *message);

/* key may be message. */
void lsm_wots_key_from_signature(const struct hasher *hasher, uint8_t *key,
                                 struct position position, const uint8_t *signature,
                                 const uint8_t *message);

#endif
