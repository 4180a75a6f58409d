/* What the Python package needs beyond the public headers.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef LANESMITH_PYTHON_GLUE_H
#define LANESMITH_PYTHON_GLUE_H

#include "lanesmith_hash.h"
#include "lanesmith_stream.h"

#pragma GCC visibility push(default)

/* lanesmith_sign_end into a buffer. A writer in Python would need writable, executable memory,
 * which hardened systems refuse. */
int lanesmith_python_sign_end(lanesmith_sign_stream *stream, uint8_t *sig, size_t sig_len);

#pragma GCC visibility pop

#endif
