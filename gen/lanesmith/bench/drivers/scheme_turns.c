/* Usage: PROGRAM write|time INSTANCE THREADS MESSAGE_BYTES MESSAGES SIGNATURES FILE
 *
 * `write` signs the first SIGNATURES of the messages into FILE. `time` takes turns at keygen, sign
 * and verify, and checks every result against FILE. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scheme.h"
#include "turns.h"

static uint8_t seed[MAX_SEED_BYTES], fresh[MAX_SIGNATURE_BYTES], *message, *given;
static size_t message_bytes, size;
static int signatures;

static const uint8_t *nth_message(int which) {
    message[0] = (uint8_t)(FIRST_MESSAGE_BYTE + which);
    return message;
}

/* A wrong key shows in the next signature. */
static int keygen(int which) {
    (void)which;
    return bench_keygen(seed);
}

static int sign(int which) {
    fresh[size - 1] = (uint8_t)~given[size - 1];
    return bench_sign(fresh, nth_message(which), message_bytes) != 0 ||
           memcmp(fresh, given, size) != 0;
}

static int verify(int which) {
    const uint8_t *signature = given + (size_t)(which % signatures) * size;
    const int accepted = bench_verify(signature, nth_message(which), message_bytes) == 0;
    return accepted != (which < signatures);
}

static int fail(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    return 1;
}

static int write_signatures(FILE *file) {
    for (int which = 0; which < signatures; which++)
        if (bench_sign(fresh, nth_message(which), message_bytes) != 0 ||
            fwrite(fresh, size, 1, file) != 1)
            return fail("a signature could not be made or written");
    return fclose(file) == 0 ? 0 : fail("the signatures could not be written");
}

static int time_operations(FILE *file, int messages, unsigned threads) {
    if (fread(given, size, (size_t)signatures, file) != (size_t)signatures)
        return fail("the signatures could not be read");
    memcpy(fresh, given, size);
    fresh[size - 1] ^= 1;
    if (bench_verify(fresh, nth_message(0), message_bytes) == 0)
        return fail("verify accepted a damaged signature");
    const struct operation operations[] = {
        {"keygen", keygen, 1, 1},
        {"sign", sign, 1, 1},
        {"verify", verify, messages, 1},
    };
    return take_turns(operations, sizeof operations / sizeof *operations, threads);
}

int main(int argc, char **argv) {
    const unsigned threads = argc == 8 ? (unsigned)atoi(argv[3]) : 0;
    if (threads == 0 || bench_prepare(argv[2], threads, &size) != 0)
        return 2;
    const int is_timed = strcmp(argv[1], "time") == 0;
    message_bytes = (size_t)strtoull(argv[4], NULL, 10);
    signatures = atoi(argv[6]);
    message = malloc(message_bytes);
    given = calloc((size_t)signatures, size);
    if (message == NULL || given == NULL)
        return fail("there is not enough memory for the message");
    FILE *file = fopen(argv[7], is_timed ? "rb" : "wb");
    if (file == NULL)
        return fail("the file of signatures could not be opened");
    count_up(seed, sizeof seed, 0);
    count_up(message, message_bytes, FIRST_MESSAGE_BYTE);
    if (keygen(0) != 0)
        return fail("keygen failed");
    return is_timed ? time_operations(file, atoi(argv[5]), threads) : write_signatures(file);
}
