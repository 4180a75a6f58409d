/* Usage: PROGRAM OPERATION...
 *
 * Times one cycle under each of those names, for machines that have no counter. A product that
 * waits for the last one takes three, on every x86-64 processor that has AVX2. */
#include <stdint.h>

#include "turns.h"

enum {
    PRODUCTS = 50000,
    LATENCY = 3
};

static int multiply(int which) {
    uint64_t value = (uint64_t)which;
    for (int i = 0; i < PRODUCTS; i++) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
    return 0;
}

int main(int argc, char **argv) {
    struct operation operations[MAX_OPERATIONS];
    if (argc - 1 > MAX_OPERATIONS)
        return 2;
    for (int i = 1; i < argc; i++)
        operations[i - 1] = (struct operation){argv[i], multiply, 1, PRODUCTS * LATENCY};
    return take_turns(operations, (size_t)argc - 1, 1);
}
