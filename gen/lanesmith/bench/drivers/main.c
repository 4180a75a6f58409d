/* Usage: PROGRAM count|time INSTANCE THREADS MESSAGES
 *
 * Makes a key, signs, and verifies. `count` does each once and prints the signature; `time` repeats
 * each and prints the seconds and cycles of its quickest run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scheme.h"
#include "stopwatch.h"

enum {
    FEWEST_RUNS = 3
};
static const double SHORTEST_TIMING_SECONDS = 0.3;

static uint8_t seed[MAX_SEED_BYTES], message[MESSAGE_BYTES], signature[MAX_SIGNATURE_BYTES];
static int messages;

static int keygen(void) {
    return bench_keygen(seed);
}

static int sign(void) {
    return bench_sign(signature, message);
}

/* The work depends on the message. A wrong one is found out only at the root, after the same work
 * as a right one, so one signature serves for all and the slow instances sign only once. */
static int verify(void) {
    uint8_t other[MESSAGE_BYTES];
    memcpy(other, message, sizeof other);
    for (int i = 0; i < messages; i++, other[0]++)
        if ((bench_verify(signature, other) == 0) != (i == 0))
            return 1;
    return 0;
}

static int time_runs(const char *name, int (*operation)(void), int calls) {
    struct reading best = {0, 0};
    double spent = 0;
    for (int run = 0; run < FEWEST_RUNS || spent < SHORTEST_TIMING_SECONDS; run++) {
        const struct reading before = read_stopwatch();
        if (operation() != 0)
            return 1;
        const struct reading after = read_stopwatch();
        const double seconds = after.seconds - before.seconds;
        if (run == 0 || seconds < best.seconds)
            best = (struct reading){seconds, after.cycles - before.cycles};
        spent += seconds;
    }
    printf("%s %.9f %.0f\n", name, best.seconds / calls, best.cycles / calls);
    return 0;
}

static int succeeds(const char *name, int (*operation)(void), int calls, int is_timed) {
    if ((is_timed ? time_runs(name, operation, calls) : operation()) == 0)
        return 1;
    fprintf(stderr, "%s gave a wrong result\n", name);
    return 0;
}

/* A printf for each byte would be half of what qemu has to log. */
static void print_signature(size_t size) {
    static char text[2 * MAX_SIGNATURE_BYTES];
    for (size_t i = 0; i < size; i++) {
        text[2 * i] = "0123456789abcdef"[signature[i] >> 4];
        text[2 * i + 1] = "0123456789abcdef"[signature[i] & 15];
    }
    fwrite(text, 2, size, stdout);
}

int main(int argc, char **argv) {
    size_t size;
    if (argc != 5 || bench_prepare(argv[2], (unsigned)atoi(argv[3]), &size) != 0)
        return 2;
    const int is_timed = strcmp(argv[1], "time") == 0;
    messages = atoi(argv[4]);
    for (size_t i = 0; i < sizeof seed; i++)
        seed[i] = (uint8_t)i;
    for (size_t i = 0; i < sizeof message; i++)
        message[i] = (uint8_t)(0x80 + i);
    if (!succeeds("keygen", keygen, 1, is_timed) || !succeeds("sign", sign, 1, is_timed) ||
        !succeeds("verify", verify, messages, is_timed))
        return 1;
    if (!is_timed)
        print_signature(size);
    return 0;
}
