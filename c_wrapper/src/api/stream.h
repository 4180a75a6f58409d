/* What the two kinds of stream share: their phases, and how an error closes them. */
#ifndef LSM_API_STREAM_H
#define LSM_API_STREAM_H

#include <stdbool.h>

#include "lanesmith_stream.h"
#include "util/wipe.h"

/* Unlikely numbers, so that memory which never saw begin is not taken for an open stream. */
enum phase {
    FAILED = 0x6c736d00,
    FIRST_PASS,
    SECOND_PASS,
    READING_RANDOMIZER,
    READING_MESSAGE,
    READING_PIECES
};

/* The caller declared the memory as the public, opaque type. */
#define LSM_OVERLAY __attribute__((may_alias))

/* Opens both kinds of stream. */
struct LSM_OVERLAY progress {
    uint32_t phase;
    int error; /* if the phase is FAILED */
};

/* What a call that does not fit the phase returns. */
static inline int refusal(const struct progress *progress) {
    const bool failed = progress->phase == FAILED && progress->error != LANESMITH_OK;
    return failed ? progress->error : LANESMITH_ERR_STREAM_ORDER;
}

/* Passes a call's status on. An error wipes the stream and stays in it. */
static inline int settle(void *stream, size_t size, int status) {
    if (status != LANESMITH_OK) {
        lsm_wipe(stream, size);
        *(struct progress *)stream = (struct progress){FAILED, status};
    }
    return status;
}

#endif
