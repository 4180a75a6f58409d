#include "scheme/treehash.h"

_Static_assert(LANES == 4,
               "hash_parents shuffles four lanes, and lsm_treehash_end takes two levels");

void lsm_treehash_begin(struct treehash *tree, const struct address4 *address, unsigned height,
                        uint32_t first_leaf, uint32_t path_leaf) {
    tree->address = *address;
    tree->height = height;
    tree->first_leaf = first_leaf;
    tree->path_leaf = path_leaf;
    tree->leaves_added = 0;
}

/* Group g of a level is its nodes 4g to 4g + 3. */
static void keep_if_on_path(struct treehash *tree, const struct node4 *nodes, unsigned level,
                            uint32_t group, unsigned n) {
    const uint32_t sibling = (tree->path_leaf >> level) ^ 1;
    if (sibling / LANES == group)
        node_store(tree->path + level * n, nodes, sibling % LANES, n);
}

/* Hashes eight neighbours into the given group of the level above them. */
static void hash_parents(const struct hasher *hasher, struct treehash *tree, struct node4 *parents,
                         const struct node4 *first, const struct node4 *second,
                         unsigned parent_level, uint32_t parent_group) {
    struct node4 left, right;
    for (unsigned i = 0; i < hasher->params->n / 4; i++) {
        const word4 a = first->word[i], b = second->word[i];
        left.word[i] = (word4){a[0], a[2], b[0], b[2]};
        right.word[i] = (word4){a[1], a[3], b[1], b[3]};
    }
    tree->address.height = broadcast(parent_level);
    tree->address.index = consecutive((tree->first_leaf >> parent_level) + LANES * parent_group);
    const unsigned width = 1u << (tree->height - parent_level);
    hashes_of(hasher)->pair4(hasher, parents, &tree->address, &left, &right,
                             width < LANES ? width : LANES);
}

void lsm_treehash_add(const struct hasher *hasher, struct treehash *tree, struct node4 *leaves) {
    struct node4 *nodes = leaves;
    uint32_t group = tree->leaves_added / LANES;
    tree->leaves_added += LANES;
    for (unsigned level = 0;; level++, group /= 2) {
        keep_if_on_path(tree, nodes, level, group, hasher->params->n);
        if (group % 2 == 0) {
            tree->waiting[level] = *nodes;
            return;
        }
        hash_parents(hasher, tree, nodes, &tree->waiting[level], nodes, level + 1, group / 2);
    }
}

void lsm_treehash_end(const struct hasher *hasher, struct treehash *tree, uint8_t *root) {
    /* The top two levels are narrower than the vector, so they leave lanes spare. */
    const unsigned n = hasher->params->n;
    struct node4 *nodes = &tree->waiting[tree->height - LOG_LANES];
    hash_parents(hasher, tree, nodes, nodes, nodes, tree->height - 1, 0);
    keep_if_on_path(tree, nodes, tree->height - 1, 0, n);
    hash_parents(hasher, tree, nodes, nodes, nodes, tree->height, 0);
    node_store(root, nodes, 0, n);
}
