/* WOTS+ one-time signatures (FIPS 205 section 5). */
#ifndef LSM_SCHEME_WOTS_H
#define LSM_SCHEME_WOTS_H

#include "scheme/signer.h"

/* Gives the public keys of leaves first_leaf to first_leaf + 3 of position's tree, one a lane. If
 * position's own leaf is among them and message is not NULL, it also emits that leaf's signature
 * of the n-byte message, which lies along the same chains and so costs no hash. */
void lsm_wots_public_keys(struct signer *signer, struct node4 *keys, struct position position,
                          uint32_t first_leaf, const uint8_t *message);

/* The signature alone, for a leaf whose public key is not being worked out. */
void lsm_wots_sign(const struct signer *signer, uint8_t *signature, struct position position,
                   const uint8_t *message);

/* key may be message. */
void lsm_wots_key_from_signature(const struct hasher *hasher, uint8_t *key,
                                 struct position position, const uint8_t *signature,
                                 const uint8_t *message);

/* Replaces four messages with the public keys of their signatures, one a lane. */
void lsm_wots_keys_from_signatures(const struct hasher4 *hashers, struct node4 *nodes,
                                   const struct position positions[LANES],
                                   const uint8_t *const signatures[LANES]);

#endif
