/* The public kernel names. They are weak, and the library itself never calls them, so a program
 * may bring its own copy of either. */
#include <stdio.h>
#include <stdlib.h>

#include "backend/backend.h"
#include "lanesmith_hash.h"

static const struct kernels *kernels_or_abort(void) {
    const struct kernels *kernels;
    const int status = lsm_chosen_kernels(&kernels);
    if (status != LANESMITH_OK) {
        fprintf(stderr, "lanesmith: %s\n", lanesmith_strerror(status));
        abort();
    }
    return kernels;
}

__attribute__((weak)) void lanesmith_sha256x4_words(uint32_t state[8][4], const uint32_t w[16][4]) {
    kernels_or_abort()->sha256x4_words(state, w);
}

__attribute__((weak)) void lanesmith_sha256x4_blocks(uint32_t state[8][4],
                                                     const uint8_t *const in[4], size_t blocks) {
    kernels_or_abort()->sha256x4_blocks(state, in, blocks);
}
