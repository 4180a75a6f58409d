#include "scheme/cache_size.h"

/* Fits a 32-bit size_t, and leaves every set some layers that are not cached. */
enum {
    MAX_CACHE_BYTES = 1 << 30
};

size_t lanesmith_cache_size(const lanesmith_params *params, unsigned layers) {
    if (params == NULL)
        return 0;
    size_t size = 0;
    for (unsigned counted = 1; counted <= layers; counted++) {
        const size_t trees = trees_in_top_layers(params, counted);
        if (trees > MAX_CACHE_BYTES / bytes_per_tree(params))
            return 0;
        size = trees * bytes_per_tree(params) - wots_bytes(params);
    }
    return size;
}

unsigned lsm_cache_layers(const lanesmith_params *params, size_t size) {
    size_t candidate;
    for (unsigned layers = 1; (candidate = lanesmith_cache_size(params, layers)) != 0; layers++)
        if (candidate == size)
            return layers;
    return 0;
}
