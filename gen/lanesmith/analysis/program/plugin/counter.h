/* What the counter's files share. ../trace.py writes its request and reads its results. */
#ifndef COUNTER_COUNTER_H
#define COUNTER_COUNTER_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NO_REGION = -1,
    MAX_SAMPLES = 256
};

enum ending {
    ENDS_OTHERWISE,
    ENDS_IN_CALL,
    ENDS_IN_RETURN
};

/* Straight-line code, as qemu translated it. */
struct block {
    struct block *next;
    size_t id, length;
    uint64_t address, file_offset;
    const char *file; /* Empty for code that no file holds. */
    int opens_region;
    enum ending ending;
    uint32_t words[];
};

struct runs {
    uint64_t count, count_before_period;
    const struct block *block;
};

struct sample {
    size_t length;
    uint32_t *words;
};

/* What one thread executed in one region. */
struct tally {
    struct tally *next;
    int region;
    uint64_t calls, instructions;
    struct runs *runs; /* By block id. */
    size_t capacity;
    /* Sample i starts at instruction i * stride. */
    struct sample samples[MAX_SAMPLES];
    size_t full_samples;
    uint64_t stride, next_sampled;
    /* The cache lines of code that each period touched. */
    size_t *lines, periods;
    uint64_t period_end;
};

struct tally *tally_new(int region);
void tally_block(struct tally *tally, const struct block *block);
void tally_write(struct tally *tally, FILE *index, FILE *samples);

/* The file that is mapped at an address of qemu's own. The name stays valid for good. */
const char *mapped_file(const void *address, uint64_t *offset);
void forget_mappings(void);

/* The new part is zero. A plugin has no way to report a failure but to stop. */
static inline void *grow(void *memory, size_t old_size, size_t size) {
    char *grown = realloc(memory, size);
    if (grown == NULL) {
        fputs("the instruction counter ran out of memory\n", stderr);
        abort();
    }
    memset(grown + old_size, 0, size - old_size);
    return grown;
}

#endif
