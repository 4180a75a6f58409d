/* The kernels that a back end supplies, and the choice between back ends. */
#ifndef LSM_BACKEND_BACKEND_H
#define LSM_BACKEND_BACKEND_H

#include <stddef.h>
#include <stdint.h>

struct kernels {
    void (*sha256x4_words)(uint32_t state[8][4], const uint32_t w[16][4]);
    void (*sha256x4_blocks)(uint32_t state[8][4], const uint8_t *const in[4], size_t blocks);
    /* One message, for the hashes that have no neighbours to share a vector with. */
    void (*sha256_blocks)(uint32_t state[8], const uint8_t *in, size_t blocks);
    void (*sha512_blocks)(uint64_t state[8], const uint8_t *in, size_t blocks);
    void (*sha512_words)(uint64_t state[8], const uint64_t w[16]);
    void (*keccakf1600)(uint64_t state[25]);
    void (*keccakf1600x4)(uint64_t state[4][25]);
};

/* Each gives its table, or NULL if this machine cannot run it. */
const struct kernels *lsm_portable_kernels(void);
const struct kernels *lsm_neon_kernels(void);

/* For the tables that have nothing better. */
void lsm_portable_sha256_blocks(uint32_t state[8], const uint8_t *in, size_t blocks);
void lsm_portable_sha512_blocks(uint64_t state[8], const uint8_t *in, size_t blocks);
void lsm_portable_sha512_words(uint64_t state[8], const uint64_t w[16]);
void lsm_portable_keccakf1600(uint64_t state[25]);
void lsm_portable_keccakf1600x4(uint64_t state[4][25]);

/* Sets *kernels to the table in use, or returns why LANESMITH_BACKEND cannot be obeyed. */
int lsm_chosen_kernels(const struct kernels **kernels);

#endif
