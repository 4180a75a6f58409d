/* A whole signature, R || FORS || hypertree, written and read in pieces so that it never has to be
 * in memory at once (FIPS 205 sections 7 and 9). The message enters only as its digest. */
#ifndef LSM_SCHEME_SIGNATURE_H
#define LSM_SCHEME_SIGNATURE_H

#include "scheme/digest.h"
#include "scheme/signer.h"

/* PK.root. It emits nothing. */
void lsm_hypertree_root(struct signer *signer, uint8_t *root);

/* Emits the FORS signature and that many layers from the bottom, and gives the last one's root. */
void lsm_sign_lower_layers(struct signer *signer, uint8_t *root, const struct selection *selection,
                           unsigned layers);

/* After an error, what was emitted must be thrown away: a root that differs from pk_root shows
 * only at the last layer. */
int lsm_signature_write(struct signer *signer, const uint8_t *randomizer,
                        const uint8_t digest[MAX_DIGEST_BYTES], const uint8_t *pk_root);

/* Reads what follows R. A piece is up to four FORS trees, or one layer of the hypertree. */
struct signature_reader {
    struct selection selection; /* its position climbs a layer with each piece after FORS */
    unsigned fors_trees_read;
    uint8_t fors_roots[MAX_FORS_TREES * MAX_N];
    uint8_t node[MAX_N]; /* what the next layer signs */
};

enum {
    MAX_PIECE_BYTES = (MAX_WOTS_CHAINS + MAX_XMSS_HEIGHT) * MAX_N
};
_Static_assert(LANES * (1 + MAX_FORS_HEIGHT) * MAX_N <= MAX_PIECE_BYTES, "FORS pieces are smaller");

void lsm_reader_begin(const lanesmith_params *params, struct signature_reader *reader,
                      const uint8_t digest[MAX_DIGEST_BYTES]);

/* The size of the next piece, or 0 after the last. */
size_t lsm_reader_wants(const lanesmith_params *params, const struct signature_reader *reader);

void lsm_reader_take(const struct hasher *hasher, struct signature_reader *reader,
                     const uint8_t *piece);

/* Returns 0 only if every piece was read and they lead to pk_root. */
int lsm_reader_verdict(const lanesmith_params *params, const struct signature_reader *reader,
                       const uint8_t *pk_root);

/* A signature of the right size that lies whole in memory, and what it is said to sign. */
struct claim {
    const uint8_t *pieces; /* all that follows R */
    const uint8_t *pk;
    uint8_t digest[MAX_DIGEST_BYTES];
};

int lsm_claim_verdict(const struct suite *suite, const struct claim *claim);

/* One claim in each lane, under any keys. The family must have take_seed. */
void lsm_claim_verdicts4(const struct suite *suite, int *const verdicts[LANES],
                         const struct claim claims[LANES]);

#endif
