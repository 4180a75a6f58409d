#include "scheme/reader.h"

#include "scheme/choice.h"

enum {
    MOST_TREES_IN_PIECE = 16
};
_Static_assert(4 * (1 + MAX_FORS_HEIGHT) * MAX_N <= MAX_PIECE_BYTES, "a piece fills four lanes");

void lsm_reader_begin(const lanesmith_params *params, struct signature_reader *reader,
                      const uint8_t digest[MAX_DIGEST_BYTES]) {
    lsm_split_digest(params, &reader->selection, digest);
    reader->fors_trees_read = 0;
}

size_t lsm_reader_wants(const lanesmith_params *params, const struct signature_reader *reader) {
    const unsigned unread = params->fors_trees - reader->fors_trees_read;
    if (unread == 0)
        return reader->selection.position.layer < params->layers ? xmss_bytes(params) : 0;
    unsigned trees = MOST_TREES_IN_PIECE;
    while (trees * fors_tree_bytes(params) > MAX_PIECE_BYTES)
        trees /= 2;
    return (unread < trees ? unread : trees) * fors_tree_bytes(params);
}

int lsm_root_verdict(const uint8_t *root, const uint8_t *pk_root, unsigned n) {
    return memcmp(root, pk_root, n) == 0 ? LANESMITH_OK : LANESMITH_ERR_BAD_SIGNATURE;
}

int lsm_reader_verdict(const lanesmith_params *params, const struct signature_reader *reader,
                       const uint8_t *pk_root) {
    if (lsm_reader_wants(params, reader) != 0)
        return LANESMITH_ERR_SIGNATURE_LENGTH;
    return lsm_root_verdict(reader->node, pk_root, params->n);
}

int lsm_claim_verdict(const struct suite *suite, const struct claim *claim) {
    const lanesmith_params *params = suite->params;
    struct signature_reader reader;
    lsm_reader_begin(params, &reader, claim->digest);
    verifying_of(suite)->read(suite, &reader, claim->pk + PK_SEED * params->n, claim->pieces,
                              layer_offset(params, params->layers));
    return lsm_reader_verdict(params, &reader, claim->pk + PK_ROOT * params->n);
}
