/* Which file holds a piece of code, wherever it was loaded. The caller holds the lock. */
#include <inttypes.h>

#include "../counter/counter.h"
#include "mappings.h"

struct mapping {
    uint64_t start, end, offset;
    const char *file;
};

static struct mapping *mappings;
static size_t mapping_count;

void forget_mappings(void) {
    mapping_count = 0;
}

static int read_mapping(uint64_t address, struct mapping *found) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char *line = NULL;
    size_t size = 0;
    found->file = NULL;
    while (maps != NULL && found->file == NULL && getline(&line, &size, maps) > 0) {
        int name = 0;
        line[strcspn(line, "\n")] = '\0';
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %*s %n", &found->start,
                   &found->end, &found->offset, &name) == 3 &&
            found->start <= address && address < found->end)
            found->file = line[name] == '/' ? strdup(line + name) : "";
    }
    free(line);
    if (maps != NULL)
        fclose(maps);
    return found->file != NULL;
}

const char *mapped_file(const void *pointer, uint64_t *offset) {
    const uint64_t address = (uintptr_t)pointer;
    size_t i = 0;
    while (i < mapping_count && !(mappings[i].start <= address && address < mappings[i].end))
        i++;
    if (i == mapping_count) {
        mappings = grow(mappings, i * sizeof *mappings, (i + 1) * sizeof *mappings);
        if (!read_mapping(address, &mappings[i])) {
            *offset = address;
            return "";
        }
        mapping_count++;
    }
    *offset = address - mappings[i].start + mappings[i].offset;
    return mappings[i].file;
}
