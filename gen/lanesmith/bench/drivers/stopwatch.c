#include "stopwatch.h"

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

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

struct reading read_stopwatch(void) {
    static int is_open, counter;
    if (!is_open)
        counter = open_cycle_counter();
    is_open = 1;
    uint64_t cycles;
    if (counter < 0 || read(counter, &cycles, sizeof cycles) != sizeof cycles)
        cycles = 0;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (struct reading){(double)now.tv_sec + (double)now.tv_nsec * 1e-9, (double)cycles};
}
