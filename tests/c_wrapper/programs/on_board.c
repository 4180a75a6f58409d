/* on_board HWCAP name|everything MIDR...
 *
 * Shows the library a board's feature bits, and its cores in sysfs; a MIDR of 0 is offline. Prints
 * the error code, the back end, the MIDR that the choice went by, and how often the library asked
 * for the bits. "everything" first makes every call that reaches a kernel.
 * Link with --wrap=getauxval,--wrap=open. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/architecture.h"
#include "every_call.h"

enum {
    AT_HWCAP = 16
};

static unsigned long hwcap;
static char **midrs;
static unsigned cores, questions;

unsigned long __real_getauxval(unsigned long type);

unsigned long __wrap_getauxval(unsigned long type) {
    questions += type == AT_HWCAP;
    return type == AT_HWCAP ? hwcap : __real_getauxval(type);
}

int __wrap_open(const char *path, int flags, ...) {
    (void)flags;
    unsigned core;
    int end = 0, ends[2];
    sscanf(path, "/sys/devices/system/cpu/cpu%u/regs/identification/midr_el1%n", &core, &end);
    const unsigned long midr = end > 0 && core < cores ? strtoul(midrs[core], NULL, 0) : 0;
    if (midr == 0 || pipe(ends) != 0) {
        errno = ENOENT;
        return -1;
    }
    dprintf(ends[1], "0x%016lx\n", midr);
    close(ends[1]);
    return ends[0];
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    hwcap = strtoul(argv[1], NULL, 0);
    midrs = argv + 3;
    cores = (unsigned)argc - 3;
    if (strcmp(argv[2], "everything") == 0 && call_everything() != 0)
        return 1;
    const char *name;
    errno = 0;
    const int code = lanesmith_backend(&name);
    if (errno != 0)
        return 1;
    const unsigned asked = questions;
    printf("%d %s %u %u\n", code, name != NULL ? name : "-", lsm_this_cpu().model, asked);
    return 0;
}
