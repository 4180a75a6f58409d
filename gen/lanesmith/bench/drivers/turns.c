#include "turns.h"

#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Long enough to warm the caches after another contender, and shorter than most disturbances. */
static const double TURN_SECONDS = 0.004;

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

static int take_turn(const struct operation *operation, int counter) {
    struct reading best[MAX_CASES] = {{0, 0}};
    const double end = seconds_now() + TURN_SECONDS;
    do {
        for (int which = 0; which < operation->cases; which++) {
            const double cycles = cycles_now(counter), start = seconds_now();
            if (operation->run(which) != 0) {
                fprintf(stderr, "%s gave a wrong result\n", operation->name);
                return 1;
            }
            const double seconds = seconds_now() - start;
            if (best[which].seconds == 0 || seconds < best[which].seconds)
                best[which] = (struct reading){seconds, cycles_now(counter) - cycles};
        }
    } while (seconds_now() < end);
    for (int which = 0; which < operation->cases; which++)
        printf("%.6e %.6e ", best[which].seconds / operation->calls,
               best[which].cycles / operation->calls);
    return puts("") == EOF || fflush(stdout) != 0;
}

int take_turns(const struct operation *operations, size_t count) {
    const int counter = open_cycle_counter();
    char name[64];
    while (scanf("%63s", name) == 1) {
        size_t i = 0;
        while (i < count && strcmp(name, operations[i].name) != 0)
            i++;
        if (i == count || operations[i].cases > MAX_CASES) {
            fprintf(stderr, "there is no operation %s of at most %d cases\n", name, MAX_CASES);
            return 2;
        }
        if (take_turn(&operations[i], counter) != 0)
            return 1;
    }
    return 0;
}
