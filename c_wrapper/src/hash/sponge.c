#include "hash/sponge.h"

#include "util/bytes.h"

void lsm_sponge_begin(struct sponge *sponge, const struct kernels *kernels, unsigned rate) {
    *sponge = (struct sponge){.kernels = kernels, .rate = rate};
}

void lsm_sponge_update(struct sponge *sponge, const uint8_t *in, size_t len) {
    unsigned held = sponge->held;
    while (len > 0) {
        if (held % 8 == 0 && len >= 8) {
            for (; len >= 8 && held < sponge->rate; in += 8, len -= 8, held += 8)
                sponge->state[held / 8] ^= load_le64(in);
        } else {
            sponge->state[held / 8] ^= (uint64_t)*in << 8 * (held % 8);
            in++, len--, held++;
        }
        if (held == sponge->rate) {
            sponge->kernels->keccakf1600(sponge->state);
            held = 0;
        }
    }
    sponge->held = held;
}

void lsm_sponge_end(struct sponge *sponge, uint8_t suffix, uint8_t *out, size_t out_len) {
    sponge->state[sponge->held / 8] ^= (uint64_t)suffix << 8 * (sponge->held % 8);
    sponge->state[sponge->rate / 8 - 1] ^= SPONGE_LAST_BIT;
    sponge->kernels->keccakf1600(sponge->state);
    for (size_t i = 0; i < out_len; i++)
        out[i] = (uint8_t)(sponge->state[i / 8] >> 8 * (i % 8));
}
