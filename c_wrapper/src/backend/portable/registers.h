/* C cannot name a register, so on other architectures none is cleared. */
#ifndef LSM_BACKEND_PORTABLE_REGISTERS_H
#define LSM_BACKEND_PORTABLE_REGISTERS_H

static inline void clear_general_registers(void) {
}

static inline void clear_vector_registers(void) {
}

#endif
