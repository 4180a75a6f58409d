#include "api/call.h"
#include "api/verify.h"
#include "scheme/choice.h"
#include "util/parallel.h"

struct batch {
    const struct call *call;
    const lanesmith_batch_item *items;
    int *verdicts;
    size_t count;
};

static void verify_share(void *shared, struct share share) {
    const struct batch *batch = shared;
    struct suite suite = batch->call->suite;
    struct claim claims[MAX_CLAIMS];
    int *verdicts[MAX_CLAIMS];
    unsigned waiting = 0;
    const struct range range = range_of(share, batch->count);
    for (size_t i = range.first; i < range.end; i++) {
        lanesmith_batch_item item = batch->items[i];
        if (item.options == NULL)
            item.options = batch->call->options;
        batch->verdicts[i] = lsm_claim_from_item(&claims[waiting], &suite, suite.params, &item);
        if (batch->verdicts[i] != LANESMITH_OK)
            continue;
        batch->verdicts[i] = LANESMITH_ERR_BAD_SIGNATURE; /* until shown otherwise */
        verdicts[waiting++] = &batch->verdicts[i];
        if (waiting == MAX_CLAIMS) {
            verifying_of(&suite)->judge(&suite, verdicts, claims, waiting);
            waiting = 0;
        }
    }
    verifying_of(&suite)->judge(&suite, verdicts, claims, waiting);
}

int lanesmith_verify_batch(const lanesmith_params *params, int *verdicts,
                           const lanesmith_batch_item *items, size_t count,
                           const lanesmith_options *options) {
    if (verdicts == NULL && count > 0)
        return LANESMITH_ERR_NULL_POINTER;
    struct call call;
    struct batch batch = {&call, items, verdicts, count};
    int status = lsm_call_begin(&call, params, options);
    if (status == LANESMITH_OK && items == NULL && count > 0)
        status = LANESMITH_ERR_NULL_POINTER;
    if (status == LANESMITH_OK)
        status = lsm_run_in_parallel(verify_share, &batch, count, call.options->threads);

    /* An old 0 must not be taken for a verdict. */
    if (status != LANESMITH_OK)
        for (size_t i = 0; i < count; i++)
            verdicts[i] = status;
    for (size_t i = 0; i < count && status == LANESMITH_OK; i++)
        status = verdicts[i];
    return status;
}
