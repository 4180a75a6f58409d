/* From the caller's message to M', the string that is signed (FIPS 205 algorithms 22 and 23).
 * M' is a prefix and a body. The body is the message or, with a pre-hash, its digest. */
#ifndef LSM_API_MESSAGE_H
#define LSM_API_MESSAGE_H

#include "family/message_hashes.h"

enum {
    HASH_OID_BYTES = 11
};

struct framing {
    enum hash_id prehash;
    bool prehashed;
    uint16_t prefix_len; /* 0 for SPHINCS+ 3.1 and the internal interface */
    uint8_t prefix[2 + MAX_CONTEXT_BYTES + HASH_OID_BYTES];
};

/* Returns why the options do not fit each other or the set. */
int lsm_framing_init(struct framing *framing, const lanesmith_params *params,
                     const lanesmith_options *options);

/* Each begins its hash and absorbs the prefix. The body follows through lsm_hash_update. */
void lsm_randomizer_begin(const struct suite *suite, const struct framing *framing,
                          struct any_hash *hash, const uint8_t *sk_prf, const uint8_t *opt_rand);
void lsm_digest_begin(const struct suite *suite, const struct framing *framing,
                      struct any_hash *hash, const uint8_t *randomizer, const uint8_t *pk);

/* Takes a message in pieces, and gives the body in pieces. */
struct body_maker {
    struct any_hash prehash;
    uint8_t digest[MAX_HASH_BYTES];
    size_t digest_len; /* so far */
};

struct piece {
    const uint8_t *bytes;
    size_t len;
};

void lsm_body_begin(struct body_maker *maker, const struct framing *framing,
                    const struct kernels *kernels);

/* Replaces a piece of the message with the part of the body that it yields, which may be empty. */
int lsm_body_add(struct body_maker *maker, const struct framing *framing, struct piece *piece);

/* Gives the rest of the body, which lies in the maker. */
int lsm_body_end(struct body_maker *maker, const struct framing *framing, struct piece *rest);

/* Replaces a whole message with the whole body. */
int lsm_body_of(struct body_maker *maker, const struct framing *framing,
                const struct kernels *kernels, struct piece *message);

#endif
