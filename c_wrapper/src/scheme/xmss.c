#include "scheme/xmss.h"

#include <string.h>

#include "scheme/treehash.h"
#include "scheme/wots.h"

void lsm_xmss_build(struct signer *signer, uint8_t *root, struct position position,
                    const uint8_t *message) {
    const struct hasher *hasher = &signer->hasher;
    const unsigned height = hasher->params->xmss_height;
    const struct address4 address = address_at(position, XMSS_TREE);
    struct treehash tree;
    lsm_treehash_begin(&tree, &address, height, 0, position.leaf);
    for (uint32_t leaf = 0; leaf < 1u << height; leaf += LANES) {
        struct node4 leaves;
        lsm_wots_public_keys(signer, &leaves, position, leaf, message);
        lsm_treehash_add(hasher, &tree, &leaves);
    }
    lsm_treehash_end(hasher, &tree, root);
    if (message != NULL)
        emit(signer, tree.path, height * hasher->params->n);
}

void lsm_xmss_root_from_signature(const struct hasher *hasher, uint8_t *root,
                                  struct position position, const uint8_t *signature,
                                  const uint8_t *message) {
    const unsigned n = hasher->params->n;
    const uint8_t *path = signature + wots_chains(hasher->params) * n;
    uint8_t *node = root;
    lsm_wots_key_from_signature(hasher, node, position, signature, message);

    struct address4 address = address_at(position, XMSS_TREE);
    for (unsigned level = 0; level < hasher->params->xmss_height; level++) {
        const unsigned side = position.leaf >> level & 1;
        uint8_t children[2 * MAX_N];
        memcpy(children + side * n, node, n);
        memcpy(children + (side ^ 1) * n, path + level * n, n);
        address.height = broadcast(level + 1);
        address.index = broadcast(position.leaf >> (level + 1));
        hashes_of(hasher)->hash1(hasher, node, &address, children, 2);
    }
}
