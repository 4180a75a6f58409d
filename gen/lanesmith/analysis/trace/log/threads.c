/* The program's threads. qemu logs a block before it runs and may then take it back, as for a
 * signal, so each thread is counted one block behind. */
#include "log.h"

/* A thread that was in a system call when another was made. */
struct parent {
    uint64_t return_address;
    int region;
};

struct processor {
    struct thread *thread; /* Null until its first block. */
    const struct block *entered;
    int is_counted;
    struct parent *parents;
    size_t parent_count;
};

static struct processor *processors;
static size_t processor_count;

static struct processor *processor_of(size_t cpu) {
    if (cpu >= processor_count) {
        processors =
            grow(processors, processor_count * sizeof *processors, (cpu + 1) * sizeof *processors);
        processor_count = cpu + 1;
    }
    return &processors[cpu];
}

static void catch_up(struct processor *processor) {
    if (processor->entered != NULL && !processor->is_counted)
        thread_run(processor->thread, processor->entered);
    processor->is_counted = 1;
}

void threads_announce(size_t cpu) {
    struct processor *child = processor_of(cpu);
    catch_up(child); /* The number may be that of a thread that has ended. */
    free(child->parents);
    *child = (struct processor){.parents = grow(NULL, 0, processor_count * sizeof(struct parent))};
    for (struct processor *each = processors; each < processors + processor_count; each++) {
        const struct block *block = each->entered;
        if (block != NULL && block->ending == ENDS_IN_SYSTEM_CALL) {
            catch_up(each);
            child->parents[child->parent_count++] =
                (struct parent){block->end, thread_region(each->thread)};
        }
    }
}

/* The log does not name the parent, but a thread starts where its parent's system call returns. */
static struct thread *new_thread(const struct processor *child, uint64_t address) {
    static int has_main_thread;
    if (!has_main_thread) {
        has_main_thread = 1;
        return thread_main();
    }
    const struct parent *found = NULL;
    int agree = 1;
    for (size_t i = 0; i < child->parent_count; i++) {
        if (child->parents[i].return_address == address) {
            agree &= found == NULL || found->region == child->parents[i].region;
            found = &child->parents[i];
        }
    }
    if (found == NULL || !agree)
        refuse("qemu's log does not show which thread started another");
    return thread_new(found->region);
}

void threads_enter(size_t cpu, const struct block *block) {
    struct processor *processor = processor_of(cpu);
    if (processor->thread == NULL)
        processor->thread = new_thread(processor, block->address);
    catch_up(processor);
    processor->entered = block;
    processor->is_counted = 0;
}

void threads_take_back(const struct block *block) {
    for (struct processor *each = processors; each < processors + processor_count; each++) {
        if (each->entered == block && !each->is_counted) {
            each->entered = NULL;
            return;
        }
    }
}

void threads_finish(void) {
    for (size_t cpu = 0; cpu < processor_count; cpu++)
        catch_up(&processors[cpu]);
}
