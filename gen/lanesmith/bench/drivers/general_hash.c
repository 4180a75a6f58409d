/* Usage: PROGRAM LENGTH. Hashes four messages and prints the digests. Every byte of message i is i.
 */
#include <lanesmith_hash.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    static uint8_t messages[4][4096], out[4][32];
    const size_t length = argc == 2 ? strtoul(argv[1], NULL, 10) : SIZE_MAX;
    const char *backend; /* Chosen here, so that choosing is not counted. */
    if (length > sizeof *messages || lanesmith_backend(&backend) != 0)
        return 2;
    const uint8_t *in[4];
    for (int i = 0; i < 4; i++)
        in[i] = memset(messages[i], i, length);
    if (lanesmith_sha256x4(out, in, length) != 0)
        return 1;
    for (int i = 0; i < 4; i++)
        for (size_t j = 0; j < sizeof out[i]; j++)
            printf("%02x", out[i][j]);
    return 0;
}
