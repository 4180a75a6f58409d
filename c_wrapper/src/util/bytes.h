/* Numbers in either byte order, at any alignment. */
#ifndef LSM_UTIL_BYTES_H
#define LSM_UTIL_BYTES_H

#include <stdint.h>

static inline uint32_t load_be32(const uint8_t *in) {
    return (uint32_t)in[0] << 24 | (uint32_t)in[1] << 16 | (uint32_t)in[2] << 8 | in[3];
}

static inline uint64_t load_be64(const uint8_t *in) {
    return (uint64_t)load_be32(in) << 32 | load_be32(in + 4);
}

static inline uint64_t load_le64(const uint8_t *in) {
    return __builtin_bswap64(load_be64(in));
}

static inline void store_be32(uint8_t *out, uint32_t value) {
    out[0] = (uint8_t)(value >> 24);
    out[1] = (uint8_t)(value >> 16);
    out[2] = (uint8_t)(value >> 8);
    out[3] = (uint8_t)value;
}

static inline void store_be64(uint8_t *out, uint64_t value) {
    store_be32(out, (uint32_t)(value >> 32));
    store_be32(out + 4, (uint32_t)value);
}

#endif
