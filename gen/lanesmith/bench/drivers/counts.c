/* Stands in for turns.c, in a program whose kernels were assembled with counters. It runs each
 * operation once, and prints lines of OPERATION SYMBOL PASSES: for the mean call, how often that
 * kernel was entered, and then how often each of its loops ran. */
#include <stdint.h>
#include <stdio.h>

#include "turns.h"

struct counter {
    uint64_t passes;
    const char *symbol;
};

/* The linker defines these around the section. */
extern struct counter __start_bench_counters[], __stop_bench_counters[];

int take_turns(const struct operation *operations, size_t count, unsigned threads) {
    (void)threads;
    for (const struct operation *each = operations; each < operations + count; each++) {
        for (struct counter *c = __start_bench_counters; c < __stop_bench_counters; c++)
            c->passes = 0;
        for (int which = 0; which < each->cases; which++)
            if (each->run(which) != 0)
                return 1;
        for (struct counter *c = __start_bench_counters; c < __stop_bench_counters; c++)
            printf("%s %s %f\n", each->name, c->symbol,
                   (double)c->passes / each->cases / each->calls);
    }
    return 0;
}
