/* What the files of the log's reader share. */
#ifndef LOG_LOG_H
#define LOG_LOG_H

#include "../counter/counter.h"

_Noreturn void refuse(const char *reason);

/* layout.c. `root` is qemu's -L. */
void layout_start(const char *root);
void layout_read(const char *line);
const char *layout_file(uint64_t address, uint64_t *offset);

/* translations.c. The first says whether the line was part of a listing. */
int translations_read(const char *line);
const struct block *translation_at(uint64_t address, uint64_t host_address);

/* threads.c. qemu numbers the threads that are alive as processors. */
void threads_announce(size_t cpu);
void threads_enter(size_t cpu, const struct block *block);
void threads_take_back(const struct block *block);
void threads_finish(void);

#endif
