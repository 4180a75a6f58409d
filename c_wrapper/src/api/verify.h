/* What verifying one signature, a batch and a new signature share. */
#ifndef LSM_API_VERIFY_H
#define LSM_API_VERIFY_H

#include "api/call.h"
#include "scheme/scheme.h"

/* H_msg of the caller's message. It fails only for a pre-hashed message of the wrong size. */
int lsm_digest_of(const struct call *call, uint8_t digest[MAX_DIGEST_BYTES],
                  const uint8_t *randomizer, const uint8_t *pk, struct piece message);

/* Checks the item's arguments, and only then reads them, to hash the message. */
int lsm_claim_from_item(struct claim *claim, struct suite *suite, const lanesmith_params *params,
                        const lanesmith_batch_item *item);

#endif
