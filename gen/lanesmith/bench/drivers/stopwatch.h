/* Time, and processor cycles where the system lets a program count its own. */
#ifndef BENCH_STOPWATCH_H
#define BENCH_STOPWATCH_H

struct reading {
    double seconds;
    double cycles; /* In user mode, over all threads. Always 0 without a counter. */
};

struct reading read_stopwatch(void);

#endif
