/* Clearing the registers of x86-64. */
#ifndef LSM_BACKEND_X86_64_REGISTERS_H
#define LSM_BACKEND_X86_64_REGISTERS_H

#include "backend/register_numbers.h"

#define LSM_CLEAR_XMM(n) __asm__ volatile("pxor %%xmm" #n ", %%xmm" #n : : : "xmm" #n);
#define LSM_CLEAR_ZMM(n)                                                                           \
    __asm__ volatile("vpxord %%zmm" #n ", %%zmm" #n ", %%zmm" #n : : : "xmm" #n);
#define LSM_CLEAR_MASK(n) __asm__ volatile("kxorw %%k" #n ", %%k" #n ", %%k" #n : : : "k" #n);
#define LSM_CLEAR_GENERAL(name) __asm__ volatile("xor %%" #name ", %%" #name : : : #name, "cc");

/* clang-format off */
__attribute__((target("avx512f"))) static inline void clear_avx512_registers(void) {
    LSM_UPPER_REGISTERS(LSM_CLEAR_ZMM) LSM_EIGHT(LSM_CLEAR_MASK, 0, 1, 2, 3, 4, 5, 6, 7)
}
/* clang-format on */

__attribute__((target("avx"))) static inline void clear_avx_registers(void) {
    __builtin_ia32_vzeroall();
}

/* The C library uses all that the processor has, whatever this file was compiled for. */
static inline void clear_vector_registers(void) {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f"))
        clear_avx512_registers();
    if (__builtin_cpu_supports("avx"))
        clear_avx_registers();
    LSM_LOWER_REGISTERS(LSM_CLEAR_XMM)
}

/* clang-format off */
/* The scalar kernels leave working values in these. They restore the others. */
__attribute__((always_inline)) static inline void clear_general_registers(void) {
    LSM_CLEAR_GENERAL(rax) LSM_EIGHT(LSM_CLEAR_GENERAL, rcx, rdx, rsi, rdi, r8, r9, r10, r11)
}
/* clang-format on */

#endif
