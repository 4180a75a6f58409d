#include "scheme/params.h"

#include "family/message_hashes.h"
#include "util/names.h"

#define SHAPE_128S .n = 16, .layers = 7, .xmss_height = 9, .fors_height = 12, .fors_trees = 14
#define SHAPE_128F .n = 16, .layers = 22, .xmss_height = 3, .fors_height = 6, .fors_trees = 33
#define SHAPE_192S .n = 24, .layers = 7, .xmss_height = 9, .fors_height = 14, .fors_trees = 17
#define SHAPE_192F .n = 24, .layers = 22, .xmss_height = 3, .fors_height = 8, .fors_trees = 33
#define SHAPE_256S .n = 32, .layers = 8, .xmss_height = 8, .fors_height = 14, .fors_trees = 22
#define SHAPE_256F .n = 32, .layers = 17, .xmss_height = 4, .fors_height = 9, .fors_trees = 35

/* clang-format off */
#define SIX_SETS(prefix, suffix, standard, message, family_128, family_above)                      \
    {prefix "128s" suffix, standard, &message, family_128, SHAPE_128S},                            \
    {prefix "128f" suffix, standard, &message, family_128, SHAPE_128F},                            \
    {prefix "192s" suffix, standard, &message, family_above, SHAPE_192S},                          \
    {prefix "192f" suffix, standard, &message, family_above, SHAPE_192F},                          \
    {prefix "256s" suffix, standard, &message, family_above, SHAPE_256S},                          \
    {prefix "256f" suffix, standard, &message, family_above, SHAPE_256F}
/* clang-format on */
#define SHA2_SETS(prefix, suffix, standard)                                                        \
    SIX_SETS(prefix, suffix, standard, lsm_sha2_message, ON_SHA256_ALONE, ON_SHA256_AND_SHA512)
#define SHAKE_SETS(prefix, suffix, standard)                                                       \
    SIX_SETS(prefix, suffix, standard, lsm_shake_message, ON_SHAKE, ON_SHAKE)

static const lanesmith_params parameter_sets[] = {
    SHA2_SETS("SLH-DSA-SHA2-", "", FIPS_205),
    SHAKE_SETS("SLH-DSA-SHAKE-", "", FIPS_205),
    SHA2_SETS("sphincs-sha2-", "-simple", SPHINCS_3_1_SIMPLE),
    SHA2_SETS("sphincs-sha2-", "-robust", SPHINCS_3_1_ROBUST),
    SHAKE_SETS("sphincs-shake-", "-simple", SPHINCS_3_1_SIMPLE),
    SHAKE_SETS("sphincs-shake-", "-robust", SPHINCS_3_1_ROBUST),
};

const lanesmith_params *lanesmith_params_by_index(size_t index) {
    return index < sizeof parameter_sets / sizeof *parameter_sets ? &parameter_sets[index] : NULL;
}

const char *lanesmith_params_name(const lanesmith_params *params) {
    return params == NULL ? NULL : params->name;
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
    return params->n + layer_offset(params, params->layers);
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
