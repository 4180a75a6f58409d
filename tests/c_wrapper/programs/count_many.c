/* Hashes messages of the lengths given as arguments, and prints how many four-way compressions the
 * generated kernel did. Link with --wrap for it. */
#include <stdio.h>
#include <stdlib.h>

#include <lanesmith_hash.h>

enum {
    MOST_MESSAGES = 1000
};

void __real_lanesmith_a72_sha256x4_blocks(uint32_t state[8][4], const uint8_t *const in[4],
                                          size_t blocks);

static size_t compressions;

void __wrap_lanesmith_a72_sha256x4_blocks(uint32_t state[8][4], const uint8_t *const in[4],
                                          size_t blocks) {
    compressions += blocks;
    __real_lanesmith_a72_sha256x4_blocks(state, in, blocks);
}

int main(int argc, char **argv) {
    static uint8_t zeros[1 << 16], digests[MOST_MESSAGES][32];
    static const uint8_t *messages[MOST_MESSAGES];
    static size_t lengths[MOST_MESSAGES];
    const size_t count = (size_t)argc - 1;
    if (count > MOST_MESSAGES)
        return 2;
    for (size_t i = 0; i < count; i++) {
        messages[i] = zeros;
        lengths[i] = strtoul(argv[i + 1], NULL, 10);
        if (lengths[i] > sizeof zeros)
            return 2;
    }
    const int code = lanesmith_sha256_many(digests, messages, lengths, count);
    printf("%zu\n", compressions);
    return code;
}
