/* Signing and verifying in pieces of any size, with the same bytes as <lanesmith.h> gives. Neither
 * the message nor the signature is ever held whole: stack and stream together stay under 16 KB.
 *
 * The caller supplies the stream, and uses it from one thread at a time. All the work runs on that
 * thread, whatever options->threads says. begin copies what it needs from the key and the options.
 * A call out of order, or after the end, returns LANESMITH_ERR_STREAM_ORDER. Any error wipes the
 * stream, and every later call returns that error until the next begin, so it is enough to check
 * the result of end.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef LANESMITH_STREAM_H
#define LANESMITH_STREAM_H

#include "lanesmith.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* 1,536 bytes for good. It holds the secret key from begin until end, abort or an error. */
typedef struct lanesmith_sign_stream {
    uint64_t opaque[192];
} lanesmith_sign_stream;

/* Takes the next piece of a signature, which is valid only during the call. Returns 0, or anything
 * else to stop the signing with LANESMITH_ERR_WRITE_FAILED. It must return: a jump out of it skips
 * the wiping of the stack. */
typedef int (*lanesmith_writer)(void *user, const uint8_t *piece, size_t len);

/* The order is begin, the message in any number of pieces, rewind, the same message again, end.
 * With options->prehash, rewind and the second pass may be left out. Pieces leave before the whole
 * could be verified, so options->verify_after_sign is LANESMITH_ERR_STREAM_CANNOT_VERIFY. */
int lanesmith_sign_begin(lanesmith_sign_stream *stream, const lanesmith_params *params,
                         const uint8_t *sk, size_t sk_len, const lanesmith_options *options);
int lanesmith_sign_message(lanesmith_sign_stream *stream, const uint8_t *piece, size_t len);
int lanesmith_sign_rewind(lanesmith_sign_stream *stream);

/* Writes the signature. If the passes differ, it writes nothing and returns
 * LANESMITH_ERR_MESSAGE_CHANGED. After any other error THE CALLER MUST DISCARD WHAT WAS WRITTEN,
 * even if it has a signature's full length: a damaged key shows only after the last piece. */
int lanesmith_sign_end(lanesmith_sign_stream *stream, lanesmith_writer writer, void *user);

/* Wipes a stream in any state. NULL is allowed. */
void lanesmith_sign_abort(lanesmith_sign_stream *stream);

/* 6,144 bytes for good. It holds no secret, so it may be dropped at any point. */
typedef struct lanesmith_verify_stream {
    uint64_t opaque[768];
} lanesmith_verify_stream;

/* The order is begin, the signature's first pk_len / 2 bytes (R), the message, the rest of the
 * signature, end; each part in any number of pieces. The first byte after R ends the message. */
int lanesmith_verify_begin(lanesmith_verify_stream *stream, const lanesmith_params *params,
                           const uint8_t *pk, size_t pk_len, const lanesmith_options *options);
int lanesmith_verify_signature(lanesmith_verify_stream *stream, const uint8_t *piece, size_t len);
int lanesmith_verify_message(lanesmith_verify_stream *stream, const uint8_t *piece, size_t len);

/* Returns 0 only for a valid signature; a 0 from the calls above says nothing about that. */
int lanesmith_verify_end(lanesmith_verify_stream *stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
