/* What struct cpu holds on x86-64. Its model is the maker, then the family that cpuid gives. */
#ifndef LSM_BACKEND_X86_64_CPU_H
#define LSM_BACKEND_X86_64_CPU_H

#include "backend/architecture.h"

/* Each is set only if the operating system also saves its registers. */
enum {
    CPU_AVX2 = 1 << 0, /* with BMI1 and BMI2 */
    CPU_SHA_NI = 1 << 1,
    CPU_AVX512 = 1 << 2 /* F, VL, BW and DQ */
};

enum {
    MADE_BY_ANOTHER,
    MADE_BY_AMD,
    MADE_BY_INTEL,
    MAKER_SHIFT = 16
};

static inline bool is_amd(struct cpu cpu) {
    return cpu.model >> MAKER_SHIFT == MADE_BY_AMD;
}

/* Family 26. */
static inline bool is_zen5(struct cpu cpu) {
    return cpu.model == (MADE_BY_AMD << MAKER_SHIFT | 26);
}

#endif
