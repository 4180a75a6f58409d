#ifndef PLUGIN_MAPPINGS_H
#define PLUGIN_MAPPINGS_H

#include <stdint.h>

/* The file that is mapped at an address of qemu's own. The name stays valid for good. */
const char *mapped_file(const void *address, uint64_t *offset);
void forget_mappings(void);

#endif
