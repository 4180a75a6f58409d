/* failing_threads THREADS ALLOWED
 *
 * Makes every kind of call with that many threads, when only the first ALLOWED of each call can
 * start. Link with --wrap=pthread_create,--wrap=pthread_join. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lanesmith_stream.h>

enum {
    ITEMS = 40,
    WORKER_STACK_BYTES = 256 * 1024
};

static int allowed, started, joined;
static uint8_t keys[32 + 64], sig[17088], cache[6640], output[sizeof sig];

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __real_pthread_join(pthread_t, void **);

static void require(bool holds, const char *promise) {
    if (!holds) {
        fprintf(stderr, "broken: %s\n", promise);
        exit(1);
    }
}

static bool is_blocked(int number) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, number);
}

static bool can_be_cancelled(void) {
    int state, unused;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    pthread_setcancelstate(state, &unused);
    return state == PTHREAD_CANCEL_ENABLE;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    size_t stack_bytes;
    pthread_attr_getstacksize(attributes, &stack_bytes);
    require(stack_bytes == WORKER_STACK_BYTES, "the stated stack size");
    require(is_blocked(SIGINT) && !is_blocked(SIGSEGV), "workers take only their own faults");
    if (started == allowed)
        return EAGAIN;
    started++;
    return __real_pthread_create(thread, attributes, run, argument);
}

int __wrap_pthread_join(pthread_t thread, void **result) {
    require(!can_be_cancelled(), "the caller outlives its workers");
    joined++;
    return __real_pthread_join(thread, result);
}

/* Prints the call, its code, the threads that it started, and whether its output is all zeros. */
static void report(const char *call, int code, size_t len) {
    require(joined == started, "every thread ends in the call");
    require(!is_blocked(SIGINT) && can_be_cancelled(), "the caller's state comes back");
    uint8_t bits = 0;
    for (size_t i = 0; i < len; i++)
        bits |= output[i];
    printf("%s %d %d %d\n", call, code, started, bits == 0);
    started = joined = 0;
    memset(output, 0xa5, sizeof output);
}

static int discard(void *user, const uint8_t *piece, size_t len) {
    (void)user, (void)piece, (void)len;
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    const lanesmith_params *params = lanesmith_params_by_name("SLH-DSA-SHA2-128f");
    const lanesmith_options options = {.threads = (uint32_t)strtoul(argv[1], NULL, 10)};
    allowed = atoi(argv[2]);
    uint8_t *pk = keys, *sk = keys + 32;
    if (lanesmith_keygen(params, pk, 32, sk, 64, NULL, 0, NULL) != 0 ||
        lanesmith_prepare_key(params, cache, sizeof cache, 2, sk, 64, NULL) != 0 ||
        lanesmith_sign(params, sig, sizeof sig, NULL, 0, sk, 64, NULL) != 0)
        return 1;
    memset(output, 0xa5, sizeof output);

    report("keygen", lanesmith_keygen(params, output, 32, output + 32, 64, NULL, 0, &options), 96);
    report("check", lanesmith_check_secret_key(params, sk, 64, &options), 0);
    report("sign", lanesmith_sign(params, output, sizeof sig, NULL, 0, sk, 64, &options),
           sizeof sig);
    report("prepare", lanesmith_prepare_key(params, output, sizeof cache, 2, sk, 64, &options),
           sizeof cache);
    report("prepared",
           lanesmith_sign_prepared(params, output, sizeof sig, NULL, 0, sk, 64, cache, sizeof cache,
                                   &options),
           sizeof sig);
    report("verify", lanesmith_verify(params, sig, sizeof sig, NULL, 0, pk, 32, &options), 0);

    lanesmith_batch_item items[ITEMS];
    int verdicts[ITEMS] = {0};
    for (int i = 0; i < ITEMS; i++)
        items[i] = (lanesmith_batch_item){sig, sizeof sig, NULL, 0, pk, 32, NULL};
    const int code = lanesmith_verify_batch(params, verdicts, items, ITEMS, &options);
    for (int i = 0; i < ITEMS; i++)
        require(verdicts[i] == code, "every verdict is the call's");
    report("batch", code, 0);

    lanesmith_sign_stream stream;
    lanesmith_sign_begin(&stream, params, sk, 64, &options);
    lanesmith_sign_rewind(&stream);
    report("stream", lanesmith_sign_end(&stream, discard, NULL), 0);
    return 0;
}
