/* PRF, F and H on SHA-256, for kernels that hold one hash in each lane of a vector. */

static void take_seed(struct hasher *hasher, unsigned lane, const struct seed *seed) {
    for (unsigned i = 0; i < 8; i++)
        hasher->lanes.seeded.word[i][lane] = seed->state256[i];
}

static inline void hash_values(const struct hasher *hasher, struct nodes *out,
                               const struct addresses *address, const struct nodes *in,
                               unsigned bytes) {
    const struct short_addresses shortened = shorten_address(address);
    sha2_kernels.f[bytes / 8 - 2](rows(out->word), const_rows(in->word),
                                  *const_rows(&address->index), const_rows(shortened.word),
                                  const_rows(hasher->lanes.seeded.word));
}

static void sha256_prf(const struct hasher *hasher, struct nodes *out,
                       const struct addresses *address, const struct nodes *in) {
    hash_values(hasher, out, address, in, hasher->params->n);
}

static void sha256_chain(const struct hasher *hasher, struct nodes *value,
                         const struct addresses *address, unsigned steps) {
    const unsigned size = hasher->params->n / 8 - 2;
    const struct short_addresses shortened = shorten_address(address);
    const lane_words *tweak = const_rows(shortened.word);
    const lane_words *seeded = const_rows(hasher->lanes.seeded.word);
    vec32 step = address->step;
    /* One step gains nothing from what a chain hoists. */
    if (sha2_kernels.chain[0] != NULL && steps > 1) {
        sha2_kernels.chain[size](rows(value->word), *rows(&step), tweak, seeded, steps);
        return;
    }
    for (; steps > 0; steps--, step += 1)
        sha2_kernels.f[size](rows(value->word), const_rows(value->word), *const_rows(&step), tweak,
                             seeded);
}

static void sha256_paired_chains(const struct hasher *hasher, struct nodes ends[2],
                                 const struct addresses *address, unsigned gap,
                                 const struct nodes *sk_seed, unsigned steps,
                                 struct reveal *reveals, unsigned count) {
    const unsigned n = hasher->params->n, type = address->type[0];
    paired_kernel *const f = sha2_kernels.paired_f[n / 8 - 2];
    struct short_addresses head = shorten_address(address);
    /* The fifth word is the low half of the chain, then the high half of the index. */
    const vec32 index = address->index + (type == FORS_TREE ? gap : 0);
    const vec32 chain = address->chain + (type == FORS_TREE ? 0 : gap);
    vec32 tails[2][2] = {{head.word[4], address->index}, {chain << 16 | index >> 16, index}};
    FOR_NODE_WORDS (i, n)
        ends[0].word[i] = ends[1].word[i] = sk_seed->word[i];

    const uint32_t other_type = (type ^ prf_type_for(type)) << 16;
    head.word[2] ^= other_type;
    f(ends, &head, tails, &hasher->lanes.seeded);
    head.word[2] ^= other_type;
    const uint32_t stops = steps_of(reveals, count);
    for (unsigned done = 0;; done++, tails[0][1] += 1, tails[1][1] += 1) {
        for (unsigned i = 0; stops >> done & 1 && i < count; i++) {
            const unsigned lane = reveals[i].lane;
            if (reveals[i].steps == done)
                node_store(reveals[i].value, &ends[lane / LANES], lane % LANES, n);
        }
        if (done == steps)
            return;
        f(ends, &head, tails, &hasher->lanes.seeded);
    }
}

#define SHA256_ENTRIES                                                                             \
    .prf = sha256_prf, .chain = sha256_chain,                                                      \
    .paired_chains = LSM_CHAIN_GROUPS > 1 ? sha256_paired_chains : NULL
#define SHA256_TAKE_SEED take_seed
