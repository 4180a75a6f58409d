/* Hex on the command line and on standard output. */
#ifndef HEX_H
#define HEX_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the number of bytes, or exits with 2. */
static inline size_t read_hex(uint8_t *out, size_t room, const char *text) {
    const size_t len = strlen(text) / 2;
    for (size_t i = 0; i < len; i++) {
        const char pair[] = {text[2 * i], text[2 * i + 1], 0};
        if (i >= room || sscanf(pair, "%2hhx", &out[i]) != 1)
            exit(2);
    }
    return len;
}

static inline void print_hex(const uint8_t *bytes, size_t len) {
    for (size_t i = 0; i < len; i++) {
        putchar("0123456789abcdef"[bytes[i] >> 4]);
        putchar("0123456789abcdef"[bytes[i] & 15]);
    }
    putchar('\n');
}

#endif
