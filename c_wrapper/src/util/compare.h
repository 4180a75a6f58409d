/* Comparing values that derive from a secret. */
#ifndef LSM_UTIL_COMPARE_H
#define LSM_UTIL_COMPARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Unlike memcmp, it reveals only the verdict, not where the first difference lies. */
static inline bool same_bytes(const uint8_t *left, const uint8_t *right, size_t len) {
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < len; i++)
        difference = difference | (left[i] ^ right[i]);
    return difference == 0;
}

#endif
