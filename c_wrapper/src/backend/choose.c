/* Picks the back end, once. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "lanesmith.h"

struct backend {
    const char *name;
    const struct kernels *(*kernels)(void);
};

/* Fastest first. */
static const struct backend backends[] = {
    {"neon", lsm_neon_kernels},
    {"portable", lsm_portable_kernels},
};

static int find_backend(const char *wanted, const struct backend **found) {
    const int take_fastest = wanted == NULL || *wanted == '\0';
    int status = LANESMITH_ERR_UNKNOWN_BACKEND;
    for (size_t i = 0; i < sizeof backends / sizeof *backends; i++) {
        if (!take_fastest && strcmp(wanted, backends[i].name) != 0)
            continue;
        if (backends[i].kernels() != NULL) {
            *found = &backends[i];
            return LANESMITH_OK;
        }
        status = LANESMITH_ERR_BACKEND_UNAVAILABLE;
    }
    return status;
}

static int chosen_backend(const struct backend **backend) {
    /* Threads that race here store the same pointer to constant data, so no ordering is needed. */
    static const struct backend *_Atomic chosen;
    *backend = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (*backend != NULL)
        return LANESMITH_OK;
    const int status = find_backend(getenv("LANESMITH_BACKEND"), backend);
    if (status == LANESMITH_OK)
        atomic_store_explicit(&chosen, *backend, memory_order_relaxed);
    return status;
}

int lsm_chosen_kernels(const struct kernels **kernels) {
    const struct backend *backend;
    const int status = chosen_backend(&backend);
    *kernels = status == LANESMITH_OK ? backend->kernels() : NULL;
    return status;
}

int lanesmith_backend(const char **name) {
    if (name == NULL)
        return LANESMITH_ERR_NULL_POINTER;
    const struct backend *backend;
    const int status = chosen_backend(&backend);
    *name = status == LANESMITH_OK ? backend->name : NULL;
    return status;
}
