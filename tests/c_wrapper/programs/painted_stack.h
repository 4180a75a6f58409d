/* Runs a function on a stack of its own, painted so that whatever it writes there shows. */
#ifndef PAINTED_STACK_H
#define PAINTED_STACK_H

#include <stdint.h>
#include <string.h>
#include <ucontext.h>

enum {
    PAINT = 0xa5
};

static _Alignas(16) uint8_t stack[32 * 1024];

/* Returns how many bytes of the stack it used. */
static inline size_t run_on_painted_stack(void (*function)(void)) {
    static ucontext_t caller, callee;
    memset(stack, PAINT, sizeof stack);
    getcontext(&callee);
    callee.uc_stack.ss_sp = stack;
    callee.uc_stack.ss_size = sizeof stack;
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    swapcontext(&caller, &callee);
    size_t unused = 0;
    while (unused < sizeof stack && stack[unused] == PAINT)
        unused++;
    return sizeof stack - unused;
}

#endif
