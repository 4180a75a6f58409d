#include "scheme/treehash.h"

void lsm_treehash_begin(struct treehash *tree, struct position position, enum address_type type,
                        unsigned height, uint32_t first_leaf, uint32_t path_leaf) {
    tree->address = address_at(position, type);
    tree->height = height;
    tree->first_leaf = first_leaf;
    tree->path_leaf = path_leaf;
    tree->leaves_added = 0;
    tree->roots_held = 0;
}

/* Neighbours on one level: count nodes from number first. */
struct run {
    unsigned level;
    uint32_t first, count;
};

/* Which of the run's nodes the path holds. Not under the count if it is none of them. */
static inline uint32_t place_of_sibling(const struct treehash *tree, struct run run) {
    return ((tree->path_leaf >> run.level) ^ 1) - run.first;
}

static inline void keep_if_on_path(struct treehash *tree, const struct nodes *nodes, struct run run,
                                   unsigned n) {
    const uint32_t lane = place_of_sibling(tree, run);
    if (lane < run.count)
        node_store(tree->path + run.level * n, nodes, lane, n);
}

static inline void address_run(struct treehash *tree, struct run run) {
    tree->address.height = broadcast(run.level);
    tree->address.index = consecutive((tree->first_leaf >> run.level) + run.first);
}

/* Hashes the neighbours in first and second into their parents, which replace second. */
static void hash_parents(const struct hasher *hasher, struct treehash *tree, struct nodes *first,
                         struct nodes *second, struct run parents) {
    FOR_NODE_WORDS (i, hasher->params->n) {
        const node_word a = first->word[i], b = second->word[i];
        first->word[i] = SHUFFLE(a, b, EACH_LANE(EVEN_LANE));
        second->word[i] = SHUFFLE(a, b, EACH_LANE(ODD_LANE));
    }
    address_run(tree, parents);
    hashes_of(hasher)->pair(hasher, second, &tree->address, first, second, parents.count);
    keep_if_on_path(tree, second, parents, hasher->params->n);
}

/* From the last group of a subtree to its root, and on up as far as the roots before it allow. */
static void finish_subtree(const struct hasher *hasher, struct treehash *tree, struct nodes *nodes,
                           struct run run) {
    const unsigned n = hasher->params->n;
    while (run.count > 1) {
        run = (struct run){run.level + 1, run.first / 2, run.count / 2};
        tree->waiting[0] = *nodes;
        hash_parents(hasher, tree, &tree->waiting[0], nodes, run);
    }
    uint8_t *root = tree->roots + tree->roots_held++ * n;
    node_store(root, nodes, 0, n);
    while (SINGLE_LEVELS > 0 && run.first % 2 == 1) {
        run = (struct run){run.level + 1, run.first / 2, 1};
        root -= n;
        tree->roots_held--;
        address_run(tree, run);
        hashes_of(hasher)->hash1(hasher, root, &tree->address, root, 2);
        if (place_of_sibling(tree, run) == 0)
            memcpy(tree->path + run.level * n, root, n);
    }
}

void lsm_treehash_add(const struct hasher *hasher, struct treehash *tree, struct nodes *leaves) {
    struct run run = {0, tree->leaves_added, smaller(LANES, 1u << tree->height)};
    tree->leaves_added += LANES;
    keep_if_on_path(tree, leaves, run, hasher->params->n);
    while (run.level < GROUP_LEVELS && run.level + LOG_LANES < tree->height) {
        struct nodes *waiting = &tree->waiting[run.level];
        if (run.first / LANES % 2 == 0) {
            *waiting = *leaves;
            return;
        }
        run = (struct run){run.level + 1, (run.first - LANES) / 2, LANES};
        hash_parents(hasher, tree, waiting, leaves, run);
    }
    finish_subtree(hasher, tree, leaves, run);
}
