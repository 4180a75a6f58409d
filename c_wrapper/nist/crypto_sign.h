/* NIST's signature API. Functions return 0, or -1 on any failure.
 *
 * The program supplies randombytes(unsigned char *, unsigned long long), as it does for the
 * submission. A key pair draws CRYPTO_SEEDBYTES from it, and a signature a third as many.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef LANESMITH_CRYPTO_SIGN_H
#define LANESMITH_CRYPTO_SIGN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

unsigned long long crypto_sign_secretkeybytes(void);
unsigned long long crypto_sign_publickeybytes(void);
unsigned long long crypto_sign_bytes(void);
unsigned long long crypto_sign_seedbytes(void);

int crypto_sign_keypair(unsigned char *pk, unsigned char *sk);
int crypto_sign_seed_keypair(unsigned char *pk, unsigned char *sk, const unsigned char *seed);

/* A detached signature, of CRYPTO_BYTES. On a failure *siglen is 0. */
int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk);
int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk);

/* sm is the signature and then the message, and may overlap m. On a failure the output's length is
 * 0 and m is as it was. */
int crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                unsigned long long mlen, const unsigned char *sk);
int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
