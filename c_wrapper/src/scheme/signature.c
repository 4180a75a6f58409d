#include "scheme/signature.h"

#include <string.h>

#include "scheme/fors.h"
#include "scheme/xmss.h"
#include "util/compare.h"

void lsm_hypertree_root(struct signer *signer, uint8_t *root) {
    const struct position top = {.layer = signer->hasher.params->layers - 1};
    lsm_xmss_build(signer, root, top, NULL);
}

void lsm_sign_lower_layers(struct signer *signer, uint8_t *root, const struct selection *selection,
                           unsigned layers) {
    lsm_fors_sign(signer, root, selection);
    for (struct position position = selection->position;
         position.layer < layers && signer->status == LANESMITH_OK;
         position = position_above(signer->hasher.params, position))
        lsm_xmss_build(signer, root, position, root);
}

int lsm_signature_write(struct signer *signer, const uint8_t *randomizer,
                        const uint8_t digest[MAX_DIGEST_BYTES], const uint8_t *pk_root) {
    const lanesmith_params *params = signer->hasher.params;
    struct selection selection;
    lsm_split_digest(params, &selection, digest);

    emit(signer, randomizer, params->n);
    uint8_t node[MAX_N];
    lsm_sign_lower_layers(signer, node, &selection, params->layers);
    if (signer->status != LANESMITH_OK)
        return signer->status;
    return lsm_same_bytes(node, pk_root, params->n) ? LANESMITH_OK : LANESMITH_ERR_KEY_MISMATCH;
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

static int verdict_on(const uint8_t *root, const uint8_t *pk_root, unsigned n) {
    return memcmp(root, pk_root, n) == 0 ? LANESMITH_OK : LANESMITH_ERR_BAD_SIGNATURE;
}

int lsm_reader_verdict(const lanesmith_params *params, const struct signature_reader *reader,
                       const uint8_t *pk_root) {
    if (lsm_reader_wants(params, reader) != 0)
        return LANESMITH_ERR_SIGNATURE_LENGTH;
    return verdict_on(reader->node, pk_root, params->n);
}

int lsm_claim_verdict(const struct suite *suite, const struct claim *claim) {
    const lanesmith_params *params = suite->params;
    struct hasher hasher;
    hasher_init(&hasher, suite, claim->pk + PK_SEED * params->n);
    struct signature_reader reader;
    lsm_reader_begin(params, &reader, claim->digest);
    size_t len;
    for (const uint8_t *piece = claim->pieces; (len = lsm_reader_wants(params, &reader)) > 0;
         piece += len)
        lsm_reader_take(&hasher, &reader, piece);
    return lsm_reader_verdict(params, &reader, claim->pk + PK_ROOT * params->n);
}

void lsm_claim_verdicts4(const struct suite *suite, int *const verdicts[LANES],
                         const struct claim claims[LANES]) {
    const lanesmith_params *params = suite->params;
    const unsigned n = params->n;
    struct selection selections[LANES];
    struct position positions[LANES];
    const uint8_t *pk_seeds[LANES], *pieces[LANES];
    for (unsigned lane = 0; lane < LANES; lane++) {
        lsm_split_digest(params, &selections[lane], claims[lane].digest);
        positions[lane] = selections[lane].position;
        pk_seeds[lane] = claims[lane].pk + PK_SEED * n;
        pieces[lane] = claims[lane].pieces;
    }
    struct hasher4 hashers;
    hasher4_init(&hashers, suite, pk_seeds);

    struct node4 nodes;
    lsm_fors_keys_from_signatures(&hashers.together, &nodes, selections, pieces);
    for (unsigned layer = 0; layer < params->layers; layer++) {
        for (unsigned lane = 0; lane < LANES; lane++) {
            positions[lane] = position_on_layer(params, positions[lane], layer);
            pieces[lane] = claims[lane].pieces + layer_offset(params, layer);
        }
        lsm_xmss_roots_from_signatures(&hashers, &nodes, positions, pieces);
    }
    for (unsigned lane = 0; lane < LANES; lane++) {
        uint8_t root[MAX_N];
        node_store(root, &nodes, lane, n);
        *verdicts[lane] = verdict_on(root, claims[lane].pk + PK_ROOT * n, n);
    }
}
