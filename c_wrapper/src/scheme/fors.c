#include "scheme/fors.h"

#include "scheme/treehash.h"

static void sign_with_tree(struct signer *signer, uint8_t *root, const struct selection *selection,
                           unsigned tree_number) {
    const struct hasher *hasher = &signer->hasher;
    const struct tweakable_hashes *hashes = hashes_of(hasher);
    const unsigned height = hasher->params->fors_height;
    const uint32_t first_leaf = tree_number << height;
    const uint32_t revealed = selection->fors_leaves[tree_number];

    struct address4 address = address_at(selection->position, FORS_TREE);
    struct treehash tree;
    lsm_treehash_begin(&tree, &address, height, first_leaf, revealed);
    for (uint32_t leaf = 0; leaf < 1u << height; leaf += LANES) {
        struct node4 leaves;
        address.index = consecutive(first_leaf + leaf);
        address.type = broadcast(FORS_PRF);
        hashes->prf4(hasher, &leaves, &address, &signer->sk_seed);
        if (revealed / LANES == leaf / LANES)
            emit_lane(signer, &leaves, revealed % LANES);
        address.type = broadcast(FORS_TREE);
        hashes->chain4(hasher, &leaves, &address, 1);
        lsm_treehash_add(hasher, &tree, &leaves);
    }
    lsm_treehash_end(hasher, &tree, root);
    emit(signer, tree.path, height * hasher->params->n);
}

void lsm_fors_sign(struct signer *signer, uint8_t *key, const struct selection *selection) {
    const lanesmith_params *params = signer->hasher.params;
    uint8_t roots[MAX_FORS_TREES * MAX_N];
    for (unsigned tree = 0; tree < params->fors_trees; tree++) {
        sign_with_tree(signer, roots + tree * params->n, selection, tree);
        if (signer->status != LANESMITH_OK)
            return;
    }
    lsm_fors_key_from_roots(&signer->hasher, key, selection, roots);
}

/* Swaps the two nodes in the lanes whose index is odd. */
static void order_children(struct node4 *left, struct node4 *right, word4 index, unsigned n) {
    const word4 swapped = -(index & 1);
    for (unsigned i = 0; i < n / 4; i++) {
        const word4 difference = (left->word[i] ^ right->word[i]) & swapped;
        left->word[i] ^= difference;
        right->word[i] ^= difference;
    }
}

void lsm_fors_roots_from_signature(const struct hasher *hasher, uint8_t *roots,
                                   const struct selection *selection, unsigned first_tree,
                                   unsigned trees, const uint8_t *signature) {
    const unsigned n = hasher->params->n, height = hasher->params->fors_height;
    const size_t stride = fors_tree_bytes(hasher->params);
    struct address4 address = address_at(selection->position, FORS_TREE);
    struct node4 nodes = {{{0}}}, siblings = {{{0}}};
    for (unsigned lane = 0; lane < trees; lane++) {
        const unsigned tree = first_tree + lane;
        address.index[lane] = tree << height | selection->fors_leaves[tree];
        node_load(&nodes, lane, signature + lane * stride, n);
    }
    hashes_of(hasher)->chain4(hasher, &nodes, &address, 1);

    for (unsigned level = 1; level <= height; level++) {
        for (unsigned lane = 0; lane < trees; lane++)
            node_load(&siblings, lane, signature + lane * stride + level * n, n);
        order_children(&nodes, &siblings, address.index, n);
        address.height = broadcast(level);
        address.index >>= 1;
        hashes_of(hasher)->pair4(hasher, &nodes, &address, &nodes, &siblings, trees);
    }
    for (unsigned lane = 0; lane < trees; lane++)
        node_store(roots + lane * n, &nodes, lane, n);
}

void lsm_fors_key_from_roots(const struct hasher *hasher, uint8_t *key,
                             const struct selection *selection, const uint8_t *roots) {
    const struct address4 address = address_at(selection->position, FORS_ROOTS);
    hashes_of(hasher)->hash1(hasher, key, &address, roots, hasher->params->fors_trees);
}
