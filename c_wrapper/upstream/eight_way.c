/* The two functions through which upstream's sha2-avx2/ hashes eight messages, each done as two
 * groups of four. Compile with that directory on the include path and its PARAMS macro set.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include <arm_neon.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* First, because hashx8.h uses spx_ctx without declaring it. */
#include "context.h"

#include "hashx8.h"
#include "thash.h"
#include "thashx8.h"

#ifndef LANESMITH_ROBUST
#error "Define LANESMITH_ROBUST as 1 beside thash_sha2_robust.c, or 0 beside thash_sha2_simple.c."
#endif

void lanesmith_sha256x4_blocks(uint32_t state[8][4], const uint8_t *const in[4], size_t blocks);

enum {
    WAYS = 8,
    LANES = 4,
    BLOCK_BYTES = 64,
    DIGEST_BYTES = 32,
    ADDRESS_WORDS = 8,
    ADDRESS_BYTES = 22, /* the part that is hashed */
    COUNTER_BYTES = 4,
    LENGTH_BYTES = 8,
    /* The most values that SHA-256 takes at once. The larger sets give H and T to SHA-512. */
    MOST_VALUES = SPX_SHA512 ? 1 : SPX_WOTS_LEN > SPX_FORS_TREES ? SPX_WOTS_LEN : SPX_FORS_TREES
};

#define PADDED_BYTES(len) (((len) + LENGTH_BYTES) / BLOCK_BYTES * BLOCK_BYTES + BLOCK_BYTES)

/* So that constant lengths turn each copy and loop into a few instructions. */
#define SPECIALISED static inline __attribute__((always_inline))

typedef uint32x4_t word4;

SPECIALISED void wipe(void *secret, size_t len) {
    memset(secret, 0, len);
    __asm__ volatile("" : : "r"(secret) : "memory");
}

SPECIALISED word4 swap_bytes(word4 words) {
    return vreinterpretq_u32_u8(vrev32q_u8(vreinterpretq_u8_u32(words)));
}

/* Turns words[word][lane] into the 16 bytes that those four words give each lane's digest. */
SPECIALISED void transpose(word4 lanes[LANES], const word4 words[4]) {
    const uint32x4x2_t even = vzipq_u32(words[0], words[2]), odd = vzipq_u32(words[1], words[3]);
    for (unsigned half = 0; half < 2; half++) {
        lanes[2 * half] = swap_bytes(vzip1q_u32(even.val[half], odd.val[half]));
        lanes[2 * half + 1] = swap_bytes(vzip2q_u32(even.val[half], odd.val[half]));
    }
}

/* Finishes four hashes from start, which has absorbed so many bytes. messages holds len more bytes
 * for each, PADDED_BYTES(len) apart, with zeros between. */
SPECIALISED void finish(uint8_t *const out[LANES], size_t out_len, const uint32_t start[8],
                        size_t absorbed, uint8_t *messages, size_t len) {
    const size_t padded = PADDED_BYTES(len);
    const uint64_t bits = __builtin_bswap64(8 * (uint64_t)(absorbed + len));
    const uint8_t *in[LANES];
    for (unsigned lane = 0; lane < LANES; lane++) {
        uint8_t *message = messages + lane * padded;
        message[len] = 0x80;
        memcpy(message + padded - LENGTH_BYTES, &bits, LENGTH_BYTES);
        in[lane] = message;
    }
    word4 state[8];
    for (unsigned i = 0; i < 8; i++)
        state[i] = vdupq_n_u32(start[i]);
    lanesmith_sha256x4_blocks((uint32_t (*)[LANES])state, in, padded / BLOCK_BYTES);

#pragma GCC unroll 2
    for (size_t done = 0; done < out_len; done += sizeof(word4)) {
        const size_t left = out_len - done;
        word4 pieces[LANES];
        transpose(pieces, state + done / sizeof(uint32_t));
        for (unsigned lane = 0; lane < LANES; lane++)
            memcpy(out[lane] + done, &pieces[lane], left < sizeof(word4) ? left : sizeof(word4));
    }
    wipe(state, sizeof state);
}

/* XORs MGF1(PK.seed || address) into len bytes at each values[lane]. The masks are public. */
SPECIALISED void apply_masks(uint8_t *const values[LANES], size_t len, const spx_ctx *ctx,
                             const uint32_t *addresses) {
    static const uint32_t initial_state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                              0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    enum {
        SEED_BYTES = SPX_N + ADDRESS_BYTES
    };
    _Alignas(word4) uint8_t seeds[LANES][PADDED_BYTES(SEED_BYTES + COUNTER_BYTES)] = {{0}};
    uint8_t masks[LANES][DIGEST_BYTES];
    uint8_t *const out[LANES] = {masks[0], masks[1], masks[2], masks[3]};
    for (unsigned lane = 0; lane < LANES; lane++) {
        memcpy(seeds[lane], ctx->pub_seed, SPX_N);
        memcpy(seeds[lane] + SPX_N, addresses + lane * ADDRESS_WORDS, ADDRESS_BYTES);
    }
    for (size_t done = 0; done < len; done += DIGEST_BYTES) {
        const size_t piece = len - done < DIGEST_BYTES ? len - done : DIGEST_BYTES;
        const uint32_t counter = __builtin_bswap32((uint32_t)(done / DIGEST_BYTES));
        for (unsigned lane = 0; lane < LANES; lane++)
            memcpy(seeds[lane] + SEED_BYTES, &counter, COUNTER_BYTES);
        finish(out, piece, initial_state, 0, (uint8_t *)seeds, SEED_BYTES + COUNTER_BYTES);
        for (unsigned lane = 0; lane < LANES; lane++)
            for (size_t i = 0; i < piece; i++)
                values[lane][done + i] ^= masks[lane][i];
    }
}

/* out[way] = the first SPX_N bytes of SHA-256(PK.seed's block || address || len bytes at in[way]).
 * Upstream's tree code lets one way's output be another's input, so all are read first. */
SPECIALISED void hash_eight(uint8_t *const out[WAYS], const uint8_t *const in[WAYS], size_t len,
                            int masked, const spx_ctx *ctx, const uint32_t *addresses) {
    _Alignas(word4) uint8_t messages[WAYS * PADDED_BYTES(ADDRESS_BYTES + MOST_VALUES * SPX_N)];
    const size_t padded = PADDED_BYTES(ADDRESS_BYTES + len);
    uint8_t *values[WAYS];
    for (unsigned way = 0; way < WAYS; way++) {
        uint8_t *message = messages + way * padded;
        values[way] = message + ADDRESS_BYTES;
        memcpy(message, addresses + way * ADDRESS_WORDS, ADDRESS_BYTES);
        memcpy(values[way], in[way], len);
        memset(values[way] + len, 0, padded - ADDRESS_BYTES - len);
    }
    uint32_t seeded[8];
    memcpy(seeded, ctx->state_seeded, sizeof seeded);
    for (unsigned i = 0; i < 8; i++)
        seeded[i] = __builtin_bswap32(seeded[i]);

    for (unsigned first = 0; first < WAYS; first += LANES) {
        if (masked)
            apply_masks(values + first, len, ctx, addresses + first * ADDRESS_WORDS);
        finish(out + first, SPX_N, seeded, BLOCK_BYTES, messages + first * padded,
               ADDRESS_BYTES + len);
    }
    for (unsigned way = 0; way < WAYS; way++)
        wipe(values[way], len);
}

/* There is no SHA-512 kernel, so this is upstream's own scalar code. */
static void sha512_eight(uint8_t *const out[WAYS], const uint8_t *const in[WAYS], unsigned count,
                         const spx_ctx *ctx, uint32_t *addresses) {
    uint8_t nodes[WAYS][SPX_N];
    for (unsigned way = 0; way < WAYS; way++)
        thash(nodes[way], in[way], count, ctx, addresses + way * ADDRESS_WORDS);
    for (unsigned way = 0; way < WAYS; way++)
        memcpy(out[way], nodes[way], SPX_N);
}

void thashx8(uint8_t *out0, uint8_t *out1, uint8_t *out2, uint8_t *out3, uint8_t *out4,
             uint8_t *out5, uint8_t *out6, uint8_t *out7, const uint8_t *in0, const uint8_t *in1,
             const uint8_t *in2, const uint8_t *in3, const uint8_t *in4, const uint8_t *in5,
             const uint8_t *in6, const uint8_t *in7, unsigned count, const spx_ctx *ctx,
             uint32_t addresses[WAYS * ADDRESS_WORDS]) {
    uint8_t *const out[WAYS] = {out0, out1, out2, out3, out4, out5, out6, out7};
    const uint8_t *const in[WAYS] = {in0, in1, in2, in3, in4, in5, in6, in7};
    if (count == 1) /* F, which is nearly all the work */
        hash_eight(out, in, SPX_N, LANESMITH_ROBUST, ctx, addresses);
    else if (SPX_SHA512)
        sha512_eight(out, in, count, ctx, addresses);
    else if (count <= MOST_VALUES)
        hash_eight(out, in, count * SPX_N, LANESMITH_ROBUST, ctx, addresses);
    else /* No hash of the scheme is this long, and it would overrun the buffer. */
        __builtin_trap();
}

void prf_addrx8(uint8_t *out0, uint8_t *out1, uint8_t *out2, uint8_t *out3, uint8_t *out4,
                uint8_t *out5, uint8_t *out6, uint8_t *out7, const spx_ctx *ctx,
                const uint32_t addresses[WAYS * ADDRESS_WORDS]) {
    uint8_t *const out[WAYS] = {out0, out1, out2, out3, out4, out5, out6, out7};
    const uint8_t *const seed = ctx->sk_seed;
    const uint8_t *const in[WAYS] = {seed, seed, seed, seed, seed, seed, seed, seed};
    hash_eight(out, in, SPX_N, 0, ctx, addresses);
}
