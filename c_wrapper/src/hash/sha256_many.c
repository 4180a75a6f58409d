/* SHA-256 of any number of messages of any lengths: a lane whose message ends takes the next. */
#include <string.h>

#include "hash/queue.h"
#include "hash/sha256.h"
#include "lanesmith_hash.h"
#include "util/bytes.h"
#include "util/lanes.h"
#include "util/wipe.h"

/* A message is two runs of blocks: its whole blocks where they lie, then its padded tail. */
struct lane {
    uint8_t *digest; /* NULL while the lane is idle */
    const uint8_t *run;
    size_t run_blocks, tail_blocks;
    uint8_t tail[2 * SHA256_BLOCK_BYTES];
};

struct lanes {
    _Alignas(vec32) uint32_t state[8][LANES];
    struct lane lane[LANES];
};

static void run_tail_when_due(struct lane *lane) {
    if (lane->run_blocks > 0)
        return;
    lane->run = lane->tail;
    lane->run_blocks = lane->tail_blocks;
    lane->tail_blocks = 0;
}

static void start(struct lanes *lanes, unsigned which, uint8_t *digest, const uint8_t *message,
                  size_t len) {
    struct lane *lane = &lanes->lane[which];
    const size_t rest = len % SHA256_BLOCK_BYTES;
    if (rest > 0)
        memcpy(lane->tail, message + (len - rest), rest);
    lane->digest = digest;
    lane->run = message;
    lane->run_blocks = len / SHA256_BLOCK_BYTES;
    lane->tail_blocks = lsm_sha256_pad(lane->tail, len);
    run_tail_when_due(lane);
    for (unsigned i = 0; i < 8; i++)
        lanes->state[i][which] = lsm_sha256_initial_state[i];
}

/* Runs every lane until the first run ends, and frees the lanes whose messages are done. */
static void advance(const struct kernels *kernels, struct lanes *lanes) {
    const uint8_t *shortest = NULL, *runs[LANES];
    size_t blocks = SIZE_MAX;
    for (const struct lane *lane = lanes->lane; lane < lanes->lane + LANES; lane++) {
        if (lane->digest != NULL && lane->run_blocks < blocks) {
            shortest = lane->run;
            blocks = lane->run_blocks;
        }
    }
    /* An idle lane must still read valid memory. */
    for (unsigned which = 0; which < LANES; which++)
        runs[which] = lanes->lane[which].digest != NULL ? lanes->lane[which].run : shortest;
    kernels->sha256x4_blocks(lanes->state, runs, blocks);

    for (unsigned which = 0; which < LANES; which++) {
        struct lane *lane = &lanes->lane[which];
        if (lane->digest == NULL)
            continue;
        lane->run += blocks * SHA256_BLOCK_BYTES;
        lane->run_blocks -= blocks;
        run_tail_when_due(lane);
        if (lane->run_blocks == 0) {
            for (unsigned i = 0; i < 8; i++)
                store_be32(lane->digest + 4 * i, lanes->state[i][which]);
            lane->digest = NULL;
        }
    }
}

static void finish_alone(const struct kernels *kernels, const struct lanes *lanes, unsigned which) {
    const struct lane *lane = &lanes->lane[which];
    uint32_t state[8];
    for (unsigned i = 0; i < 8; i++)
        state[i] = lanes->state[i][which];
    kernels->sha256_blocks(state, lane->run, lane->run_blocks);
    kernels->sha256_blocks(state, lane->tail, lane->tail_blocks);
    for (unsigned i = 0; i < 8; i++)
        store_be32(lane->digest + 4 * i, state[i]);
    lsm_wipe(state, sizeof state);
}

int lanesmith_sha256_many(uint8_t out[][32], const uint8_t *const in[], const size_t len[],
                          size_t count) {
    struct queue queue;
    if ((count > 0 && out == NULL) || !queue_begin(&queue, in, len, count))
        return LANESMITH_ERR_NULL_POINTER;
    const struct kernels *kernels;
    const int status = lsm_chosen_kernels(&kernels);
    if (status != LANESMITH_OK)
        return status;

    struct lanes lanes = {0};
    for (;;) {
        unsigned busy = 0;
        for (unsigned which = 0; which < LANES; which++) {
            size_t i;
            if (lanes.lane[which].digest == NULL && take_message(&queue, &i))
                start(&lanes, which, out[i], len[i] > 0 ? in[i] : NULL, len[i]);
            busy += lanes.lane[which].digest != NULL;
        }
        if (busy < kernels->sha256_fewest_lanes)
            break;
        advance(kernels, &lanes);
    }
    for (unsigned which = 0; which < LANES; which++)
        if (lanes.lane[which].digest != NULL)
            finish_alone(kernels, &lanes, which);
    lsm_wipe(&lanes, sizeof lanes);
    return LANESMITH_OK;
}
