/* Keygen and signing on several threads, with the bytes that one thread gives. Each function
 * returns 0 or LANESMITH_ERR_THREAD_FAILED, and does not use the signer's sink. */
#ifndef LSM_SCHEME_SPLIT_H
#define LSM_SCHEME_SPLIT_H

#include "scheme/digest.h"
#include "scheme/signer.h"

/* As lsm_hypertree_root. */
int lsm_split_hypertree_root(const struct signer *signer, uint8_t *root, unsigned threads);

/* As lsm_sign_lower_layers, into out. */
int lsm_split_sign_lower_layers(const struct signer *signer, uint8_t *out, uint8_t *root,
                                const struct selection *selection, unsigned layers,
                                unsigned threads);

#endif
