/* SHA-256 of four whole messages of one length. */
#include <string.h>

#include "hash/sha256.h"
#include "lanesmith_hash.h"
#include "util/bytes.h"
#include "util/lanes.h"
#include "util/wipe.h"

static void absorb_tails(const struct kernels *kernels, uint32_t state[8][LANES],
                         const uint8_t *const in[LANES], size_t len) {
    _Alignas(word4) uint8_t tails[LANES][2 * SHA256_BLOCK_BYTES];
    const uint8_t *const padded[LANES] = {tails[0], tails[1], tails[2], tails[3]};
    const size_t rest = len % SHA256_BLOCK_BYTES;
    size_t blocks = 0;
    for (unsigned lane = 0; lane < LANES; lane++) {
        if (rest > 0)
            memcpy(tails[lane], in[lane] + (len - rest), rest);
        blocks = lsm_sha256_pad(tails[lane], len);
    }
    kernels->sha256x4_blocks(state, padded, blocks);
    lsm_wipe(tails, sizeof tails);
}

int lanesmith_sha256x4(uint8_t out[4][32], const uint8_t *const in[4], size_t len) {
    if (out == NULL || in == NULL)
        return LANESMITH_ERR_NULL_POINTER;
    for (unsigned lane = 0; lane < LANES; lane++)
        if (in[lane] == NULL && len > 0)
            return LANESMITH_ERR_NULL_POINTER;
    const struct kernels *kernels;
    const int status = lsm_chosen_kernels(&kernels);
    if (status != LANESMITH_OK)
        return status;

    _Alignas(word4) uint32_t state[8][LANES];
    for (unsigned i = 0; i < 8; i++)
        for (unsigned lane = 0; lane < LANES; lane++)
            state[i][lane] = lsm_sha256_initial_state[i];
    if (len >= SHA256_BLOCK_BYTES)
        kernels->sha256x4_blocks(state, in, len / SHA256_BLOCK_BYTES);
    absorb_tails(kernels, state, in, len);
    for (unsigned lane = 0; lane < LANES; lane++)
        for (unsigned i = 0; i < 8; i++)
            store_be32(out[lane] + 4 * i, state[i][lane]);
    lsm_wipe(state, sizeof state);
    return LANESMITH_OK;
}
