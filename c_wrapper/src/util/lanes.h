/* One 32-bit word in each of four lanes. The vector extension of gcc and clang gives every
 * operator lane by lane, in one instruction where the machine has one. */
#ifndef LSM_UTIL_LANES_H
#define LSM_UTIL_LANES_H

#include <stdint.h>

enum {
    LANES = 4,
    LOG_LANES = 2
};
_Static_assert(LANES == 1 << LOG_LANES, "LOG_LANES follows LANES");

typedef uint32_t word4 __attribute__((vector_size(LANES * sizeof(uint32_t))));

static inline word4 broadcast(uint32_t value) {
    return (word4){value, value, value, value};
}

static inline word4 consecutive(uint32_t first) {
    return first + (word4){0, 1, 2, 3};
}

#endif
