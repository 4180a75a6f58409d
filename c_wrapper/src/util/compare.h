/* Comparing values that derive from a secret. */
#ifndef LSM_UTIL_COMPARE_H
#define LSM_UTIL_COMPARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Unlike memcmp, it reveals only the verdict, not where the first difference lies. */
bool lsm_same_bytes(const uint8_t *left, const uint8_t *right, size_t len);

#endif
