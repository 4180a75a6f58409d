/* Compresses a block of zeros with each public kernel, and says how far it got. */
#include <stdio.h>
#include <string.h>

#include <lanesmith_hash.h>

int main(void) {
    static const uint32_t words[16][4];
    static const uint8_t block[64];
    const uint8_t *const blocks[4] = {block, block, block, block};
    uint32_t from_words[8][4] = {{0}}, from_blocks[8][4] = {{0}};

    lanesmith_sha256x4_words(from_words, words);
    puts("words ran");
    fflush(stdout);
    lanesmith_sha256x4_blocks(from_blocks, blocks, 1);
    puts(memcmp(from_words, from_blocks, sizeof from_words) ? "blocks differs" : "blocks agrees");
    return 0;
}
