#include "scheme/signature.h"

#include <string.h>

#include "scheme/fors.h"
#include "scheme/xmss.h"
#include "util/compare.h"

void lsm_hypertree_root(struct signer *signer, uint8_t *root) {
    const struct position top = {.layer = signer->hasher.params->layers - 1};
    lsm_xmss_build(signer, root, top, NULL);
}

int lsm_signature_write(struct signer *signer, const uint8_t *randomizer,
                        const uint8_t digest[MAX_DIGEST_BYTES], const uint8_t *pk_root) {
    const lanesmith_params *params = signer->hasher.params;
    struct selection selection;
    lsm_split_digest(params, &selection, digest);

    emit(signer, randomizer, params->n);
    uint8_t node[MAX_N];
    lsm_fors_sign(signer, node, &selection);
    for (struct position position = selection.position;
         position.layer < params->layers && signer->status == LANESMITH_OK;
         position = position_above(params, position))
        lsm_xmss_build(signer, node, position, node);

    if (signer->status != LANESMITH_OK)
        return signer->status;
    return same_bytes(node, pk_root, params->n) ? LANESMITH_OK : LANESMITH_ERR_KEY_MISMATCH;
}

void lsm_reader_begin(const lanesmith_params *params, struct signature_reader *reader,
                      const uint8_t digest[MAX_DIGEST_BYTES]) {
    lsm_split_digest(params, &reader->selection, digest);
    reader->fors_trees_read = 0;
}

static unsigned next_fors_trees(const lanesmith_params *params,
                                const struct signature_reader *reader) {
    const unsigned unread = params->fors_trees - reader->fors_trees_read;
    return unread < LANES ? unread : LANES;
}

size_t lsm_reader_wants(const lanesmith_params *params, const struct signature_reader *reader) {
    const unsigned trees = next_fors_trees(params, reader);
    if (trees > 0)
        return trees * fors_tree_bytes(params);
    return reader->selection.position.layer < params->layers ? xmss_bytes(params) : 0;
}

void lsm_reader_take(const struct hasher *hasher, struct signature_reader *reader,
                     const uint8_t *piece) {
    const lanesmith_params *params = hasher->params;
    struct selection *selection = &reader->selection;
    const unsigned trees = next_fors_trees(params, reader);
    if (trees == 0) {
        lsm_xmss_root_from_signature(hasher, reader->node, selection->position, piece,
                                     reader->node);
        selection->position = position_above(params, selection->position);
        return;
    }
    const unsigned first_tree = reader->fors_trees_read;
    lsm_fors_roots_from_signature(hasher, reader->fors_roots + first_tree * params->n, selection,
                                  first_tree, trees, piece);
    reader->fors_trees_read += trees;
    if (reader->fors_trees_read == params->fors_trees)
        lsm_fors_key_from_roots(hasher, reader->node, selection, reader->fors_roots);
}

int lsm_reader_verdict(const lanesmith_params *params, const struct signature_reader *reader,
                       const uint8_t *pk_root) {
    if (lsm_reader_wants(params, reader) != 0)
        return LANESMITH_ERR_SIGNATURE_LENGTH;
    return memcmp(reader->node, pk_root, params->n) == 0 ? LANESMITH_OK
                                                         : LANESMITH_ERR_BAD_SIGNATURE;
}
