/* A libFuzzer target: verifying in one call, in pieces and in a batch must agree, and must accept
 * only what was signed.
 *
 * No fuzzer finds a valid signature, so an input chooses one, edits it and says how to cut it. They
 * come from the file that FUZZ_CASES names, one a line:
 *
 *     NAME PREHASH|- PREHASHED INTERNAL xSIGNATURE xMESSAGE xKEY xCONTEXT, the last four in hex
 *
 * At exit it prints how often each code was returned. */
#include <stdbool.h>

#include <lanesmith_stream.h>

#include "hex.h"

enum {
    SIG,
    MSG,
    PK,
    CONTEXT,
    PARTS
};
enum {
    MAX_CASES = 64,
    MAX_PART_BYTES = 50000,
    MAX_CODE = 63
};

/* From malloc and of its exact size, so that AddressSanitizer sees a read beyond it. */
struct bytes {
    uint8_t *at;
    size_t len;
};

static struct signed_case {
    const lanesmith_params *params;
    char prehash[16];
    lanesmith_options options;
    struct bytes parts[PARTS];
} cases[MAX_CASES];
static size_t case_count;
static unsigned long outcomes[MAX_CODE + 1];

struct input {
    const uint8_t *data;
    size_t size, next;
};

static void require(bool holds, const char *promise) {
    if (!holds) {
        fprintf(stderr, "broken: %s\n", promise);
        abort();
    }
}

/* The input repeats when it runs out. */
static size_t take(struct input *input, unsigned bytes) {
    size_t number = 0;
    while (bytes-- > 0 && input->size > 0)
        number = number << 8 | input->data[input->next++ % input->size];
    return number;
}

/* Cut short, or filled with zeros. The empty string is NULL. */
static struct bytes resized(struct bytes from, size_t len) {
    const struct bytes copy = {len > 0 ? calloc(len, 1) : NULL, len};
    if (len > 0 && from.len > 0)
        memcpy(copy.at, from.at, len < from.len ? len : from.len);
    return copy;
}

static void edit(struct bytes *part, struct input *input) {
    const size_t kind = take(input, 1) % 4, where = take(input, 2), value = take(input, 1);
    if (kind < 2) {
        if (part->len > 0)
            part->at[where % part->len] ^= (uint8_t)value;
        return;
    }
    const struct bytes old = *part;
    *part = resized(old, kind == 2 ? where % (old.len + 1) : old.len + value);
    free(old.at);
}

typedef int feeder(lanesmith_verify_stream *stream, const uint8_t *piece, size_t len);

static void feed(feeder *give, lanesmith_verify_stream *stream, struct bytes part, size_t from,
                 size_t to, struct input *input) {
    for (size_t len = 1; from < to; from += len) {
        /* Small and large pieces are equally likely, and an empty one is never followed by another.
         */
        const bool was_empty = len == 0;
        len = take(input, 2) % 16384;
        len = (len >> take(input, 1) % 12) + was_empty;
        len = len < to - from ? len : to - from;
        const struct bytes piece = resized((struct bytes){part.at + from, len}, len);
        give(stream, piece.at, piece.len);
        free(piece.at);
    }
}

static int in_pieces(const lanesmith_params *params, const struct bytes parts[PARTS],
                     const lanesmith_options *options, struct input *input) {
    const size_t n = lanesmith_public_key_size(params) / 2, sig_len = parts[SIG].len;
    lanesmith_verify_stream stream;
    lanesmith_verify_begin(&stream, params, parts[PK].at, parts[PK].len, options);
    feed(lanesmith_verify_signature, &stream, parts[SIG], 0, sig_len < n ? sig_len : n, input);
    if (sig_len >= n) {
        feed(lanesmith_verify_message, &stream, parts[MSG], 0, parts[MSG].len, input);
        feed(lanesmith_verify_signature, &stream, parts[SIG], n, sig_len, input);
    }
    return lanesmith_verify_end(&stream);
}

static lanesmith_batch_item item_of(const struct bytes parts[PARTS],
                                    const lanesmith_options *options) {
    return (lanesmith_batch_item){parts[SIG].at, parts[SIG].len, parts[MSG].at, parts[MSG].len,
                                  parts[PK].at,  parts[PK].len,  options};
}

static int among_valid_ones(const struct signed_case *valid, lanesmith_batch_item item,
                            size_t lane) {
    lanesmith_batch_item items[4];
    int verdicts[4];
    for (size_t i = 0; i < 4; i++)
        items[i] = i == lane ? item : item_of(valid->parts, &valid->options);
    lanesmith_verify_batch(valid->params, verdicts, items, 4, NULL);
    for (size_t i = 0; i < 4; i++)
        require(i == lane || verdicts[i] == LANESMITH_OK, "an item fails alone");
    return verdicts[lane];
}

static bool same_parts(const struct bytes left[PARTS], const struct bytes right[PARTS]) {
    for (unsigned i = 0; i < PARTS; i++)
        if (left[i].len != right[i].len ||
            (left[i].len > 0 && memcmp(left[i].at, right[i].at, left[i].len) != 0))
            return false;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct input input = {data, size, 0};
    const struct signed_case *valid = &cases[take(&input, 1) % case_count];
    struct bytes parts[PARTS];
    for (unsigned i = 0; i < PARTS; i++)
        parts[i] = resized(valid->parts[i], valid->parts[i].len);
    for (size_t edits = take(&input, 1) % 3; edits > 0; edits--)
        edit(&parts[take(&input, 1) % PARTS], &input);
    lanesmith_options options = valid->options;
    options.context = parts[CONTEXT].at;
    options.context_len = parts[CONTEXT].len;

    const lanesmith_batch_item item = item_of(parts, &options);
    const int code = lanesmith_verify(valid->params, item.sig, item.sig_len, item.msg, item.msg_len,
                                      item.pk, item.pk_len, &options);
    require((code == LANESMITH_OK) == same_parts(parts, valid->parts), "only the signed passes");
    const size_t lane = take(&input, 1) % 32;
    if (lane < 4)
        require(among_valid_ones(valid, item, lane) == code, "a batch agrees");
    const int streamed = in_pieces(valid->params, parts, &options, &input);
    /* If both lengths are wrong, a stream meets the digest's first. */
    const bool both_wrong = code == LANESMITH_ERR_SIGNATURE_LENGTH && options.prehashed &&
                            parts[MSG].len != valid->parts[MSG].len;
    require(streamed == code || (both_wrong && streamed == LANESMITH_ERR_DIGEST_LENGTH),
            "a stream agrees");

    outcomes[code]++;
    for (unsigned i = 0; i < PARTS; i++)
        free(parts[i].at);
    return 0;
}

static bool read_case(FILE *file, struct signed_case *read) {
    static char text[2 * MAX_PART_BYTES + 1];
    static uint8_t part[MAX_PART_BYTES];
    unsigned prehashed, internal;
    if (fscanf(file, "%99s %15s %u %u", text, read->prehash, &prehashed, &internal) != 4)
        return false;
    read->params = lanesmith_params_by_name(text);
    for (unsigned i = 0; i < PARTS; i++) {
        require(fscanf(file, "%100000s", text) == 1, "a case has all its parts");
        const size_t len = read_hex(part, sizeof part, text + 1);
        read->parts[i] = resized((struct bytes){part, len}, len);
    }
    read->options = (lanesmith_options){.context = read->parts[CONTEXT].at,
                                        .context_len = read->parts[CONTEXT].len,
                                        .prehash = *read->prehash == '-' ? NULL : read->prehash,
                                        .prehashed = prehashed,
                                        .internal = internal};
    return true;
}

static void print_outcomes(void) {
    for (int code = 0; code <= MAX_CODE; code++)
        if (outcomes[code] > 0)
            printf("%d %lu\n", code, outcomes[code]);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    const char *path = getenv("FUZZ_CASES");
    FILE *file = path != NULL ? fopen(path, "r") : NULL;
    require(file != NULL, "FUZZ_CASES names a file");
    while (case_count < MAX_CASES && read_case(file, &cases[case_count]))
        case_count++;
    require(case_count > 0 && feof(file), "the file is read to its end");
    fclose(file);
    return atexit(print_outcomes);
}
