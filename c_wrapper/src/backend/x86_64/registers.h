/* Clearing the registers of x86-64. */
#ifndef LSM_BACKEND_X86_64_REGISTERS_H
#define LSM_BACKEND_X86_64_REGISTERS_H

#include "backend/register_numbers.h"

#define LSM_CLEAR_XMM(n) __asm__ volatile("pxor %%xmm" #n ", %%xmm" #n : : : "xmm" #n);
#define LSM_CLEAR_ZMM(n)                                                                           \
    __asm__ volatile("vpxord %%zmm" #n ", %%zmm" #n ", %%zmm" #n : : : "xmm" #n);

__attribute__((target("avx512f"))) static inline void clear_avx512_registers(void) {
    LSM_UPPER_REGISTERS(LSM_CLEAR_ZMM)
}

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

static inline void clear_general_registers(void) {
}

#endif
