/* FORS few-time signatures (FIPS 205 section 8). */
#ifndef LSM_SCHEME_FORS_H
#define LSM_SCHEME_FORS_H

#include "scheme/digest.h"
#include "scheme/signer.h"

/* Emits the signature and gives the public key, unless the sink fails. */
void lsm_fors_sign(struct signer *signer, uint8_t *key, const struct selection *selection);

/* Gives the roots of one to four trees in a row, from their part of the signature. */
void lsm_fors_roots_from_signature(const struct hasher *hasher, uint8_t *roots,
                                   const struct selection *selection, unsigned first_tree,
                                   unsigned trees, const uint8_t *signature);

void lsm_fors_key_from_roots(const struct hasher *hasher, uint8_t *key,
                             const struct selection *selection, const uint8_t *roots);

#endif
