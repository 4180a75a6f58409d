/* SHA-256 of a message in each lane, for the hash API. */
#include "family/wide/transpose.h"
#include "util/wipe.h"

/* As sha256x4_blocks; state is [8][LANES]. */
static void sha256_wide_blocks(uint32_t *state, const uint8_t *const in[], size_t blocks) {
    typedef uint8_t bytes __attribute__((vector_size(sizeof(vec32))));
#define BYTES_REVERSED(lane) 4 * lane + 3, 4 * lane + 2, 4 * lane + 1, 4 * lane
    vec32 block[BLOCK_WORDS];
    for (size_t at = 0; at < blocks * SHA256_BLOCK_BYTES;) {
        for (vec32 *words = block; words < block + BLOCK_WORDS; words += LANES) {
#pragma GCC unroll 16
            for (unsigned lane = 0; lane < LANES; lane++) {
                bytes row;
                memcpy(&row, in[lane] + at, sizeof row);
                words[lane] = (vec32)SHUFFLE(row, row, EACH_LANE(BYTES_REVERSED));
            }
            transpose(words);
            at += sizeof(vec32);
        }
        sha2_kernels.sha256((lane_words *)state, const_rows(block));
    }
    lsm_wipe(block, sizeof block);
}
