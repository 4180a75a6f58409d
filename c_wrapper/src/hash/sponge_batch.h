/* The messages of one call to lsm_sponge_many, and the lanes that work through them. A lane whose
 * message ends takes the next, so one may absorb while another squeezes. */
#ifndef LSM_HASH_SPONGE_BATCH_H
#define LSM_HASH_SPONGE_BATCH_H

#include "hash/queue.h"
#include "hash/sponge.h"

struct sponge_batch {
    const struct kernels *kernels;
    struct queue queue;
    const uint8_t *const *in;
    uint8_t *out;
    size_t out_len;
    unsigned rate;
    uint8_t suffix;
};

struct sponge_lane {
    const uint8_t *in;
    uint8_t *out;
    size_t in_left, out_left; /* The lane is idle while out_left is 0. */
    bool squeezing;
};

/* Whether the lane was idle and took a message. Its state must then be cleared. */
static inline bool refill_lane(struct sponge_batch *batch, struct sponge_lane *lane) {
    size_t i;
    if (lane->out_left > 0 || !take_message(&batch->queue, &i))
        return false;
    const size_t len = batch->queue.len[i];
    *lane = (struct sponge_lane){len > 0 ? batch->in[i] : NULL, batch->out + i * batch->out_len,
                                 len, batch->out_len, false};
    return true;
}

/* Readies a busy lane's state for the next permutation. */
static inline void feed_lane(const struct sponge_batch *batch, struct sponge_lane *lane,
                             uint64_t state[KECCAK_WORDS]) {
    const unsigned rate = batch->rate;
    if (lane->squeezing)
        return;
    lane->squeezing = lane->in_left < rate;
    absorb_bytes(state, lane->in, lane->squeezing ? lane->in_left : rate);
    if (lane->squeezing)
        pad_block(state, lane->in_left, rate, batch->suffix);
    else
        lane->in += rate, lane->in_left -= rate;
}

/* After a permutation, takes a block of output if one is due. */
static inline void drain_lane(const struct sponge_batch *batch, struct sponge_lane *lane,
                              const uint64_t *state, size_t stride) {
    if (!lane->squeezing || lane->out_left == 0)
        return;
    const size_t given = lane->out_left < batch->rate ? lane->out_left : batch->rate;
    squeeze_bytes(lane->out, state, stride, given);
    lane->out += given, lane->out_left -= given;
}

/* For a back end that has interleaved_keccak. It erases its state. */
void lsm_sponge_interleaved(struct sponge_batch *batch);

#endif
