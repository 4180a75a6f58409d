/* leftovers keygen|sign|verify wipe|keep SEED_HEX
 *
 * Runs one operation on a painted stack of its own, then prints the vector registers and that
 * stack as two lines of hex. "keep" turns the library's wipe off, to show what the wipe removes.
 * Link with --wrap=lsm_wipe_scratch. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#include <lanesmith.h>

static _Alignas(16) uint8_t stack[32 * 1024], registers[32 * 16];
static uint8_t seed[48], pk[32], sk[64], sig[17088];
static const lanesmith_params *params;
static bool wiping;
static int (*operation)(void);
static int code;

void __real_lsm_wipe_scratch(void);

void __wrap_lsm_wipe_scratch(void) {
    if (wiping)
        __real_lsm_wipe_scratch();
}

static int keygen(void) {
    return lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, seed, sizeof seed, NULL);
}

static int sign(void) {
    static const lanesmith_options options = {.deterministic = 1};
    return lanesmith_sign(params, sig, sizeof sig, NULL, 0, sk, sizeof sk, &options);
}

static int verify(void) {
    return lanesmith_verify(params, sig, sizeof sig, NULL, 0, pk, sizeof pk, NULL);
}

#if defined(__aarch64__)
#define SAVE(n) "str q" #n ", [%0, #16 * " #n "]\n"
#define SAVE_UPPER                                                                                 \
    SAVE4(16, 17, 18, 19) SAVE4(20, 21, 22, 23) SAVE4(24, 25, 26, 27) SAVE4(28, 29, 30, 31)
#else
#define SAVE(n) "movups %%xmm" #n ", 16 * " #n "(%0)\n"
#define SAVE_UPPER
#endif
#define SAVE4(a, b, c, d) SAVE(a) SAVE(b) SAVE(c) SAVE(d)
#define SAVE_LOWER SAVE4(0, 1, 2, 3) SAVE4(4, 5, 6, 7) SAVE4(8, 9, 10, 11) SAVE4(12, 13, 14, 15)

static void run_and_save_registers(void) {
    code = operation();
    __asm__ volatile(SAVE_LOWER SAVE_UPPER : : "r"(registers) : "memory");
}

static void run_on_painted_stack(void) {
    static ucontext_t caller, callee;
    memset(stack, 0xa5, sizeof stack);
    getcontext(&callee);
    callee.uc_stack.ss_sp = stack;
    callee.uc_stack.ss_size = sizeof stack;
    callee.uc_link = &caller;
    makecontext(&callee, run_and_save_registers, 0);
    swapcontext(&caller, &callee);
}

static void print_hex(const uint8_t *bytes, size_t len) {
    for (size_t i = 0; i < len; i++)
        printf("%02x", bytes[i]);
    putchar('\n');
}

int main(int argc, char **argv) {
    if (argc != 4 || strlen(argv[3]) != 2 * sizeof seed)
        return 2;
    for (size_t i = 0; i < sizeof seed; i++)
        if (sscanf(argv[3] + 2 * i, "%2hhx", &seed[i]) != 1)
            return 2;
    params = lanesmith_params_by_name("SLH-DSA-SHA2-128f");
    wiping = strcmp(argv[2], "wipe") == 0;
    operation = strcmp(argv[1], "keygen") == 0 ? keygen
                : strcmp(argv[1], "sign") == 0 ? sign
                                               : verify;

    if (keygen() != LANESMITH_OK || (operation == verify && sign() != LANESMITH_OK))
        return 1;
    run_on_painted_stack();
    print_hex(registers, sizeof registers);
    print_hex(stack, sizeof stack);
    return code == LANESMITH_OK ? 0 : 1;
}
