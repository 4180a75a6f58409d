#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif

#include "util/random.h"

/* C libraries disagree on which of these declares getentropy. */
#include <sys/random.h>
#include <unistd.h>

#include "lanesmith.h"

int lsm_random(uint8_t *out, size_t len) {
    return getentropy(out, len) == 0 ? LANESMITH_OK : LANESMITH_ERR_RANDOM_SOURCE;
}
