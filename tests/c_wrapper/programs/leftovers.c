/* leftovers NAME OPERATION wipe|keep SEED_HEX
 *
 * Runs one operation on a painted stack, then prints as lines of hex the vector registers, that
 * stack, the signing stream, and the registers and used stack of the last worker thread. "keep"
 * turns the library's wipe of registers and stacks off, to show what it removes. Link with
 * --wrap=lsm_wipe_scratch,--wrap=pthread_create. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif

#include <pthread.h>
#include <stdbool.h>

#include <lanesmith_stream.h>

#include "hex.h"
#include "painted_stack.h"
#include "registers.h"

static _Alignas(16) uint8_t registers[REGISTER_BYTES], worker_registers[REGISTER_BYTES];
static _Alignas(4096) uint8_t worker_stack[256 * 1024];
static uint8_t seed[96], pk[64], sk[128], sig[49856], cache[992], msg[200];
static size_t n;
static lanesmith_sign_stream stream;
static const lanesmith_options options = {.deterministic = 1}, two_threads = {.threads = 2};
static const lanesmith_params *params;
static bool wiping;
static int (*operation)(void);
static int code;

void __real_lsm_wipe_scratch(void);

void __wrap_lsm_wipe_scratch(void) {
    if (wiping)
        __real_lsm_wipe_scratch();
}

static int keygen(void) {
    return lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, seed, 3 * n, NULL);
}

static int check(void) {
    return lanesmith_check_secret_key(params, sk, 4 * n, NULL);
}

static int sign(void) {
    return lanesmith_sign(params, sig, sizeof sig, NULL, 0, sk, 4 * n, &options);
}

static int sign_and_verify(void) {
    static const lanesmith_options checked = {.deterministic = 1, .verify_after_sign = 1};
    return lanesmith_sign(params, sig, sizeof sig, NULL, 0, sk, 4 * n, &checked);
}

static int verify(void) {
    return lanesmith_verify(params, sig, lanesmith_signature_size(params), NULL, 0, pk, 2 * n,
                            NULL);
}

static int split_keygen(void) {
    return lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, seed, 3 * n, &two_threads);
}

static int split_sign(void) {
    return lanesmith_sign(params, sig, sizeof sig, NULL, 0, sk, 4 * n, &two_threads);
}

static int prepare(void) {
    return lanesmith_prepare_key(params, cache, sizeof cache, 1, sk, 4 * n, NULL);
}

static int sign_prepared(void) {
    return lanesmith_sign_prepared(params, sig, sizeof sig, NULL, 0, sk, 4 * n, cache,
                                   lanesmith_cache_size(params, 1), &options);
}

static int batch(void) {
    static lanesmith_batch_item items[8];
    static int verdicts[8];
    for (unsigned i = 0; i < 8; i++)
        items[i] =
            (lanesmith_batch_item){sig, lanesmith_signature_size(params), NULL, 0, pk, 2 * n, NULL};
    return lanesmith_verify_batch(params, verdicts, items, 8, &two_threads);
}

static int begin(void) {
    return lanesmith_sign_begin(&stream, params, sk, 4 * n, &options);
}

static int add_message(void) {
    return lanesmith_sign_message(&stream, msg, sizeof msg);
}

static int start_second_pass(void) {
    return lanesmith_sign_rewind(&stream);
}

static int abandon(void) {
    const int status = begin();
    lanesmith_sign_abort(&stream);
    return status;
}

static int discard(void *user, const uint8_t *piece, size_t len) {
    (void)user, (void)piece, (void)len;
    return 0;
}

static int sign_in_pieces(void) {
    begin();
    start_second_pass();
    return lanesmith_sign_end(&stream, discard, NULL);
}

static const struct {
    const char *name;
    int (*run)(void);
} operations[] = {
    {"keygen", keygen},
    {"check", check},
    {"sign", sign},
    {"verified", sign_and_verify},
    {"verify", verify},
    {"begin", begin},
    {"message", add_message},
    {"rewind", start_second_pass},
    {"abandon", abandon},
    {"stream", sign_in_pieces},
    {"split-keygen", split_keygen},
    {"split-sign", split_sign},
    {"prepare", prepare},
    {"prepared", sign_prepared},
    {"batch", batch},
};

static void run_and_save_registers(void) {
    code = operation();
    save_registers(registers);
}

static void *(*run_worker)(void *);

static void *run_worker_and_save_registers(void *argument) {
    run_worker(argument);
    save_registers(worker_registers);
    return NULL;
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    (void)attributes;
    pthread_attr_t own_stack;
    pthread_attr_init(&own_stack);
    pthread_attr_setstack(&own_stack, worker_stack, sizeof worker_stack);
    run_worker = run;
    const int status =
        __real_pthread_create(thread, &own_stack, run_worker_and_save_registers, argument);
    pthread_attr_destroy(&own_stack);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 5)
        return 2;
    params = lanesmith_params_by_name(argv[1]);
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        if (strcmp(argv[2], operations[i].name) == 0)
            operation = operations[i].run;
    if (operation == NULL)
        return 2;
    wiping = strcmp(argv[3], "wipe") == 0;
    n = read_hex(seed, sizeof seed, argv[4]) / 3;

    const bool verifies = operation == verify || operation == batch;
    const bool continues = operation == add_message || operation == start_second_pass;
    if (keygen() != LANESMITH_OK || (verifies && sign() != LANESMITH_OK) ||
        (continues && begin() != LANESMITH_OK) ||
        (operation == sign_prepared && prepare() != LANESMITH_OK))
        return 1;
    run_on_painted_stack(run_and_save_registers);
    print_hex(registers, sizeof registers);
    print_hex(stack, sizeof stack);
    print_hex((const uint8_t *)&stream, sizeof stream);
    print_hex(worker_registers, sizeof worker_registers);
    size_t unused = run_worker == NULL ? sizeof worker_stack : 0;
    while (unused < sizeof worker_stack && worker_stack[unused] == 0)
        unused++;
    print_hex(worker_stack + unused, sizeof worker_stack - unused);
    return code == LANESMITH_OK ? 0 : 1;
}
