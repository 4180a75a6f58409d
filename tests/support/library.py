"""The C library through cffi, for this Python or the AArch64 one: it imports nothing else."""

import contextlib
import enum
import functools
import os
from dataclasses import dataclass

import cffi

FIPS = "SLH-DSA-SHA2-128f"
SPHINCS = "sphincs-sha2-128f-simple"
SEED_BYTES, PK_BYTES, SK_BYTES, SIG_BYTES = 48, 32, 64, 17088
FILLER = b"\xa5"  # What an output buffer holds before a call.

# The declarations and the codes repeat the headers on purpose: they stand for a compiled caller,
# so a change to the binary interface fails the tests.
ffi = cffi.FFI()
ffi.cdef("""
    typedef struct params params;
    typedef struct {
        const uint8_t *context;
        size_t context_len;
        const uint8_t *randomness;
        size_t randomness_len;
        uint32_t deterministic, threads;
        uint64_t reserved[11];
    } options;
    const char *lanesmith_strerror(int);
    int lanesmith_backend(const char **);
    const params *lanesmith_params_by_name(const char *);
    size_t lanesmith_seed_size(const params *);
    size_t lanesmith_public_key_size(const params *);
    size_t lanesmith_secret_key_size(const params *);
    size_t lanesmith_signature_size(const params *);
    int lanesmith_keygen(const params *, uint8_t *, size_t, uint8_t *, size_t,
                         const uint8_t *, size_t, const options *);
    int lanesmith_sign(const params *, uint8_t *, size_t, const uint8_t *, size_t,
                       const uint8_t *, size_t, const options *);
    int lanesmith_verify(const params *, const uint8_t *, size_t, const uint8_t *, size_t,
                         const uint8_t *, size_t, const options *);
    int lanesmith_sha256x4(uint8_t *, const uint8_t **, size_t);
    void lanesmith_sha256x4_words(uint32_t[8][4], const uint32_t[16][4]);
    void lanesmith_sha256x4_blocks(uint32_t[8][4], const uint8_t **, size_t);
""")


class Code(enum.IntEnum):
    OK = 0
    BAD_SIGNATURE = 1
    SIGNATURE_LENGTH = 2
    PUBLIC_KEY_LENGTH = 3
    SECRET_KEY_LENGTH = 4
    SEED_LENGTH = 5
    RANDOMNESS_LENGTH = 6
    CONTEXT_LENGTH = 7
    CONTEXT_UNSUPPORTED = 8
    UNKNOWN_PARAMS = 9
    NULL_POINTER = 10
    RESERVED_OPTION = 11
    CONFLICTING_OPTIONS = 12
    RANDOM_SOURCE = 13
    KEY_MISMATCH = 14
    UNKNOWN_BACKEND = 15
    BACKEND_UNAVAILABLE = 16


@dataclass(frozen=True)
class Null:
    """Stands for a buffer: a NULL pointer, passed with this length."""

    length: int = 0


NOTHING = Null()


@dataclass(frozen=True)
class Signed:
    seed: bytes
    pk: bytes
    sk: bytes
    msg: bytes
    sig: bytes


class _Buffer:
    """Bytes at a chosen misalignment, with margins that show a write outside them."""

    MARGIN = 32

    def __init__(self, content, offset=1):
        if isinstance(content, Null):
            self.pointer, self.length = ffi.NULL, content.length
            return
        data = FILLER * content if isinstance(content, int) else content
        self.start, self.length = self.MARGIN + offset, len(data)
        self.memory = bytearray(FILLER * self.start + data + FILLER * self.MARGIN)
        self.pointer = ffi.from_buffer("uint8_t[]", self.memory) + self.start

    def __iter__(self):
        return iter((self.pointer, self.length))

    def read(self):
        if self.pointer == ffi.NULL:
            return b""
        end = self.start + self.length
        if (self.memory[: self.start] + self.memory[end:]).strip(FILLER):
            raise AssertionError("the library wrote outside a buffer")
        return bytes(self.memory[self.start : end])


@contextlib.contextmanager
def _options(context=NOTHING, randomness=NOTHING, **fields):
    if context is NOTHING and randomness is NOTHING and not fields:
        yield ffi.NULL
        return
    context, randomness = _Buffer(context), _Buffer(randomness)
    options = ffi.new("options *", fields)
    options.context, options.context_len = context
    options.randomness, options.randomness_len = randomness
    yield options


class Library:
    """An input is bytes or Null; an output is its size or Null. Results start with the Code."""

    def __init__(self, path):
        self.c = ffi.dlopen(str(path))

    def _params(self, name):
        return self.c.lanesmith_params_by_name(ffi.NULL if name is None else name.encode())

    def strerror(self, code):
        return ffi.string(self.c.lanesmith_strerror(code)).decode()

    def backend(self, *, null=False):
        name = ffi.new("const char **")
        code = self.c.lanesmith_backend(ffi.NULL if null else name)
        return Code(code), ffi.string(name[0]).decode() if name[0] else None

    def sizes(self, name):
        parts = ("seed", "public_key", "secret_key", "signature")
        return tuple(getattr(self.c, f"lanesmith_{p}_size")(self._params(name)) for p in parts)

    def keygen(self, name, seed=NOTHING, pk=PK_BYTES, sk=SK_BYTES, **fields):
        pk, sk, seed = _Buffer(pk), _Buffer(sk), _Buffer(seed)
        with _options(**fields) as options:
            code = self.c.lanesmith_keygen(self._params(name), *pk, *sk, *seed, options)
        return Code(code), pk.read(), sk.read()

    def keygen_in_place(self, name, seed):
        pk, sk = _Buffer(PK_BYTES), _Buffer(FILLER * (SK_BYTES - len(seed)) + seed)
        inside = sk.pointer + (SK_BYTES - len(seed))
        code = self.c.lanesmith_keygen(self._params(name), *pk, *sk, inside, len(seed), ffi.NULL)
        return Code(code), pk.read(), sk.read()

    def sign(self, name, msg, sk, sig=SIG_BYTES, **fields):
        sig, msg, sk = _Buffer(sig), _Buffer(msg), _Buffer(sk)
        with _options(**fields) as options:
            code = self.c.lanesmith_sign(self._params(name), *sig, *msg, *sk, options)
        return Code(code), sig.read()

    def sign_in_place(self, name, msg, sk, **fields):
        sig, sk = _Buffer(msg.ljust(SIG_BYTES, FILLER)), _Buffer(sk)
        with _options(**fields) as options:
            params = self._params(name)
            code = self.c.lanesmith_sign(params, *sig, sig.pointer, len(msg), *sk, options)
        return Code(code), sig.read()

    def verify(self, name, sig, msg, pk, **fields):
        sig, msg, pk = _Buffer(sig), _Buffer(msg), _Buffer(pk)
        with _options(**fields) as options:
            return Code(self.c.lanesmith_verify(self._params(name), *sig, *msg, *pk, options))

    def sha256x4(self, messages, offsets=(0, 0, 0, 0), out=128):
        """`messages` is four inputs of one length, or None for a NULL array."""
        out = _Buffer(out, offsets[0])
        lanes = [_Buffer(*lane) for lane in zip(messages or [b""] * 4, offsets, strict=True)]
        pointers = [lane.pointer for lane in lanes] if messages else ffi.NULL
        code = self.c.lanesmith_sha256x4(out.pointer, pointers, lanes[0].length)
        return Code(code), out.read()

    def sha256x4_in_place(self, messages):
        memory = _Buffer(b"".join(messages))
        length = len(messages[0])
        pointers = [memory.pointer + lane * length for lane in range(4)]
        code = self.c.lanesmith_sha256x4(memory.pointer, pointers, length)
        return Code(code), memory.read()[:128]

    def sha256x4_words(self, state, words):
        state = ffi.new("uint32_t[8][4]", state)
        self.c.lanesmith_sha256x4_words(state, words)
        return [list(row) for row in state]

    def sha256x4_blocks(self, state, messages):
        state = ffi.new("uint32_t[8][4]", state)
        lanes = [_Buffer(message) for message in messages]
        pointers = [lane.pointer for lane in lanes]
        self.c.lanesmith_sha256x4_blocks(state, pointers, lanes[0].length // 64)
        return [list(row) for row in state]


_load = functools.cache(Library)


def _set_backend(value):
    if value is None:
        os.environ.pop("LANESMITH_BACKEND", None)
    else:
        os.environ["LANESMITH_BACKEND"] = value


def invoke(path, backend, method, arguments, keywords):
    """Call a method of Library with LANESMITH_BACKEND set to `backend`, or unset for None.

    A loaded library keeps its first valid back end, so each back end needs a copy of the file.
    """
    before = os.environ.get("LANESMITH_BACKEND")
    _set_backend(backend)
    try:
        return getattr(_load(path), method)(*arguments, **keywords)
    finally:
        _set_backend(before)
