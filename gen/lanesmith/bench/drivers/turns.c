#include "turns.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Long enough to warm the caches after another contender, and shorter than most disturbances. */
static const double TURN_SECONDS = 0.004;
/* A longer run may never get the processor to itself, and dwarfs the cost of asking about that. */
static const double LONG_SECONDS = 0.002;

struct reading {
    double seconds;
    double cycles; /* In user mode, over all threads. Always 0 without a counter. */
};

static int open_cycle_counter(void) {
    struct perf_event_attr event = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof event,
        .config = PERF_COUNT_HW_CPU_CYCLES,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
}

static double cycles_now(int counter) {
    uint64_t cycles;
    if (counter < 0 || read(counter, &cycles, sizeof cycles) != sizeof cycles)
        return 0;
    return (double)cycles;
}

/* Not CPU time: a virtual machine subtracts stolen time late, so a run could seem too fast. */
static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* How long this thread has waited for a processor that other programs had. 0 if unknown. */
static double seconds_waited(int statistics) {
    char text[96] = "";
    unsigned long long nanoseconds;
    if (statistics < 0 || pread(statistics, text, sizeof text - 1, 0) <= 0 ||
        sscanf(text, "%*u %llu", &nanoseconds) != 1)
        return 0;
    return (double)nanoseconds * 1e-9;
}

static int take_turn(const struct operation *operation, int counter, int statistics,
                     double *shortest) {
    struct reading best[MAX_CASES] = {{0, 0}};
    const double end = seconds_now() + TURN_SECONDS;
    do {
        for (int which = 0; which < operation->cases; which++) {
            /* Waits are read inside the interval, so none outside it is ever subtracted. */
            const int waits = *shortest > LONG_SECONDS ? statistics : -1;
            const double cycles = cycles_now(counter), start = seconds_now();
            const double earlier = seconds_waited(waits);
            if (operation->run(which) != 0) {
                fprintf(stderr, "%s gave a wrong result\n", operation->name);
                return 1;
            }
            const double waited = seconds_waited(waits) - earlier;
            const double seconds = seconds_now() - start - waited;
            *shortest = seconds < *shortest ? seconds : *shortest;
            if (best[which].seconds == 0 || seconds < best[which].seconds)
                best[which] = (struct reading){seconds, cycles_now(counter) - cycles};
        }
    } while (seconds_now() < end);
    for (int which = 0; which < operation->cases; which++)
        printf("%.6e %.6e ", best[which].seconds / operation->calls,
               best[which].cycles / operation->calls);
    return puts("") == EOF || fflush(stdout) != 0;
}

int take_turns(const struct operation *operations, size_t count, unsigned threads) {
    const int counter = open_cycle_counter();
    /* While one of several threads waits, the others work on. */
    const int statistics = threads == 1 ? open("/proc/thread-self/schedstat", O_RDONLY) : -1;
    double shortest[MAX_OPERATIONS];
    for (size_t i = 0; i < MAX_OPERATIONS; i++)
        shortest[i] = HUGE_VAL;
    char name[64];
    while (scanf("%63s", name) == 1) {
        size_t i = 0;
        while (i < count && strcmp(name, operations[i].name) != 0)
            i++;
        if (i == count || i >= MAX_OPERATIONS || operations[i].cases > MAX_CASES) {
            fprintf(stderr, "there is no operation %s within the limits of turns.h\n", name);
            return 2;
        }
        if (take_turn(&operations[i], counter, statistics, &shortest[i]) != 0)
            return 1;
    }
    return 0;
}
