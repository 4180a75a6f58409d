/* Usage: PROGRAM WORD WORD WORD WORD
 *
 * Takes turns at Keccak-f[1600] on one state and on four: ours, or with -DAWS_LC that library's.
 * Word i, in hex, must open SHAKE256 of the one-byte message i. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "turns.h"

enum {
    RATE = 136,
    CALLS = 200
};

#ifdef AWS_LC
#include <openssl/boringssl_prefix_symbols.h>

void sha3_keccak_f1600(uint64_t state[25], const uint64_t iota[24]);
void sha3_keccak4_f1600_alt(uint64_t state[4][25], const uint64_t iota[24], const uint8_t *by_8,
                            const uint8_t *by_56);

static uint64_t iota[24];
static _Alignas(32) uint8_t by_8[32], by_56[32]; /* Byte shuffles that rotate each word. */

/* The round constants are those of FIPS 202, algorithms 5 and 6. */
static void fill_tables(void) {
    unsigned shifter = 1;
    for (int i = 0; i < 24 * 7; i++) {
        iota[i / 7] |= (uint64_t)(shifter & 1) << ((1 << i % 7) - 1);
        shifter = shifter << 1 ^ (shifter & 0x80 ? 0x171 : 0);
    }
    for (int i = 0; i < 32; i++) {
        by_8[i] = (uint8_t)((i & 8) | ((i + 7) & 7));
        by_56[i] = (uint8_t)((i & 8) | ((i + 1) & 7));
    }
}

#define PERMUTE_ONE(state) sha3_keccak_f1600(state, iota)
#define PERMUTE_FOUR(states) sha3_keccak4_f1600_alt(states, iota, by_8, by_56)
#else
#include <lanesmith_hash.h>

static void fill_tables(void) {
}

#define PERMUTE_ONE lanesmith_keccakf1600
#define PERMUTE_FOUR lanesmith_keccakf1600x4
#endif

static _Alignas(64) uint64_t states[4][25];

static int one(int which) {
    for (int i = 0; i < CALLS; i++)
        PERMUTE_ONE(states[which]);
    return 0;
}

static int four(int which) {
    (void)which;
    for (int i = 0; i < CALLS; i++)
        PERMUTE_FOUR(states);
    return 0;
}

static int is_right(char **words) {
    uint64_t single[25];
    for (int i = 0; i < 4; i++) {
        states[i][0] = 0x1f00 | (uint64_t)i;
        states[i][RATE / 8 - 1] = 1ull << 63;
    }
    memcpy(single, states[0], sizeof single);
    PERMUTE_ONE(single);
    PERMUTE_FOUR(states);
    for (int i = 0; i < 4; i++)
        if (states[i][0] != strtoull(words[i], NULL, 16))
            return 0;
    return memcmp(single, states[0], sizeof single) == 0;
}

int main(int argc, char **argv) {
    fill_tables();
    if (argc != 5 || !is_right(argv + 1)) {
        fputs("the permutation gave a wrong state\n", stderr);
        return 1;
    }
    const struct operation operations[] = {
        {"keccakf1600", one, 1, CALLS},
        {"keccakf1600x4", four, 1, CALLS},
    };
    return take_turns(operations, sizeof operations / sizeof *operations, 1);
}
