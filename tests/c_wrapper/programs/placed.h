/* Buffers at a chosen place, where an access outside them shows. */
#ifndef PLACED_H
#define PLACED_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FILLER = 0xa5,
    MAX_PLACED = 32
};

/* "end" is against a guard page, and a number is that many bytes past one. "heap" is from malloc,
 * for AddressSanitizer, and misaligned. */
static const char *placement;

static struct placed {
    uint8_t *room, *bytes;
    size_t room_len, len;
} placed[MAX_PLACED];
static unsigned placed_count;

#define REQUIRE(condition) require(condition, #condition)

static inline void require(bool holds, const char *condition) {
    if (!holds) {
        fprintf(stderr, "at %s, false: %s\n", placement, condition);
        exit(1);
    }
}

static inline bool on_heap(void) {
    return strcmp(placement, "heap") == 0;
}

static inline size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static inline uint8_t *between_guards(size_t len) {
    uint8_t *all =
        mmap(NULL, len + 2 * page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(all != MAP_FAILED && mprotect(all + page_bytes(), len, PROT_READ | PROT_WRITE) == 0);
    return all + page_bytes();
}

/* A copy of content, or room for an output if that is NULL. It lasts until release_all. */
static inline uint8_t *place(const uint8_t *content, size_t len) {
    REQUIRE(placed_count < MAX_PLACED);
    const size_t room_len = on_heap() ? len + 1 : ((len + 64) / page_bytes() + 1) * page_bytes();
    uint8_t *room = on_heap() ? malloc(room_len) : between_guards(room_len);
    const bool at_end = on_heap() || strcmp(placement, "end") == 0;
    uint8_t *bytes = room + (at_end ? room_len - len : strtoul(placement, NULL, 10));
    memset(room, FILLER, room_len);
    if (content != NULL)
        memcpy(bytes, content, len);
    placed[placed_count++] = (struct placed){room, bytes, room_len, len};
    return bytes;
}

/* Fails if anything beside a buffer was written. */
static inline void release_all(void) {
    while (placed_count > 0) {
        const struct placed *buffer = &placed[--placed_count];
        memset(buffer->bytes, FILLER, buffer->len);
        REQUIRE(buffer->room[0] == FILLER &&
                memcmp(buffer->room, buffer->room + 1, buffer->room_len - 1) == 0);
        if (on_heap())
            free(buffer->room);
        else
            munmap(buffer->room - page_bytes(), buffer->room_len + 2 * page_bytes());
    }
}

#endif
