/* traced_keygen NAME plain|leaky
 *
 * Makes a key from the file "seed", and writes the public key to the file "pk". Both are raw, since
 * a conversion would branch on them. "leaky" also lets the seed steer a loop. */
#include <stdio.h>
#include <string.h>

#include <lanesmith.h>

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    const lanesmith_params *params = lanesmith_params_by_name(argv[1]);
    FILE *in = fopen("seed", "rb"), *out = fopen("pk", "wb");
    if (in == NULL || out == NULL)
        return 2;
    uint8_t seed[96], pk[64], sk[128];
    const size_t seed_len = fread(seed, 1, sizeof seed, in);
    if (lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, seed, seed_len, NULL) != 0)
        return 1;
    if (strcmp(argv[2], "leaky") == 0)
        lanesmith_cache_size(params, seed[0] % 2);
    fwrite(pk, 1, lanesmith_public_key_size(params), out);
    return fclose(out) == 0 ? 0 : 1;
}
