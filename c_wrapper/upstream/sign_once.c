/* Signs 32 bytes and does nothing else, so that the whole program's cost is a signature's. Upstream
 * does not check a key's root, so zeros serve as the key. */
#include <string.h>

#include "api.h"

void randombytes(unsigned char *out, unsigned long long len) {
    memset(out, 0, len);
}

int main(void) {
    static uint8_t sk[CRYPTO_SECRETKEYBYTES], message[32], signature[CRYPTO_BYTES];
    size_t len;
    return crypto_sign_signature(signature, &len, message, sizeof message, sk);
}
