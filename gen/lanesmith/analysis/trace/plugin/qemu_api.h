/* The part of qemu's plugin interface that the counter uses. Distributions ship no header for it.
 * API_VERSION is the one that the qemu at hand speaks; versions 3 and 7 changed what we call. */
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

void qemu_plugin_register_vcpu_tb_exec_cb(struct translation *, void (*)(unsigned, void *),
                                          int registers, void *argument);
size_t qemu_plugin_tb_n_insns(const struct translation *);
uint64_t qemu_plugin_tb_vaddr(const struct translation *);
struct instruction *qemu_plugin_tb_get_insn(const struct translation *, size_t index);
size_t qemu_plugin_insn_size(const struct instruction *);
void *qemu_plugin_insn_haddr(const struct instruction *);

#if API_VERSION >= 3
size_t qemu_plugin_insn_data(const struct instruction *, void *out, size_t size);
#else
const void *qemu_plugin_insn_data(const struct instruction *);
#endif

static inline void copy_instruction(const struct instruction *instruction, void *out, size_t size) {
#if API_VERSION >= 3
    qemu_plugin_insn_data(instruction, out, size);
#else
    memcpy(out, qemu_plugin_insn_data(instruction), size);
#endif
}

/* The plugin defines these, and the rest of this file lets qemu call them. */
static void on_translation(struct translation *translation);
static void on_system_call(int64_t number, int64_t result);
static void on_end(void);

#if API_VERSION >= 7
void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(struct translation *, void *),
                                           void *argument);
void qemu_plugin_register_vcpu_syscall_ret_cb(plugin_id,
                                              void (*)(unsigned, int64_t, int64_t, void *),
                                              void *argument);
void qemu_plugin_register_atexit_cb(plugin_id, void (*)(void *), void *argument);

static void translated(struct translation *translation, void *argument) {
    (void)argument;
    on_translation(translation);
}

static void returned(unsigned cpu, int64_t number, int64_t result, void *argument) {
    (void)cpu, (void)argument;
    on_system_call(number, result);
}

static void ended(void *argument) {
    (void)argument;
    on_end();
}

static void register_callbacks(plugin_id id) {
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated, NULL);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, returned, NULL);
    qemu_plugin_register_atexit_cb(id, ended, NULL);
}
#else
void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, struct translation *));
void qemu_plugin_register_vcpu_syscall_ret_cb(plugin_id,
                                              void (*)(plugin_id, unsigned, int64_t, int64_t));
void qemu_plugin_register_atexit_cb(plugin_id, void (*)(plugin_id, void *), void *argument);

static void translated(plugin_id id, struct translation *translation) {
    (void)id;
    on_translation(translation);
}

static void returned(plugin_id id, unsigned cpu, int64_t number, int64_t result) {
    (void)id, (void)cpu;
    on_system_call(number, result);
}

static void ended(plugin_id id, void *argument) {
    (void)id, (void)argument;
    on_end();
}

static void register_callbacks(plugin_id id) {
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, returned);
    qemu_plugin_register_atexit_cb(id, ended, NULL);
}
#endif

#endif
