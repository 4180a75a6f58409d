/* racing apart|together
 *
 * Two threads sign with one prepared key, each on threads of its own, for ThreadSanitizer to watch.
 * "together" gives both the same output, to show that it sees a race inside the library. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lanesmith.h>

enum {
    SIG_BYTES = 17088,
    ITEMS = 9
};

static const lanesmith_params *params;
static uint8_t pk[32], sk[64], cache[6640], sigs[2][SIG_BYTES];

static void check(int code) {
    if (code != LANESMITH_OK) {
        fprintf(stderr, "%s\n", lanesmith_strerror(code));
        exit(1);
    }
}

static void *sign(void *sig) {
    const lanesmith_options options = {.threads = 3};
    check(lanesmith_sign_prepared(params, sig, SIG_BYTES, NULL, 0, sk, sizeof sk, cache,
                                  sizeof cache, &options));
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    params = lanesmith_params_by_name("SLH-DSA-SHA2-128f");
    const lanesmith_options options = {.threads = 2};
    check(lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, NULL, 0, &options));
    check(lanesmith_prepare_key(params, cache, sizeof cache, 2, sk, sizeof sk, &options));

    pthread_t other;
    if (pthread_create(&other, NULL, sign, sigs[strcmp(argv[1], "apart") == 0]) != 0)
        return 1;
    sign(sigs[0]);
    pthread_join(other, NULL);

    lanesmith_batch_item items[ITEMS];
    int verdicts[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        items[i] = (lanesmith_batch_item){sigs[i % 2], SIG_BYTES, NULL, 0, pk, sizeof pk, NULL};
    check(lanesmith_verify_batch(params, verdicts, items, ITEMS, &options));
    return 0;
}
