/* Numbers in either byte order, at any alignment. */
#ifndef LSM_UTIL_BYTES_H
#define LSM_UTIL_BYTES_H

#include <stdint.h>
#include <string.h>

#define EACH_BYTE UINT64_C(0x0101010101010101)

/* Between this machine's order and big-endian, either way. */
static inline uint32_t big_endian32(uint32_t value) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? value : __builtin_bswap32(value);
}

static inline uint64_t big_endian64(uint64_t value) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? value : __builtin_bswap64(value);
}

static inline uint32_t load_be32(const uint8_t *in) {
    uint32_t value;
    memcpy(&value, in, sizeof value);
    return big_endian32(value);
}

static inline uint64_t load_be64(const uint8_t *in) {
    uint64_t value;
    memcpy(&value, in, sizeof value);
    return big_endian64(value);
}

/* Between this machine's order and little-endian, either way. */
static inline uint64_t little_endian(uint64_t value) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap64(value);
}

static inline uint64_t load_le64(const uint8_t *in) {
    uint64_t value;
    memcpy(&value, in, sizeof value);
    return little_endian(value);
}

static inline void store_le64(uint8_t *out, uint64_t value) {
    value = little_endian(value);
    memcpy(out, &value, sizeof value);
}

static inline void store_be32(uint8_t *out, uint32_t value) {
    value = big_endian32(value);
    memcpy(out, &value, sizeof value);
}

static inline void store_be64(uint8_t *out, uint64_t value) {
    value = big_endian64(value);
    memcpy(out, &value, sizeof value);
}

#endif
