#include "glue.h"

#include <string.h>

struct room {
    uint8_t *next;
    size_t left;
};

static int append(void *user, const uint8_t *piece, size_t len) {
    struct room *room = user;
    if (len > room->left)
        return -1;
    memcpy(room->next, piece, len);
    room->next += len;
    room->left -= len;
    return 0;
}

int lanesmith_python_sign_end(lanesmith_sign_stream *stream, uint8_t *sig, size_t sig_len) {
    struct room room = {sig, sig_len};
    return lanesmith_sign_end(stream, append, &room);
}
