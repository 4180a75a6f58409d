"""Multi-buffer SHA-256 kernels: the ways in and out of one compression function."""

from collections.abc import Sequence

from lanesmith.algorithms.sha256 import BLOCK_BYTES, BLOCK_WORDS, STATE_WORDS, WORD_BITS, compress
from lanesmith.ir.builder import Builder, Word, swap_bytes, transpose
from lanesmith.ir.graph import Buffer, Kernel
from lanesmith.ir.labels import part, step
from lanesmith.ir.lanes import Shape


def words(vector_bits: int) -> Kernel:
    k = _builder(vector_bits)
    state = _state_parameter(k)
    w = k.pointer(
        "w", f"const uint32_t w[16][{k.lanes}]", "w[word][lane]: the block, as native words"
    )
    _update(k, state, _load_words(k, w, BLOCK_WORDS, "w[{}]"))
    return k.finish(f"sha256x{k.lanes}_words", "One SHA-256 compression in each lane.")


def blocks(vector_bits: int) -> Kernel:
    k = _builder(vector_bits)
    state = _state_parameter(k)
    messages = k.pointer_per_lane(
        "in",
        f"const uint8_t *const in[{k.lanes}]",
        "in[lane]: 64 * blocks message bytes, of any alignment, apart from state",
    )
    count = k.parameter("blocks", "size_t blocks", "any count; with 0, no memory is touched")
    with k.repeat(count, advance=dict.fromkeys(messages, BLOCK_BYTES)):
        _update(k, state, _load_big_endian(k, messages))
    return k.finish(
        f"sha256x{k.lanes}_blocks", "SHA-256 compressions over one message in each lane, unpadded."
    )


def _builder(vector_bits: int) -> Builder:
    return Builder(Shape(WORD_BITS, vector_bits // WORD_BITS))


def _state_parameter(k: Builder) -> Buffer:
    return k.pointer(
        "state", f"uint32_t state[8][{k.lanes}]", "state[word][lane]: read, then updated"
    )


def _update(k: Builder, state: Buffer, block: Sequence[Word]) -> None:
    for i, word in enumerate(compress(_load_words(k, state, STATE_WORDS, "state[{}]"), block)):
        with step("state[{}]", i):
            k.store(state, i, word)


def _load_words(k: Builder, buffer: Buffer, count: int, family: str) -> list[Word]:
    loaded = []
    for i in range(count):
        with step(family, i):
            loaded.append(k.load(buffer, i))
    return loaded


def _load_big_endian(k: Builder, messages: Sequence[Buffer]) -> list[Word]:
    """One block of each message, as words with a message in each lane."""
    block: list[Word] = []
    for first in range(0, BLOCK_WORDS, k.lanes):
        with step("w[{}]", first), part("transpose"):
            columns = transpose([k.load(message, first // k.lanes) for message in messages])
        for t, column in enumerate(columns, first):
            with step("w[{}]", t), part("byte swap"):
                block.append(swap_bytes(column))
    return block
