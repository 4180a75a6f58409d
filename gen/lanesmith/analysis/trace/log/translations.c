/* The blocks that qemu listed as it translated them, by address. */
#include <inttypes.h>

#include "log.h"

enum {
    BUCKETS = 65521,  /* A prime, so that aligned addresses fill them all. */
    MAX_LENGTH = 4096 /* qemu stops at 512. */
};

/* One address can have several, of different lengths. The host's address tells them apart, but the
 * log gives it only when the block first runs. */
struct translation {
    struct translation *next;
    uint64_t host_address;
    const struct block *block;
};

static struct translation *buckets[BUCKETS];
static struct encoding code[MAX_LENGTH];
static size_t length;
static uint64_t start;
static int is_listing;

static struct translation **bucket_of(uint64_t address) {
    return &buckets[address % BUCKETS];
}

static void add_instruction(struct encoding instruction) {
    if (length == MAX_LENGTH)
        refuse("qemu's log lists a block that is too long");
    code[length++] = instruction;
}

static void add_block(void) {
    struct block *block = grow(NULL, 0, sizeof *block + length * sizeof *code);
    block->address = start;
    block->length = length;
    memcpy(block->code, code, length * sizeof *code);
    block->file = layout_file(start, &block->file_offset);
    block_add(block);
    struct translation *translation = grow(NULL, 0, sizeof *translation);
    *translation = (struct translation){*bucket_of(start), 0, block};
    *bucket_of(start) = translation;
}

int translations_read(const char *line) {
    static const char dump[] = "OBJD-T: ";
    uint64_t address;
    struct encoding next;
    if (strncmp(line, "IN:", 3) == 0) {
        is_listing = 1;
        length = 0;
    } else if (!is_listing) {
        return 0;
    } else if (strncmp(line, dump, strlen(dump)) == 0) {
        line += strlen(dump);
        for (; (next.size = (uint8_t)guest_read_dumped(line, next.bytes)) != 0;
             line += 2 * next.size)
            add_instruction(next);
    } else if (*line != '\0') {
        int used = 0;
        if (sscanf(line, "0x%" SCNx64 ":%n", &address, &used) == 1 && length == 0)
            start = address;
        if (used != 0 && (next.size = (uint8_t)guest_read_listed(line + used, next.bytes)) != 0)
            add_instruction(next);
    } else {
        is_listing = 0;
        if (length > 0)
            add_block();
    }
    return 1;
}

const struct block *translation_at(uint64_t address, uint64_t host_address) {
    const struct block *newest = NULL;
    for (struct translation *each = *bucket_of(address); each != NULL; each = each->next) {
        if (each->block->address != address)
            continue;
        if (newest == NULL) {
            newest = each->block;
            if (each->host_address == 0)
                each->host_address = host_address;
        }
        if (each->host_address == host_address)
            return each->block;
    }
    if (newest == NULL)
        refuse("qemu's log does not list a block that ran");
    return newest;
}
