/* long_lengths NAME LENGTH CALL...
 *
 * Follows a message of gigabytes through each call, in no time: the kernels skip its long run of
 * blocks. For each pass over the message it prints the call, the bytes skipped, and the length in
 * bits that the padding then gave. Link with --wrap=lsm_chosen_kernels. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <lanesmith_hash.h>
#include <lanesmith_stream.h>

#include "backend/backend.h"
#include "util/bytes.h"

enum {
    LONG_RUN = 1000, /* blocks */
    SHAKE256_RATE = 136
};

static const lanesmith_params *params;
static const struct kernels *real;
static const char *call;
static const uint8_t *msg;
static size_t msg_len, n;
static uint8_t pk[64], sk[128], sig[49856], out[4][32];

/* A signing stream has two hashes under way. */
static struct skip {
    const void *state;
    uint64_t bytes;
} skips[4];
static uint64_t permutations;

/* Returns how many of the blocks to compress. */
static size_t watch(const void *state, const uint8_t *in, size_t blocks, size_t block_bytes) {
    for (struct skip *skip = skips; skip < skips + 4 && blocks > 0; skip++) {
        if (blocks >= LONG_RUN && skip->state == NULL) {
            *skip = (struct skip){state, (uint64_t)blocks * block_bytes};
            return 0;
        }
        if (skip->state == state) {
            const uint64_t bits = load_be64(in + blocks * block_bytes - 8);
            printf("%s %" PRIu64 " %" PRIu64 "\n", call, skip->bytes, bits);
            skip->state = NULL;
        }
    }
    return blocks;
}

static void sha256_blocks(uint32_t state[8], const uint8_t *in, size_t blocks) {
    real->sha256_blocks(state, in, watch(state, in, blocks, 64));
}

static void sha512_blocks(uint64_t state[8], const uint8_t *in, size_t blocks) {
    real->sha512_blocks(state, in, watch(state, in, blocks, 128));
}

static void sha256x4_blocks(uint32_t state[8][4], const uint8_t *const in[4], size_t blocks) {
    real->sha256x4_blocks(state, in, watch(state, in[3], blocks, 64));
}

static void count_permutation(uint64_t state[25]) {
    (void)state;
    permutations++;
}

int __real_lsm_chosen_kernels(const struct kernels **kernels);

int __wrap_lsm_chosen_kernels(const struct kernels **kernels) {
    static struct kernels skipping;
    const int status = __real_lsm_chosen_kernels(&real);
    skipping = *real;
    skipping.sha256_blocks = sha256_blocks;
    skipping.sha512_blocks = sha512_blocks;
    skipping.sha256x4_blocks = sha256x4_blocks;
    skipping.keccakf1600 = count_permutation;
    *kernels = &skipping;
    return status;
}

static int sign(void) {
    return lanesmith_sign(params, sig, sizeof sig, msg, msg_len, sk, 4 * n, NULL);
}

static int verify(void) {
    return lanesmith_verify(params, sig, lanesmith_signature_size(params), msg, msg_len, pk, 2 * n,
                            NULL);
}

static int prehash(void) {
    const lanesmith_options options = {.prehash = "SHA2-256", .verify_after_sign = 1};
    return lanesmith_sign(params, sig, sizeof sig, msg, msg_len, sk, 4 * n, &options);
}

static int collect(void *written, const uint8_t *piece, size_t len) {
    memcpy(sig + *(size_t *)written, piece, len);
    *(size_t *)written += len;
    return 0;
}

static int sign_in_pieces(void) {
    lanesmith_sign_stream stream;
    size_t written = 0;
    lanesmith_sign_begin(&stream, params, sk, 4 * n, NULL);
    lanesmith_sign_message(&stream, msg, msg_len);
    lanesmith_sign_rewind(&stream);
    lanesmith_sign_message(&stream, msg, msg_len);
    return lanesmith_sign_end(&stream, collect, &written);
}

static int verify_in_pieces(void) {
    lanesmith_verify_stream stream;
    lanesmith_verify_begin(&stream, params, pk, 2 * n, NULL);
    lanesmith_verify_signature(&stream, sig, n);
    lanesmith_verify_message(&stream, msg, msg_len);
    lanesmith_verify_signature(&stream, sig + n, lanesmith_signature_size(params) - n);
    return lanesmith_verify_end(&stream);
}

static int four(void) {
    return lanesmith_sha256x4(out, (const uint8_t *[]){msg, msg, msg, msg}, msg_len);
}

static int many(void) {
    return lanesmith_sha256_many(out, (const uint8_t *[]){msg, msg, msg, msg},
                                 (const size_t[]){msg_len, msg_len, msg_len, msg_len}, 4);
}

/* A sponge takes one block at a time and has no length field, so this only counts. */
static int sponge(void) {
    const lanesmith_options options = {.prehash = "SHAKE-256"};
    const int code = lanesmith_verify(params, sig, lanesmith_signature_size(params), msg, msg_len,
                                      pk, 2 * n, &options);
    printf("%s %" PRIu64 "\n", call, permutations * SHAKE256_RATE);
    return code != LANESMITH_ERR_BAD_SIGNATURE;
}

static const struct {
    const char *name;
    int (*run)(void);
} calls[] = {
    {"sign", sign},
    {"verify", verify},
    {"prehash", prehash},
    {"sign-stream", sign_in_pieces},
    {"verify-stream", verify_in_pieces},
    {"sha256x4", four},
    {"many", many},
    {"sponge", sponge},
};

int main(int argc, char **argv) {
    if (argc < 4)
        return 2;
    params = lanesmith_params_by_name(argv[1]);
    n = lanesmith_seed_size(params) / 3;
    msg_len = strtoull(argv[2], NULL, 10);
    msg = mmap(NULL, msg_len, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (msg == MAP_FAILED || lanesmith_keygen(params, pk, sizeof pk, sk, sizeof sk, NULL, 0, NULL))
        return 1;
    for (int arg = 3; arg < argc; arg++) {
        call = argv[arg];
        for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
            if (strcmp(call, calls[i].name) == 0 && calls[i].run() != 0)
                return 1;
    }
    return 0;
}
