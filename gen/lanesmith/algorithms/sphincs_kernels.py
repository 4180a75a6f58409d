"""The hashes of SPHINCS+ and SLH-DSA on SHA-256 (FIPS 205, section 11.2), several at a time.

Each hashes PK.seed's block, a 22-byte address and n-byte values. These descriptions write out the
whole hash, and the passes find what is constant, what a chain repeats and what is never used.
"""

from collections.abc import Sequence

from lanesmith.algorithms import layout, sha256
from lanesmith.algorithms.sha2 import SHA256, STATE_WORDS, Sha2
from lanesmith.algorithms.sha256_kernels import builder
from lanesmith.ir.builder import Builder, Word
from lanesmith.ir.graph import Buffer, Kernel
from lanesmith.ir.labels import part, step

ADDRESS_BYTES = 22
ADDRESS_WORDS = 5  # The last two bytes are the index, which counts along a chain.


def node(vector_bits: int, *, n: int, children: int, sha: Sha2 = SHA256) -> Kernel:
    """F and PRF take one value, and H takes two."""
    k = builder(vector_bits)
    out = _words(k, "out", n // 4, "the hashes; may be the same as an input", const=False)
    names = ("left", "right") if children == 2 else ("in",)
    inputs = [_words(k, name, n // 4, "the values") for name in names]
    index = k.pointer("index", f"const uint32_t index[{k.lanes}]", _INDEX)
    address, seeded = _tweak_parameters(k)

    values = [w for buffer in inputs for w in layout.load_words(k, buffer, n // 4, "value[{}]")]
    tweak = _load_tweak(k, address, index)
    layout.store_words(k, out, _hash(k, sha, seeded, tweak, values)[: n // 4], "out[{}]")
    function = "H" if children == 2 else "F or PRF"
    return k.finish(
        f"sphincs_{function[0].lower()}{n}", f"SPHINCS+ {function} in each lane, for n = {n}."
    )


def chain(vector_bits: int, *, n: int, robust: bool, sha: Sha2 = SHA256) -> Kernel:
    k = builder(vector_bits)
    value = _words(k, "value", n // 4, "read, then updated", const=False, restrict=True)
    index = k.pointer(
        "index", f"uint32_t index[{k.lanes}]", f"{_INDEX}; gains 1 a step", restrict=True
    )
    address, seeded = _tweak_parameters(k)
    pk_seed = _words(k, "pk_seed", n // 4, "PK.seed") if robust else None
    steps = k.parameter("steps", "size_t steps", "any count; with 0, no memory is touched")

    with k.repeat(steps, advance={}):
        values = layout.load_words(k, value, n // 4, "value[{}]")
        tweak = _load_tweak(k, address, index)
        if pk_seed:
            mask = _mask(k, sha, layout.load_words(k, pk_seed, n // 4, "w[{}]"), tweak)
            for i in range(n // 4):
                with step("value[{}]", i), part("mask"):
                    values[i] ^= mask[i]
        with step("index"):
            k.store(index, 0, tweak[-1] + 1)
        layout.store_words(k, value, _hash(k, sha, seeded, tweak, values)[: n // 4], "value[{}]")
    form = "robust" if robust else "simple"
    return k.finish(
        f"sphincs_chain{n}_{form}", f"Steps of one {form} WOTS+ chain in each lane, for n = {n}."
    )


_INDEX = "index[lane]: the low 16 bits are the address's last two bytes"


def _words(
    k: Builder, name: str, count: int, contract: str, *, const: bool = True, restrict: bool = False
) -> Buffer:
    declaration = f"{'const ' * const}uint32_t {name}[{count}][{k.lanes}]"
    return k.pointer(name, declaration, f"{name}[word][lane]: {contract}", restrict=restrict)


def _tweak_parameters(k: Builder) -> tuple[Buffer, Buffer]:
    return (
        _words(k, "address", ADDRESS_WORDS, "the compressed address's first 20 bytes"),
        _words(k, "seeded", STATE_WORDS, "the state after PK.seed's block"),
    )


def _load_tweak(k: Builder, address: Buffer, index: Buffer) -> list[Word]:
    words = layout.load_words(k, address, ADDRESS_WORDS, "w[{}]")
    with step("index"):
        return [*words, k.load(index, 0)]


def _after_address(tweak: Sequence[Word], words: Sequence[Word]) -> list[Word]:
    """The address ends half way through a word, so every word after it straddles two."""
    message = list(tweak[:-1])
    for t, (first, second) in enumerate(zip([tweak[-1], *words], [*words, None], strict=True)):
        with step("w[{}]", ADDRESS_WORDS + t), part("align"):
            message.append(first << 16 if second is None else (first << 16) + (second >> 16))
    return message


def _hash(
    k: Builder, sha: Sha2, seeded: Buffer, tweak: Sequence[Word], values: Sequence[Word]
) -> list[Word]:
    state = layout.load_words(k, seeded, STATE_WORDS, "state[{}]")
    length = SHA256.block_bytes + ADDRESS_BYTES + 4 * len(values)
    return sha256.finish(k, state, _after_address(tweak, values), length, sha)


def _mask(k: Builder, sha: Sha2, pk_seed: Sequence[Word], tweak: Sequence[Word]) -> list[Word]:
    """The first block of MGF1 over PK.seed and the address."""
    counter = k.word(0)
    length = 4 * len(pk_seed) + ADDRESS_BYTES + 4
    return sha256.digest(k, [*pk_seed, *_after_address(tweak, [counter])], length, sha)
