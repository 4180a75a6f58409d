/* on_processor name|sample|everything
 *
 * Prints the error code and the back end. "everything" first makes every call that reaches a
 * kernel, and "sample" a few quick ones for each hash. */
#include <stdio.h>

#include "every_call.h"

static int call_a_sample(void) {
    static const char *const names[] = {"SLH-DSA-SHA2-128s", "SLH-DSA-SHA2-192s",
                                        "sphincs-sha2-128s-robust", "SLH-DSA-SHAKE-128s"};
    multiply_polynomials();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const lanesmith_params *params = lanesmith_params_by_name(names[i]);
        if (lanesmith_verify(params, sig, lanesmith_signature_size(params), in, 9, pk,
                             lanesmith_public_key_size(params),
                             NULL) != LANESMITH_ERR_BAD_SIGNATURE)
            return 1;
    }
    return make_key(lanesmith_params_by_name("SLH-DSA-SHA2-128f")) || hash_in_every_way();
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    if ((strcmp(argv[1], "everything") == 0 && call_everything() != 0) ||
        (strcmp(argv[1], "sample") == 0 && call_a_sample() != 0))
        return 1;
    const char *name;
    const int code = lanesmith_backend(&name);
    printf("%d %s\n", code, name != NULL ? name : "-");
    return 0;
}
