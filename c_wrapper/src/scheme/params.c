#include "scheme/params.h"

#include <stdbool.h>

#include "family/family.h"

#define SHAPE_128F .n = 16, .layers = 22, .xmss_height = 3, .fors_height = 6, .fors_trees = 33

static const lanesmith_params parameter_sets[] = {
    {"SLH-DSA-SHA2-128f", FIPS_205, &lsm_sha256_message, &lsm_sha256_simple, SHAPE_128F},
    {"sphincs-sha2-128f-simple", SPHINCS_3_1, &lsm_sha256_message, &lsm_sha256_simple, SHAPE_128F},
};

/* Not tolower, whose answer depends on the locale. */
static int ascii_lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool same_name(const char *left, const char *right) {
    for (; ascii_lower(*left) == ascii_lower(*right); left++, right++)
        if (*left == '\0')
            return true;
    return false;
}

const lanesmith_params *lanesmith_params_by_name(const char *name) {
    if (name == NULL)
        return NULL;
    for (size_t i = 0; i < sizeof parameter_sets / sizeof *parameter_sets; i++)
        if (same_name(name, parameter_sets[i].name))
            return &parameter_sets[i];
    return NULL;
}

size_t lanesmith_signature_size(const lanesmith_params *params) {
    if (params == NULL)
        return 0;
    return params->n + params->fors_trees * fors_tree_bytes(params) +
           params->layers * xmss_bytes(params);
}

size_t lanesmith_public_key_size(const lanesmith_params *params) {
    return params == NULL ? 0 : PK_PARTS * params->n;
}

size_t lanesmith_secret_key_size(const lanesmith_params *params) {
    return params == NULL ? 0 : SK_PARTS * params->n;
}

size_t lanesmith_seed_size(const lanesmith_params *params) {
    return params == NULL ? 0 : SEED_PARTS * params->n;
}
