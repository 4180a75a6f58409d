/* A qemu plugin that counts the blocks which an AArch64 program executes.
 *
 * Its one argument is folder=PATH. The file `request` there has a line "REGION OFFSET FILE" for
 * each function that opens a region. With no line, region 0 is the whole program. */
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counter.h"
#include "qemu_api.h"

/* Linux on AArch64, whatever the host is. */
enum {
    GUEST_MUNMAP = 215,
    GUEST_CLONE = 220,
    GUEST_MMAP = 222,
    GUEST_CLONE3 = 435
};

struct entry {
    struct entry *next;
    int region;
    uint64_t offset;
    char file[PATH_MAX];
};

/* A thread that has been started and has not yet run. */
struct birth {
    struct birth *next;
    int64_t thread_id;
    int region;
};

struct thread {
    struct tally *current, **tallies; /* The second by region. */
    /* Return addresses, since this version of the interface cannot read registers. */
    uint64_t *stack;
    size_t depth, capacity, region_depth;
    int is_returning;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t born = PTHREAD_COND_INITIALIZER;
static const char *folder;
static pid_t process;
static struct entry *entries;
static struct birth *births;
static struct block *blocks;
static struct tally *tallies, **tallies_end = &tallies;
static int region_count = 1;
static __thread struct thread *self __attribute__((tls_model("initial-exec")));

static FILE *open_in_folder(const char *name, const char *mode) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, mode);
}

static void enter(struct thread *thread, int region) {
    if (thread->tallies[region] == NULL) {
        pthread_mutex_lock(&lock);
        *tallies_end = thread->tallies[region] = tally_new(region);
        tallies_end = &(*tallies_end)->next;
        pthread_mutex_unlock(&lock);
    }
    thread->current = thread->tallies[region];
    thread->region_depth = thread->depth;
}

/* Waits to be told, because a thread can run before the call that started it has returned. */
static int inherited_region(int64_t thread_id) {
    pthread_mutex_lock(&lock);
    struct birth **link = &births;
    while (*link == NULL || (*link)->thread_id != thread_id) {
        if (*link == NULL) {
            pthread_cond_wait(&born, &lock);
            link = &births;
        } else {
            link = &(*link)->next;
        }
    }
    struct birth *birth = *link;
    *link = birth->next;
    pthread_mutex_unlock(&lock);
    const int region = birth->region;
    free(birth);
    return region;
}

static struct thread *new_thread(void) {
    static int has_main_thread;
    struct thread *thread = grow(NULL, 0, sizeof *thread);
    thread->tallies = grow(NULL, 0, (size_t)region_count * sizeof *thread->tallies);
    const int is_main = !has_main_thread;
    has_main_thread = 1;
    const int region = entries == NULL ? 0
                       : is_main       ? NO_REGION
                                       : inherited_region(syscall(SYS_gettid));
    if (region != NO_REGION) {
        enter(thread, region);
        thread->current->calls += (uint64_t)is_main;
    }
    return thread;
}

/* A longjmp skips frames, and a signal handler returns to an address that nothing pushed. */
static void return_to(struct thread *thread, uint64_t address) {
    size_t depth = thread->depth;
    while (depth > 0 && thread->stack[depth - 1] != address)
        depth--;
    if (depth > 0)
        thread->depth = depth - 1;
    if (thread->depth < thread->region_depth)
        thread->current = NULL;
}

static void follow_calls(struct thread *thread, const struct block *block) {
    if (thread->is_returning)
        return_to(thread, block->address);
    if (block->opens_region != NO_REGION && thread->current == NULL) {
        enter(thread, block->opens_region);
        thread->current->calls++;
    }
    thread->is_returning = block->ending == ENDS_IN_RETURN;
    if (block->ending == ENDS_IN_CALL) {
        if (thread->depth == thread->capacity) {
            thread->capacity = 2 * thread->capacity + 64;
            thread->stack = grow(thread->stack, thread->depth * sizeof *thread->stack,
                                 thread->capacity * sizeof *thread->stack);
        }
        thread->stack[thread->depth++] = block->address + 4 * block->length;
    }
}

static void on_block(unsigned cpu, void *block) {
    (void)cpu;
    if (self == NULL)
        self = new_thread();
    if (entries != NULL)
        follow_calls(self, block);
    if (self->current != NULL)
        tally_block(self->current, block);
}

/* The masks let through the forms that authenticate a pointer. */
static enum ending ending_of(uint32_t word) {
    if ((word & 0xFC000000) == 0x94000000 || (word & 0xFEFFF000) == 0xD63F0000)
        return ENDS_IN_CALL;
    return (word & 0xFFFFF000) == 0xD65F0000 ? ENDS_IN_RETURN : ENDS_OTHERWISE;
}

static void on_translation(plugin_id id, struct translation *translation) {
    (void)id;
    const size_t length = qemu_plugin_tb_n_insns(translation);
    if (length == 0)
        return;
    struct block *block = grow(NULL, 0, sizeof *block + length * sizeof *block->words);
    block->length = length;
    block->address = qemu_plugin_tb_vaddr(translation);
    for (size_t i = 0; i < length; i++)
        block->words[i] = instruction_word(qemu_plugin_tb_get_insn(translation, i));
    block->ending = ending_of(block->words[length - 1]);

    pthread_mutex_lock(&lock);
    const void *code = qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(translation, 0));
    block->file = mapped_file(code, &block->file_offset);
    block->id = blocks == NULL ? 0 : blocks->id + 1;
    block->next = blocks;
    blocks = block;
    pthread_mutex_unlock(&lock);

    block->opens_region = NO_REGION;
    for (const struct entry *entry = entries; entry != NULL; entry = entry->next)
        if (entry->offset == block->file_offset && strcmp(entry->file, block->file) == 0)
            block->opens_region = entry->region;
    qemu_plugin_register_vcpu_tb_exec_cb(translation, on_block, READS_NO_REGISTERS, block);
}

static void on_system_call(plugin_id id, unsigned cpu, int64_t number, int64_t result) {
    (void)id, (void)cpu;
    if (number == GUEST_MMAP || number == GUEST_MUNMAP) {
        pthread_mutex_lock(&lock);
        forget_mappings();
        pthread_mutex_unlock(&lock);
    } else if ((number == GUEST_CLONE || number == GUEST_CLONE3) && result > 0 && entries) {
        struct birth *birth = grow(NULL, 0, sizeof *birth);
        pthread_mutex_lock(&lock);
        *birth = (struct birth){births, result, self->current ? self->current->region : NO_REGION};
        births = birth;
        pthread_cond_broadcast(&born);
        pthread_mutex_unlock(&lock);
    }
}

static void write_results(plugin_id id, void *argument) {
    (void)id, (void)argument;
    if (getpid() != process) /* A forked child. */
        return;
    FILE *index = open_in_folder("index", "w"), *samples = open_in_folder("samples", "wb");
    if (index == NULL || samples == NULL)
        return;
    for (const struct block *block = blocks; block != NULL; block = block->next) {
        fprintf(index, "block %zu %" PRIu64 " ", block->id, block->file_offset);
        for (size_t i = 0; i < block->length; i++)
            fprintf(index, "%08" PRIx32, block->words[i]);
        fprintf(index, " %s\n", block->file);
    }
    for (struct tally *tally = tallies; tally != NULL; tally = tally->next)
        tally_write(tally, index, samples);
    const int failed = ferror(index) || ferror(samples);
    if (fclose(samples) == 0 && !failed)
        fputs("end\n", index);
    fclose(index);
}

static int read_request(void) {
    FILE *request = open_in_folder("request", "r");
    if (request == NULL)
        return -1;
    struct entry entry;
    while (fscanf(request, "%d %" SCNu64 " %4095[^\n]", &entry.region, &entry.offset, entry.file) ==
           3) {
        entry.next = entries;
        entries = grow(NULL, 0, sizeof entry);
        *entries = entry;
        if (entry.region >= region_count)
            region_count = entry.region + 1;
    }
    return fclose(request);
}

EXPORTED int qemu_plugin_version = API_VERSION;

EXPORTED int qemu_plugin_install(plugin_id id, const void *information, int argc, char **argv) {
    (void)information;
    static const char key[] = "folder=";
    if (argc != 1 || strncmp(argv[0], key, strlen(key)) != 0)
        return -1;
    folder = strdup(argv[0] + strlen(key));
    process = getpid();
    if (folder == NULL || read_request() != 0)
        return -1;
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, on_system_call);
    qemu_plugin_register_atexit_cb(id, write_results, NULL);
    return 0;
}
