/* Stands in for the KAT program's AES generator, which needs OpenSSL. The file "draws" holds each
 * draw as two bytes of length and then its bytes. The program ends when they run out. */
#include <stdio.h>
#include <stdlib.h>

void randombytes_init(unsigned char *entropy, unsigned char *personalization) {
    (void)entropy;
    (void)personalization;
}

int randombytes(unsigned char *out, unsigned long long len) {
    static FILE *draws;
    if (draws == NULL && (draws = fopen("draws", "rb")) == NULL) {
        perror("draws");
        exit(1);
    }
    unsigned char size[2];
    if (fread(size, sizeof size, 1, draws) != 1)
        exit(0);
    if (len != size[0] * 256u + size[1] || fread(out, len, 1, draws) != 1) {
        fprintf(stderr, "the submission would not draw %llu bytes here\n", len);
        exit(1);
    }
    return 0;
}
