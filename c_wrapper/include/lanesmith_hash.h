/* SHA-256, SHA-3 and SHAKE, several messages at once. Error codes and the back end are those of
 * <lanesmith.h>.
 *
 * Byte buffers need no alignment, and NULL with length 0 is the empty string. An array of pointers
 * to empty strings may itself be NULL. On an error, nothing is written.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef LANESMITH_HASH_H
#define LANESMITH_HASH_H

#include "lanesmith.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* out[lane] = SHA-256 of the len bytes at in[lane]. out may overlap the messages. */
int lanesmith_sha256x4(uint8_t out[4][32], const uint8_t *const in[4], size_t len);

/* out[i] = SHA-256 of the len[i] bytes at in[i], for count messages of any lengths. out must not
 * overlap the messages or the two arrays. */
int lanesmith_sha256_many(uint8_t out[][32], const uint8_t *const in[], const size_t len[],
                          size_t count);

/* out[lane] = mask_len bytes of MGF1-SHA-256 (RFC 8017) of the seed_len bytes at seed[lane]. The
 * masks may overlap the seeds. Over 2^37 bytes is LANESMITH_ERR_MASK_LENGTH. */
int lanesmith_mgf1x4(uint8_t *const out[4], size_t mask_len, const uint8_t *const seed[4],
                     size_t seed_len);

/* Four hashes in progress. It may be copied. To resume a hash that was begun elsewhere, set words
 * and a length that is a multiple of 64. */
typedef struct lanesmith_sha256x4_state {
    uint32_t words[8][4];   /* [word][lane], as the bare kernels take them */
    uint64_t length;        /* bytes absorbed by each lane */
    uint8_t pending[4][64]; /* the last length % 64 of them, not yet in words */
} lanesmith_sha256x4_state;

/* Starts four empty messages, and erases whatever state held. */
int lanesmith_sha256x4_inc_init(lanesmith_sha256x4_state *state);

/* Appends the len bytes at in[lane] to each message. */
int lanesmith_sha256x4_inc_update(lanesmith_sha256x4_state *state, const uint8_t *const in[4],
                                  size_t len);

/* out[lane] = SHA-256 of what the lane has absorbed and then the len bytes at in[lane]. state stays
 * as it is, so a seed that was absorbed once serves many calls. out may overlap the messages. */
int lanesmith_sha256x4_inc_finalize(uint8_t out[4][32], const lanesmith_sha256x4_state *state,
                                    const uint8_t *const in[4], size_t len);

/* SHA-3 and SHAKE (FIPS 202) of one message. out may overlap it. */
int lanesmith_sha3_224(uint8_t out[28], const uint8_t *in, size_t len);
int lanesmith_sha3_256(uint8_t out[32], const uint8_t *in, size_t len);
int lanesmith_sha3_384(uint8_t out[48], const uint8_t *in, size_t len);
int lanesmith_sha3_512(uint8_t out[64], const uint8_t *in, size_t len);
int lanesmith_shake128(uint8_t *out, size_t out_len, const uint8_t *in, size_t len);
int lanesmith_shake256(uint8_t *out, size_t out_len, const uint8_t *in, size_t len);

/* The same for count messages of any lengths. SHAKE writes count outputs of out_len bytes in a row.
 * out must not overlap the messages or the two arrays. */
int lanesmith_sha3_224_many(uint8_t out[][28], const uint8_t *const in[], const size_t len[],
                            size_t count);
int lanesmith_sha3_256_many(uint8_t out[][32], const uint8_t *const in[], const size_t len[],
                            size_t count);
int lanesmith_sha3_384_many(uint8_t out[][48], const uint8_t *const in[], const size_t len[],
                            size_t count);
int lanesmith_sha3_512_many(uint8_t out[][64], const uint8_t *const in[], const size_t len[],
                            size_t count);
int lanesmith_shake128_many(uint8_t *out, size_t out_len, const uint8_t *const in[],
                            const size_t len[], size_t count);
int lanesmith_shake256_many(uint8_t *out, size_t out_len, const uint8_t *const in[],
                            const size_t len[], size_t count);

/* The bare kernels. Arrays of uint32_t are interleaved: [word][lane], holding numbers, not bytes.
 *
 * The library's definitions are weak, so a generated .S file in the same program replaces them.
 * They check no pointer. They cannot return an error, so they abort if LANESMITH_BACKEND is
 * invalid; lanesmith_backend finds that out beforehand. */

/* Compression with no padding. in[lane] points at 64 * blocks message bytes. */
void lanesmith_sha256x4_words(uint32_t state[8][4], const uint32_t w[16][4]);
void lanesmith_sha256x4_blocks(uint32_t state[8][4], const uint8_t *const in[4], size_t blocks);

/* Whole digests of 32-byte or 64-byte messages. Here and below, out may equal in. */
void lanesmith_sha256x4_fixed32(uint8_t out[4][32], const uint8_t in[4][32]);
void lanesmith_sha256x4_fixed64(uint8_t out[4][32], const uint8_t in[4][64]);
void lanesmith_sha256x4_fixed32_interleaved(uint32_t out[8][4], const uint32_t in[8][4]);
void lanesmith_sha256x4_fixed64_interleaved(uint32_t out[8][4], const uint32_t in[16][4]);

/* Between bytes and the interleaved form, so that chained calls transpose only at their ends. */
void lanesmith_sha256x4_interleave32(uint32_t out[8][4], const uint8_t in[4][32]);
void lanesmith_sha256x4_interleave64(uint32_t out[16][4], const uint8_t in[4][64]);
void lanesmith_sha256x4_deinterleave32(uint8_t out[4][32], const uint32_t in[8][4]);

/* Keccak-f[1600] on one, two, four or eight states. Word x + 5y of a state is its lane (x, y). */
void lanesmith_keccakf1600(uint64_t state[25]);
void lanesmith_keccakf1600x2(uint64_t state[2][25]);
void lanesmith_keccakf1600x4(uint64_t state[4][25]);
void lanesmith_keccakf1600x8(uint64_t state[8][25]);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
