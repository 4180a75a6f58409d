/* The two passes over a message that is held in memory. */
#ifndef LSM_API_MESSAGE_H
#define LSM_API_MESSAGE_H

#include "family/family.h"

struct message {
    const lanesmith_options *options; /* for the context */
    const uint8_t *bytes;
    size_t len;
};

void lsm_message_randomizer(const struct hasher *hasher, uint8_t *randomizer,
                            const struct message *message, const uint8_t *sk_prf,
                            const uint8_t *opt_rand);

void lsm_message_digest(const struct hasher *hasher, uint8_t digest[MAX_DIGEST_BYTES],
                        const struct message *message, const uint8_t *randomizer,
                        const uint8_t *pk);

#endif
