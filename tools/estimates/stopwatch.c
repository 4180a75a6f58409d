/* stopwatch LIBRARY SYMBOL ARGUMENT...
 *
 * Prints the cycles of one call, among back-to-back calls with the same arguments. An argument is
 * "b" for a buffer, "p" for an array of pointers to buffers, or a number. Virtual machines hide
 * the cycle counter, so a chain of multiplications gives the clock. A run is long, because code
 * that nearly fills the operation cache takes hundreds of calls to settle in it. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ARGUMENTS = 8,
    POINTERS = 16,
    BUFFER_BYTES = 8192 + 576,
    PLACES = 5,
    RUNS = 6
};
enum {
    CHAIN = 20000,
    MULTIPLY_CYCLES = 3,
    RUN_NANOSECONDS = 400000
};

typedef void (*kernel)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                       uintptr_t);

static _Alignas(4096) uint8_t buffers[ARGUMENTS * (POINTERS + 1)][BUFFER_BYTES];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_chain(void) {
    uint64_t value = 3;
    double start = now();
    for (long i = 0; i < CHAIN; i += 10) {
        __asm__ volatile(".rept 10\n imul %0, %0\n .endr" : "+r"(value));
    }
    return now() - start;
}

/* `shift` moves the stack, since a load waits for any store whose address ends in the same bits. */
static double time_calls(kernel run, const uintptr_t *arguments, long calls, size_t shift) {
    volatile uint8_t gap[shift + 1];
    const uintptr_t a = arguments[0], b = arguments[1], c = arguments[2], d = arguments[3],
                    e = arguments[4], f = arguments[5], g = arguments[6], h = arguments[7];
    gap[0] = 0;
    double start = now();
    for (long i = gap[0]; i < calls; i++) {
        run(a, b, c, d, e, f, g, h);
    }
    return now() - start;
}

static void keep_least(double *least, double value) {
    if (*least == 0 || value < *least) {
        *least = value;
    }
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The two take turns, so that both see the same clock. */
static double cycles_of(kernel run, const uintptr_t *arguments, long calls, size_t shift) {
    double chain = 0, code = 0;
    for (int i = 0; i < RUNS; i++) {
        keep_least(&chain, time_chain());
        keep_least(&code, time_calls(run, arguments, calls, shift));
    }
    return code / (double)calls / chain * CHAIN * MULTIPLY_CYCLES;
}

int main(int count, char **words) {
    void *library = count >= 3 && count <= 3 + ARGUMENTS ? dlopen(words[1], RTLD_NOW) : NULL;
    void *symbol = library ? dlsym(library, words[2]) : NULL;
    if (symbol == NULL) {
        const char *cause = dlerror();
        fprintf(stderr, "%s\n", cause ? cause : "give a library, a symbol and its arguments");
        return 2;
    }
    kernel run;
    memcpy(&run, &symbol, sizeof run);

    uintptr_t arguments[ARGUMENTS] = {0};
    size_t used = 0;
    for (int i = 3; i < count; i++) {
        uint8_t *buffer = buffers[used++];
        int is_number = strchr("bp", words[i][0]) == NULL;
        arguments[i - 3] = is_number ? strtoul(words[i], NULL, 10) : (uintptr_t)buffer;
        for (size_t lane = 0; words[i][0] == 'p' && lane < POINTERS; lane++) {
            uint8_t *pointer = buffers[used++];
            memcpy(buffer + lane * sizeof pointer, &pointer, sizeof pointer);
        }
    }

    double once = 0, cycles[PLACES];
    for (int i = 0; i < RUNS; i++) {
        keep_least(&once, time_calls(run, arguments, 4, 0) / 4);
    }
    for (size_t place = 0; place < PLACES; place++) {
        cycles[place] = cycles_of(run, arguments, 2 + (long)(RUN_NANOSECONDS / once), place * 832);
    }
    qsort(cycles, PLACES, sizeof *cycles, by_size);
    printf("%.2f\n", cycles[PLACES / 2]);
    return 0;
}
