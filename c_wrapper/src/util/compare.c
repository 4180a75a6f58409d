#include "util/compare.h"

bool lsm_same_bytes(const uint8_t *left, const uint8_t *right, size_t len) {
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < len; i++)
        difference = difference | (left[i] ^ right[i]);
    return difference == 0;
}
