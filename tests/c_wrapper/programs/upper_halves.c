/* Makes the calls that return without wiping the registers, and prints for each whether it left
 * anything above the low 128 bits of the first sixteen. x86-64 only. */
#include <stdbool.h>
#include <stdio.h>

#include <lanesmith_hash.h>
#include <lanesmith_ntt.h>
#include <lanesmith_stream.h>

#include "registers.h"

#if defined(__x86_64__)
#define ON_X86_64(text) __asm__ volatile(text)
#else
#define ON_X86_64(text)
#endif

#define TRY(call)                                                                                  \
    ON_X86_64("vzeroupper");                                                                       \
    call;                                                                                          \
    save_registers(registers);                                                                     \
    report(#call)

static _Alignas(64) uint8_t registers[REGISTER_BYTES], in[2048], out[2048], sig[49856];

__attribute__((noinline)) static void report(const char *call) {
    bool dirty = false;
    for (size_t at = 0; at < 16 * 64; at++)
        dirty |= at % 64 >= 16 && registers[at] != 0;
    printf("%s %s\n", dirty ? "dirty" : "clean", call);
}

static void fill_a_register(void) {
    ON_X86_64("vpcmpeqd %ymm9, %ymm9, %ymm9");
}

static void verify(const char *name) {
    const lanesmith_params *params = lanesmith_params_by_name(name);
    const size_t len = lanesmith_signature_size(params), n = lanesmith_seed_size(params) / 3;
    lanesmith_verify_stream stream;
    TRY(lanesmith_verify(params, sig, len, in, 300, in, 2 * n, NULL));
    TRY(lanesmith_verify_begin(&stream, params, in, 2 * n, NULL));
    TRY(lanesmith_verify_signature(&stream, sig, n));
    TRY(lanesmith_verify_message(&stream, in, 300));
    TRY(lanesmith_verify_signature(&stream, sig, 4000));
    TRY(lanesmith_verify_end(&stream));
}

int main(void) {
    const uint8_t *many[17];
    size_t lengths[17];
    for (size_t i = 0; i < sizeof in; i++)
        in[i] = (uint8_t)(i * 151 + 1);
    for (size_t i = 0; i < 17; i++)
        many[i] = in + i, lengths[i] = 150 + i;
    void *to = out, *from = in;
    TRY(fill_a_register());
    TRY(lanesmith_sha256x4(to, many, 200));
    TRY(lanesmith_sha256x4_words(to, from));
    TRY(lanesmith_sha256x4_blocks(to, many, 2));
    TRY(lanesmith_sha256x4_fixed32(to, from));
    TRY(lanesmith_sha256x4_fixed64(to, from));
    TRY(lanesmith_sha256_many(to, many, lengths, 17));
    TRY(lanesmith_sha256_many(to, many, lengths, 16));
    TRY(lanesmith_keccakf1600(to));
    TRY(lanesmith_keccakf1600x2(to));
    TRY(lanesmith_keccakf1600x4(to));
    TRY(lanesmith_keccakf1600x8(to));
    TRY(lanesmith_shake128(to, 200, in, 400));
    TRY(lanesmith_shake256_many(to, 32, many, lengths, 8));
    TRY(lanesmith_sha3_256_many(to, many, lengths, 3));
    TRY(lanesmith_mldsa_ntt(to));
    verify("SLH-DSA-SHA2-192s");
    verify("SLH-DSA-SHAKE-128s");
    return 0;
}
