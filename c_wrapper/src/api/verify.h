/* What verifying one signature and verifying a batch share. */
#ifndef LSM_API_VERIFY_H
#define LSM_API_VERIFY_H

#include "scheme/signature.h"

/* Checks the item's arguments, and only then reads them, to hash the message. */
int lsm_claim_from_item(struct claim *claim, struct suite *suite, const lanesmith_params *params,
                        const lanesmith_batch_item *item);

#endif
