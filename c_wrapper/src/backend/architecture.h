/* What an architecture's folder defines. It also defines lsm_fixed_kernels and lsm_ntt_kernels, in
 * files of their own. The compiler's target decides which folder does, and CFLAGS can change that.
 * File names repeat their folder's, since an archive has no folders. */
#ifndef LSM_BACKEND_ARCHITECTURE_H
#define LSM_BACKEND_ARCHITECTURE_H

#include <stdbool.h>
#include <stdint.h>

#include "backend/backend.h"

#if defined(__AARCH64EL__)
#define LSM_ARCH_AARCH64
/* The kernels keep the System V convention, with 64-bit pointers. */
#elif defined(__x86_64__) && !defined(__ILP32__) && !defined(_WIN32) && !defined(__CYGWIN__)
#define LSM_ARCH_X86_64
#else
#define LSM_ARCH_PORTABLE
#endif

/* The back ends of every architecture. choose.c has their names. */
enum backend_id {
    BACKEND_PORTABLE,
    BACKEND_NEON,
    BACKEND_NEON_INORDER,
    BACKEND_SHA2,
    BACKEND_SHA2_INORDER,
    BACKEND_SHA3,
    BACKEND_AVX2,
    BACKEND_SHA_NI,
    BACKEND_AVX512,
    BACKEND_AVX512_SHA_NI,
    BACKEND_AVX512_PAIRED,
    BACKEND_COUNT
};

/* Each architecture gives these numbers its own meaning. */
struct cpu {
    unsigned features; /* that every core has */
    uint32_t model; /* 0 if unknown. Where cores differ it is a big one's: long work moves there. */
};

struct backend {
    enum backend_id id;
    const struct kernels *kernels;
    unsigned needs; /* features */
    /* The processors on which it is the fastest, or NULL for all. Others take it only by name. */
    bool (*suits)(struct cpu cpu);
};

/* Fastest first. The last is the portable one. */
extern const struct backend lsm_backends[];

/* Asks the operating system. It never tries an instruction to see whether it traps. */
struct cpu lsm_this_cpu(void);

#endif
