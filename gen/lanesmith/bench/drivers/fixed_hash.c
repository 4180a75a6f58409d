/* Hashes MESSAGES messages of 64 bytes, with hashtree's kernel or ours, and prints the digests.
 * Every byte of message i is i. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

void hashtree_sha256_neon_x4(uint8_t out[][32], uint8_t in[][64], uint64_t count);
void lanesmith_sha256x4_fixed64(uint8_t out[4][32], uint8_t in[4][64]);

int main(void) {
    static uint8_t in[MESSAGES][64], out[MESSAGES][32];
    for (int i = 0; i < MESSAGES; i++)
        memset(in[i], i, sizeof in[i]);
#ifdef HASHTREE
    hashtree_sha256_neon_x4(out, in, MESSAGES);
#else
    for (int i = 0; i < MESSAGES; i += 4)
        lanesmith_sha256x4_fixed64(out + i, in + i);
#endif
    for (int i = 0; i < MESSAGES; i++)
        for (size_t j = 0; j < sizeof out[i]; j++)
            printf("%02x", out[i][j]);
    return 0;
}
