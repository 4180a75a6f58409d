"""The multi-buffer calls through cffi, for this Python or the AArch64 one.

Every buffer ends at a guard page, which also gives it every alignment as its length varies.
"""

import os

import cffi

from kernels.guarded import FILLER, Guarded
from support.library import dlopen

ffi = cffi.FFI()
ffi.cdef("""
    typedef struct { uint32_t words[8][4]; uint64_t length; uint8_t pending[4][64]; } state;
    int lanesmith_sha256_many(void *, const uint8_t **, const size_t *, size_t);
    int lanesmith_mgf1x4(uint8_t **, size_t, const uint8_t **, size_t);
    int lanesmith_sha256x4_inc_init(state *);
    int lanesmith_sha256x4_inc_update(state *, const uint8_t **, size_t);
    int lanesmith_sha256x4_inc_finalize(void *, const state *, const uint8_t **, size_t);
    int lanesmith_sha3_224(void *, const void *, size_t);
    int lanesmith_sha3_224_many(void *, const uint8_t **, const size_t *, size_t);
    int lanesmith_sha3_256(void *, const void *, size_t);
    int lanesmith_sha3_256_many(void *, const uint8_t **, const size_t *, size_t);
    int lanesmith_sha3_384(void *, const void *, size_t);
    int lanesmith_sha3_384_many(void *, const uint8_t **, const size_t *, size_t);
    int lanesmith_sha3_512(void *, const void *, size_t);
    int lanesmith_sha3_512_many(void *, const uint8_t **, const size_t *, size_t);
    int lanesmith_shake128(void *, size_t, const void *, size_t);
    int lanesmith_shake128_many(void *, size_t, const uint8_t **, const size_t *, size_t);
    int lanesmith_shake256(void *, size_t, const void *, size_t);
    int lanesmith_shake256_many(void *, size_t, const uint8_t **, const size_t *, size_t);
    void lanesmith_keccakf1600(void *);
    void lanesmith_keccakf1600x2(void *);
    void lanesmith_keccakf1600x4(void *);
    void lanesmith_keccakf1600x8(void *);
    void lanesmith_sha256x4_fixed32(void *, const void *);
    void lanesmith_sha256x4_fixed64(void *, const void *);
    void lanesmith_sha256x4_fixed32_interleaved(void *, const void *);
    void lanesmith_sha256x4_fixed64_interleaved(void *, const void *);
    void lanesmith_sha256x4_interleave32(void *, const void *);
    void lanesmith_sha256x4_interleave64(void *, const void *);
    void lanesmith_sha256x4_deinterleave32(void *, const void *);
""")


class Buffer:
    """Bytes against a guard page; a number stands for that many filler bytes."""

    def __init__(self, content, offset=None):
        data = FILLER * content if isinstance(content, int) else content
        self.room = Guarded(len(data) + 16)
        self.pointer = self.room.place(data, offset)
        self.read = self.room.read


def pointers(buffers):
    return [buffer.pointer for buffer in buffers]


def many(c, messages):
    """An empty message is passed as NULL."""
    out, buffers = Buffer(32 * len(messages)), [Buffer(message) for message in messages]
    places = [b.pointer if m else ffi.NULL for b, m in zip(buffers, messages, strict=True)]
    code = c.lanesmith_sha256_many(out.pointer, places, [len(m) for m in messages], len(messages))
    return code, out.read()


def mgf1(c, seeds, length, in_place):
    buffers = [Buffer(seed.ljust(length) if in_place else seed) for seed in seeds]
    masks = buffers if in_place else [Buffer(length) for _ in seeds]
    code = c.lanesmith_mgf1x4(pointers(masks), length, pointers(buffers), len(seeds[0]))
    return code, [mask.read()[:length] for mask in masks]


def incremental(c, pieces, endings, midstate):
    """Absorb each four of `pieces`, then finalise once with each four of `endings`."""
    state = ffi.new("state *", midstate or {})
    codes = [] if midstate else [c.lanesmith_sha256x4_inc_init(state)]
    for four in pieces:
        buffers = [Buffer(piece) for piece in four]
        codes.append(c.lanesmith_sha256x4_inc_update(state, pointers(buffers), len(four[0])))
    digests = []
    for four in endings:
        out, buffers = Buffer(128), [Buffer(ending) for ending in four]
        places = pointers(buffers) if four[0] else [ffi.NULL] * 4
        codes.append(c.lanesmith_sha256x4_inc_finalize(out.pointer, state, places, len(four[0])))
        digests.append(out.read())
    return set(codes), digests


def state_around_init(c, secret):
    state, buffer = ffi.new("state *"), Buffer(secret)
    c.lanesmith_sha256x4_inc_init(state)
    c.lanesmith_sha256x4_inc_update(state, [buffer.pointer] * 4, len(secret))
    before = bytes(ffi.buffer(state))
    c.lanesmith_sha256x4_inc_init(state)
    return before, bytes(ffi.buffer(state))


def fixed(c, name, data, size, offset, in_place):
    source = Buffer(data, offset)
    out = source if in_place else Buffer(size, offset)
    getattr(c, f"lanesmith_sha256x4_{name}")(out.pointer, source.pointer)
    return out.read()[:size]


def with_null_arrays(c):
    """The codes and outputs of calls that pass NULL for a whole array of empty buffers."""
    state, null = ffi.new("state *"), ffi.NULL
    finalised, digests, masks = Buffer(128), Buffer(96), [Buffer(32) for _ in range(4)]
    codes = {
        c.lanesmith_sha256x4_inc_init(state),
        c.lanesmith_sha256x4_inc_update(state, null, 0),
        c.lanesmith_sha256x4_inc_finalize(finalised.pointer, state, null, 0),
        c.lanesmith_sha256_many(digests.pointer, null, [0] * 3, 3),
        c.lanesmith_sha256_many(null, null, null, 0),
        c.lanesmith_mgf1x4(pointers(masks), 32, null, 0),
        c.lanesmith_mgf1x4(null, 0, pointers(masks), 32),
    }
    return codes, finalised.read(), digests.read(), [mask.read() for mask in masks]


def attempt(c, calls):
    """The code of each call, and whether all of them left the output and the state alone."""
    out, byte, state = Buffer(128), Buffer(b"x"), ffi.new("state *")
    listed = calls(out.pointer, [byte.pointer] * 4, state)
    codes = [getattr(c, f"lanesmith_{name}")(*arguments) for name, *arguments in listed]
    return codes, out.read() == FILLER * 128 and not any(bytes(ffi.buffer(state)))


def with_null_pointers(c):
    null = ffi.NULL
    return attempt(
        c,
        lambda out, four, state: [
            ("sha256_many", null, four, [1] * 4, 4),
            ("sha256_many", out, null, [1] * 4, 4),
            ("sha256_many", out, four, null, 4),
            ("sha256_many", out, [*four[:3], null], [1] * 4, 4),
            ("mgf1x4", null, 1, four, 1),
            ("mgf1x4", [out, out, out, null], 1, four, 1),
            ("mgf1x4", [out] * 4, 1, null, 1),
            ("mgf1x4", [out] * 4, 1, [*four[:3], null], 1),
            ("sha256x4_inc_init", null),
            ("sha256x4_inc_update", null, four, 1),
            ("sha256x4_inc_update", state, null, 1),
            ("sha256x4_inc_update", state, [*four[:3], null], 1),
            ("sha256x4_inc_finalize", null, state, four, 1),
            ("sha256x4_inc_finalize", out, null, four, 1),
            ("sha256x4_inc_finalize", out, state, null, 1),
            ("sha256x4_inc_finalize", out, state, [*four[:3], null], 1),
        ],
    )


def with_good_arguments(c):
    return attempt(
        c,
        lambda out, four, state: [
            ("sha256_many", out, four, [1] * 4, 4),
            ("mgf1x4", [out] * 4, 1, four, 1),
            ("sha256x4_inc_update", state, four, 1),
            ("sha256x4_inc_finalize", out, state, four, 1),
        ],
    )


def with_too_long_a_mask(c):
    return attempt(c, lambda out, four, _: [("mgf1x4", [out] * 4, 32 * 2**32 + 1, four, 1)])


_loaded = {}


def invoke(path, backend, function, cases):
    """Run `function` on each tuple of arguments. Each back end needs its own file."""
    if path not in _loaded:
        _loaded[path] = dlopen(ffi, path)
    os.putenv("LANESMITH_BACKEND", backend)
    try:
        return [function(_loaded[path], *case) for case in cases]
    finally:
        os.putenv("LANESMITH_BACKEND", os.environ.get("LANESMITH_BACKEND", ""))
