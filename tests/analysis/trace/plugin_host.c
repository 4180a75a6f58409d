/* Usage: PROGRAM PLUGIN folder=PATH
 *
 * Calls a plugin as a qemu with API_VERSION would, for one block that runs three times. */
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

#if API_VERSION >= 7
#define WITH_ID(...) __VA_ARGS__
#define AND_DATA(...) , __VA_ARGS__
#else
#define WITH_ID(...) ID, __VA_ARGS__
#define AND_DATA(...)
#endif

static const uint32_t code[] = {0xD503201F, 0xD65F03C0};

#define ID uint64_t
static void (*translated)(WITH_ID(const uint32_t *) AND_DATA(void *));
static void (*returned)(WITH_ID(unsigned), int64_t, int64_t AND_DATA(void *));
static void (*ended)(WITH_ID(void *));
static void (*executed)(unsigned, void *), *block;
#undef ID
#define ID 77

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void *call AND_DATA(void *data)) {
    translated = call;
}

void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id, void *call AND_DATA(void *data)) {
    returned = call;
}

void qemu_plugin_register_atexit_cb(uint64_t id, void *call, void *data) {
    ended = call;
}

void qemu_plugin_register_vcpu_tb_exec_cb(const void *tb, void *call, int registers, void *data) {
    executed = call;
    block = data;
}

size_t qemu_plugin_tb_n_insns(const uint32_t *tb) {
    return tb == code ? 2 : 0;
}

uint64_t qemu_plugin_tb_vaddr(const uint32_t *tb) {
    return 0x1000;
}

const uint32_t *qemu_plugin_tb_get_insn(const uint32_t *tb, size_t index) {
    return tb + index;
}

size_t qemu_plugin_insn_size(const uint32_t *instruction) {
    return sizeof *instruction;
}

const void *qemu_plugin_insn_haddr(const uint32_t *instruction) {
    return instruction;
}

#if API_VERSION >= 3
size_t qemu_plugin_insn_data(const uint32_t *instruction, void *out, size_t size) {
    memcpy(out, instruction, size);
    return size;
}
#else
const void *qemu_plugin_insn_data(const uint32_t *instruction) {
    return instruction;
}
#endif

int main(int argc, char **argv) {
    void *plugin = dlopen(argv[1], RTLD_NOW);
    if (plugin == NULL || *(int *)dlsym(plugin, "qemu_plugin_version") != API_VERSION)
        return 1;
    int (*install)(uint64_t, const void *, int, char **) = dlsym(plugin, "qemu_plugin_install");
    if (install(ID, NULL, 1, &argv[2]) != 0)
        return 2;
    translated(WITH_ID(code) AND_DATA(NULL));
    for (int run = 0; run < 3; run++)
        executed(0, block);
    returned(WITH_ID(0), 222, 0 AND_DATA(NULL));
    ended(WITH_ID(NULL));
    return 0;
}
