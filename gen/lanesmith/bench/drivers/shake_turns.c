/* Usage: PROGRAM WORD WORD
 *
 * Takes turns at one block of SHAKE's output for 1, 2, 4 and 8 messages of 4,096 zeros. Times are
 * for one byte. The words, in hex, must open the outputs of SHAKE128 and SHAKE256. */
#include <lanesmith_hash.h>
#include <stdlib.h>
#include <string.h>

#include "turns.h"

enum {
    BYTES = 4096,
    MOST = 8,
    RATE_128 = 168,
    RATE_256 = 136
};

static uint8_t messages[MOST][BYTES], out[MOST * RATE_128];
static const uint8_t *in[MOST];
static size_t lengths[MOST];
static uint64_t first_word[2];

static int hash(int is_256, size_t count) {
    const size_t rate = is_256 ? RATE_256 : RATE_128;
    uint8_t *last = out + (count - 1) * rate;
    memset(last, 0, sizeof *first_word);
    const int status =
        count == 1 ? (is_256 ? lanesmith_shake256 : lanesmith_shake128)(out, rate, in[0], BYTES)
                   : (is_256 ? lanesmith_shake256_many : lanesmith_shake128_many)(out, rate, in,
                                                                                  lengths, count);
    return status != 0 || memcmp(last, &first_word[is_256], sizeof *first_word) != 0;
}

#define EACH_WIDTH(DO, bits) DO(bits, 1) DO(bits, 2) DO(bits, 4) DO(bits, 8)
#define DEFINE(bits, count)                                                                        \
    static int shake##bits##x##count(int which) {                                                  \
        (void)which;                                                                               \
        return hash(bits == 256, count);                                                           \
    }
#define LIST(bits, count) {"shake" #bits "x" #count, shake##bits##x##count, 1, count * BYTES},

EACH_WIDTH(DEFINE, 128)
EACH_WIDTH(DEFINE, 256)

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    for (int i = 0; i < 2; i++)
        first_word[i] = strtoull(argv[i + 1], NULL, 16);
    for (int i = 0; i < MOST; i++) {
        memset(messages[i], 0, BYTES); /* Untouched pages would all be one page. */
        in[i] = messages[i];
        lengths[i] = BYTES;
    }
    const struct operation operations[] = {EACH_WIDTH(LIST, 128) EACH_WIDTH(LIST, 256)};
    return take_turns(operations, sizeof operations / sizeof *operations, 1);
}
