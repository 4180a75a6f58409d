/* Chains of F, for WOTS+ keys and FORS leaves. */
#ifndef LSM_SCHEME_CHAINS_H
#define LSM_SCHEME_CHAINS_H

#include "scheme/signer.h"

/* In each lane, PRF and then that many steps of F. address is that of the first step, and its step
 * or index is left changed. It also fills in the values of count reveals. */
LSM_PER_WIDTH void lsm_secret_chains(const struct signer *signer, struct nodes *ends,
                                     struct addresses *address, unsigned steps,
                                     struct reveal *reveals, unsigned count);

/* Takes each value along its chain. It fills in the order and the count first. */
LSM_PER_WIDTH void lsm_walk_chains(const struct hasher *hasher, struct walks *walks);

#endif
