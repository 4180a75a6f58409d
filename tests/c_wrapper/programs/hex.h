/* Hex on the command line and on standard output. */
#ifndef HEX_H
#define HEX_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline int hex_digit(char digit) {
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

/* Takes lower case. Returns the number of bytes, or exits with 2. */
static inline size_t read_hex(uint8_t *out, size_t room, const char *text) {
    const size_t len = strlen(text) / 2;
    if (len > room || strspn(text, "0123456789abcdef") != 2 * len)
        exit(2);
    for (size_t i = 0; i < len; i++)
        out[i] = (uint8_t)(hex_digit(text[2 * i]) << 4 | hex_digit(text[2 * i + 1]));
    return len;
}

/* In pieces, since a call for each digit is slow under emulation. */
static inline void print_hex(const uint8_t *bytes, size_t len) {
    char text[1024];
    for (size_t i = 0, used = 0; i < len; i++) {
        text[used++] = "0123456789abcdef"[bytes[i] >> 4];
        text[used++] = "0123456789abcdef"[bytes[i] & 15];
        if (used == sizeof text || i + 1 == len) {
            fwrite(text, 1, used, stdout);
            used = 0;
        }
    }
    putchar('\n');
}

#endif
