/* The part of qemu's plugin interface that the counter uses. Distributions ship no header for it.
 * API_VERSION is 1 up to qemu 8.2, 2 for 9.0, and 3 or more after that. */
#ifndef COUNTER_QEMU_API_H
#define COUNTER_QEMU_API_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

typedef uint64_t plugin_id;
struct translation;
struct instruction;

enum {
    READS_NO_REGISTERS = 0
};

void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, struct translation *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct translation *, void (*)(unsigned, void *),
                                          int registers, void *argument);
void qemu_plugin_register_vcpu_syscall_ret_cb(plugin_id,
                                              void (*)(plugin_id, unsigned, int64_t, int64_t));
void qemu_plugin_register_atexit_cb(plugin_id, void (*)(plugin_id, void *), void *argument);

size_t qemu_plugin_tb_n_insns(const struct translation *);
uint64_t qemu_plugin_tb_vaddr(const struct translation *);
struct instruction *qemu_plugin_tb_get_insn(const struct translation *, size_t index);
void *qemu_plugin_insn_haddr(const struct instruction *);

#if API_VERSION >= 3
size_t qemu_plugin_insn_data(const struct instruction *, void *out, size_t size);
#else
const void *qemu_plugin_insn_data(const struct instruction *);
#endif

static inline uint32_t instruction_word(const struct instruction *instruction) {
    uint32_t word;
#if API_VERSION >= 3
    qemu_plugin_insn_data(instruction, &word, sizeof word);
#else
    memcpy(&word, qemu_plugin_insn_data(instruction), sizeof word);
#endif
    return word;
}

#endif
