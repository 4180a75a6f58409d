/* Timing on this machine. Each contender is a process, and turns.py tells it whose turn it is. */
#ifndef BENCH_TURNS_H
#define BENCH_TURNS_H

#include <stddef.h>

enum {
    MAX_OPERATIONS = 16,
    MAX_CASES = 64
};

struct operation {
    const char *name;
    int (*run)(int which); /* One of the cases. It returns 0 if the result is right. */
    int cases;             /* Inputs that take different times. Each is timed apart. */
    int calls;             /* The time of one run is divided by this. */
};

/* For each name on standard input, repeats that operation for a few milliseconds. It then prints
 * a line with the seconds and cycles of each case's fastest run. Returns the exit status.
 * `threads` is how many the operations run on. */
int take_turns(const struct operation *operations, size_t count, unsigned threads);

#endif
