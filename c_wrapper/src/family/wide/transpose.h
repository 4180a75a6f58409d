/* Transposes of 32-bit words, in patterns that x86-64 has one instruction for. */
#ifndef LSM_FAMILY_WIDE_TRANSPOSE_H
#define LSM_FAMILY_WIDE_TRANSPOSE_H

#include "util/lanes.h"

/* Within each four lanes: single lanes, or twos, from each source in turn. */
#define LOW_ONES(lane) (lane / 4 * 4 + lane / 2 % 2 + lane % 2 * LANES)
#define HIGH_ONES(lane) (LOW_ONES(lane) + 2)
#define LOW_TWOS(lane) (lane / 4 * 4 + lane % 2 + lane / 2 % 2 * LANES)
#define HIGH_TWOS(lane) (LOW_TWOS(lane) + 2)

/* Transposes each square of four lanes by itself. */
static inline void transpose_fours(vec32 out[4], vec32 a, vec32 b, vec32 c, vec32 d) {
    const vec32 ab = SHUFFLE(a, b, EACH_LANE(LOW_ONES)), cd = SHUFFLE(c, d, EACH_LANE(LOW_ONES));
    const vec32 ef = SHUFFLE(a, b, EACH_LANE(HIGH_ONES)), gh = SHUFFLE(c, d, EACH_LANE(HIGH_ONES));
    out[0] = SHUFFLE(ab, cd, EACH_LANE(LOW_TWOS));
    out[1] = SHUFFLE(ab, cd, EACH_LANE(HIGH_TWOS));
    out[2] = SHUFFLE(ef, gh, EACH_LANE(LOW_TWOS));
    out[3] = SHUFFLE(ef, gh, EACH_LANE(HIGH_TWOS));
}

#define EVEN_FOURS(lane) (lane / 4 * 8 + lane % 4)
#define ODD_FOURS(lane) (EVEN_FOURS(lane) + 4)

/* Transposes a whole square. */
static inline void transpose(vec32 square[LANES]) {
#pragma GCC unroll 4
    for (vec32 *four = square; four < square + LANES; four += 4)
        transpose_fours(four, four[0], four[1], four[2], four[3]);
#pragma GCC unroll 2
    for (unsigned span = 4; span < LANES; span *= 2) {
#pragma GCC unroll 16
        for (unsigned row = 0; row < LANES; row++) {
            if (row & span)
                continue;
            const vec32 a = square[row], b = square[row + span];
            square[row] = SHUFFLE(a, b, EACH_LANE(EVEN_FOURS));
            square[row + span] = SHUFFLE(a, b, EACH_LANE(ODD_FOURS));
        }
    }
}

#endif
