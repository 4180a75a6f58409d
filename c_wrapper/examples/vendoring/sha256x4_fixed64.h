/* The one function in sha256x4_fixed64.S. It needs little-endian AArch64, and nothing else.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef LANESMITH_SHA256X4_FIXED64_H
#define LANESMITH_SHA256X4_FIXED64_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* out[lane] = SHA-256 of in[lane]. out may equal in, and neither needs alignment. */
void lanesmith_sha256x4_fixed64(uint8_t out[4][32], const uint8_t in[4][64]);

#ifdef __cplusplus
}
#endif

#endif
