/* What a message's digest selects (FIPS 205 algorithm 19). All of it is public. */
#ifndef LSM_SCHEME_DIGEST_H
#define LSM_SCHEME_DIGEST_H

#include "scheme/position.h"

struct selection {
    struct position position;             /* of the FORS key */
    uint16_t fors_leaves[MAX_FORS_TREES]; /* the leaf that each tree reveals */
};

void lsm_split_digest(const lanesmith_params *params, struct selection *selection,
                      const uint8_t digest[MAX_DIGEST_BYTES]);

/* The digits with which WOTS+ signs an n-byte root, and their checksum (FIPS 205 algorithm 7). They
 * steer branches, and are public: a verifier works them out from the signature. */
void lsm_wots_digits(uint8_t digits[MAX_WOTS_CHAINS], const uint8_t *message, unsigned n);

#endif
