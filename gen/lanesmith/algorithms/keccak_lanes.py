"""Keccak kernels that give each state one lane of 25 vectors.

Each takes the permutation as an argument. The plain one gives the description that `check` uses.
"""

from lanesmith.algorithms.keccak import WORDS, Permute, plainly
from lanesmith.algorithms.keccak_kernels import ADDRESS_WORDS, permutation_of, shake256_block
from lanesmith.algorithms.layout import load_rows, load_words, rows_of, store_rows, store_words
from lanesmith.ir.builder import Builder
from lanesmith.ir.graph import Buffer, Kernel
from lanesmith.ir.labels import step
from lanesmith.ir.lanes import Shape

_LEAST_RATE, _MOST_RATE = 9, 21  # In words: SHA3-512's and SHAKE128's.


def permutation(shape: Shape, permute: Permute = plainly) -> Kernel:
    def body(k: Builder, state: Buffer) -> None:
        rows = rows_of(k, state, WORDS)
        store_rows(k, rows, permute(k, load_rows(k, rows, WORDS, "state[{}]")), "state[{}]")

    return permutation_of(shape, shape.lanes, body)


def _interleaved_state(k: Builder) -> Buffer:
    return k.pointer(
        "state",
        f"uint64_t state[{WORDS}][{k.lanes}]",
        "state[x + 5 * y][lane]: read, then updated",
        restrict=True,
    )


def words(shape: Shape, permute: Permute = plainly) -> Kernel:
    k = Builder(shape)
    state = _interleaved_state(k)
    store_words(k, state, permute(k, load_words(k, state, WORDS, "state[{}]")), "state[{}]")
    return k.finish(f"keccakf1600x{k.lanes}_words", "Keccak-f[1600] in each lane.")


def absorb(shape: Shape, permute: Permute = plainly) -> Kernel:
    """The masks let one kernel serve every rate."""
    k = Builder(shape)
    state = _interleaved_state(k)
    blocks = k.pointer_per_lane(
        "in", f"const uint8_t *const in[{k.lanes}]", f"in[lane]: {8 * _MOST_RATE} bytes"
    )
    masks = k.pointer(
        "masks",
        f"const uint64_t masks[{_MOST_RATE - _LEAST_RATE}]",
        f"masks[i]: the bits of word {_LEAST_RATE} + i of each block that count",
    )
    a = load_words(k, state, WORDS, "state[{}]")
    for i, word in enumerate(load_rows(k, [(each, 0) for each in blocks], _MOST_RATE, "in[{}]")):
        with step("in[{}]", i):
            place = 8 * (i - _LEAST_RATE)
            a[i] ^= word if place < 0 else word & k.load_broadcast(masks, place, shape)
    store_words(k, state, permute(k, a), "state[{}]")
    return k.finish(f"keccak_absorbx{k.lanes}", "Xors a block into each lane, then permutes.")


def shake_f(shape: Shape, permute: Permute = plainly, *, n: int) -> Kernel:
    """FIPS 205 section 11.1. The passes find the words that are constant or never used."""
    k = Builder(shape)
    count, length = n // 8, 2 * n // 8 + ADDRESS_WORDS
    out = k.pointer(
        "out", f"uint64_t out[{count}][{k.lanes}]", "out[word][lane]: the hash; may overlap in"
    )
    message = k.pointer(
        "in",
        f"const uint64_t in[{length}][{k.lanes}]",
        "in[word][lane]: PK.seed, the address, then the value",
    )
    a = permute(k, shake256_block(k, load_words(k, message, length, "in[{}]")))
    store_words(k, out, a[:count], "out[{}]")
    return k.finish(
        f"sphincs_shake_f{n}x{k.lanes}_words",
        f"SPHINCS+ F or PRF on SHAKE256 in each lane, n = {n}.",
    )
