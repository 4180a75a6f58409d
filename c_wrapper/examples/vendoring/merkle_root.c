/* Prints the root of a Merkle tree of eight leaves, with one vendored kernel and no library:
 *
 *     cc merkle_root.c sha256x4_fixed64.S -o merkle_root */
#include <stdio.h>
#include <string.h>

#include "sha256x4_fixed64.h"

int main(void) {
    uint8_t nodes[8][32];
    for (int leaf = 0; leaf < 8; leaf++)
        memset(nodes[leaf], leaf, sizeof nodes[leaf]);

    /* Two neighbours are one 64-byte message, and their parent takes its place in the front half.
     */
    for (int width = 8; width > 1; width /= 2)
        lanesmith_sha256x4_fixed64(nodes, (const uint8_t (*)[64])nodes);

    for (int i = 0; i < 32; i++)
        printf("%02x", nodes[0][i]);
    printf("\n");
    return 0;
}
