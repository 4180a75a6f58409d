/* The kernels that a back end supplies, and the choice between back ends. */
#ifndef LSM_BACKEND_BACKEND_H
#define LSM_BACKEND_BACKEND_H

#include <stddef.h>
#include <stdint.h>

/* Whole SPHINCS+ hashes on SHA-256, four at a time. Arrays are [word][lane]. address is the short
 * address's five whole words, and the low 16 bits of index are the rest. */
typedef void sphincs_f_kernel(uint32_t out[][4], const uint32_t in[][4], const uint32_t index[4],
                              const uint32_t address[5][4], const uint32_t seeded[8][4]);
typedef void sphincs_h_kernel(uint32_t out[][4], const uint32_t left[][4],
                              const uint32_t right[][4], const uint32_t index[4],
                              const uint32_t address[5][4], const uint32_t seeded[8][4]);
typedef void sphincs_simple_chain_kernel(uint32_t value[][4], uint32_t index[4],
                                         const uint32_t address[5][4], const uint32_t seeded[8][4],
                                         size_t steps);
typedef void sphincs_robust_chain_kernel(uint32_t value[][4], uint32_t index[4],
                                         const uint32_t address[5][4], const uint32_t seeded[8][4],
                                         const uint32_t pk_seed[][4], size_t steps);

struct fused_kernels {
    sphincs_f_kernel *f; /* also PRF */
    sphincs_h_kernel *h; /* only where H is SHA-256 */
    sphincs_simple_chain_kernel *simple_chain;
    sphincs_robust_chain_kernel *robust_chain;
};

struct kernels {
    void (*sha256x4_words)(uint32_t state[8][4], const uint32_t w[16][4]);
    void (*sha256x4_blocks)(uint32_t state[8][4], const uint8_t *const in[4], size_t blocks);
    /* One message, for the hashes that have no neighbours to share a vector with. */
    void (*sha256_blocks)(uint32_t state[8], const uint8_t *in, size_t blocks);
    void (*sha512_blocks)(uint64_t state[8], const uint8_t *in, size_t blocks);
    void (*sha512_words)(uint64_t state[8], const uint64_t w[16]);
    void (*keccakf1600)(uint64_t state[25]);
    void (*keccakf1600x4)(uint64_t state[4][25]);
    /* For n = 16, 24 and 32. If NULL, those hashes are built on sha256x4_words. */
    const struct fused_kernels *fused;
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
