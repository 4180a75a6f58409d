"""SHA-2 of one message, for the hashes that have no neighbours to share a vector with."""

from lanesmith.algorithms import layout
from lanesmith.algorithms.sha2 import BLOCK_WORDS, STATE_WORDS, Sha2
from lanesmith.ir.builder import Builder
from lanesmith.ir.graph import Buffer, Kernel, Parameter
from lanesmith.ir.lanes import Shape


def words(_: int, *, sha: Sha2) -> Kernel:
    k = Builder(Shape.scalar(sha.word_bits))
    state = _state_parameter(k)
    w = k.pointer("w", f"const uint{sha.word_bits}_t w[16]", "the block, as native words")
    block = layout.load_words(k, w, BLOCK_WORDS, "w[{}]")
    before = layout.load_words(k, state, STATE_WORDS, "state[{}]")
    layout.store_words(k, state, sha.compress(before, block), "state[{}]")
    return k.finish(f"sha{8 * sha.word_bits}_words", f"One SHA-{8 * sha.word_bits} compression.")


def blocks(_: int, *, sha: Sha2) -> Kernel:
    k = Builder(Shape.scalar(sha.word_bits))
    state, message, count = blocks_parameters(k, sha)
    with k.repeat(count, advance={message: sha.block_bytes}):
        block = layout.load_big_endian(k, [(message, 0)], BLOCK_WORDS, "w[{}]")
        before = layout.load_words(k, state, STATE_WORDS, "state[{}]")
        layout.store_words(k, state, sha.compress(before, block), "state[{}]")
    return k.finish(
        f"sha{8 * sha.word_bits}_blocks", f"SHA-{8 * sha.word_bits} compressions, unpadded."
    )


def blocks_parameters(k: Builder, sha: Sha2) -> tuple[Buffer, Buffer, Parameter]:
    return (
        _state_parameter(k),
        k.pointer("in", "const uint8_t *in", f"{sha.block_bytes} * blocks bytes, of any alignment"),
        k.parameter("blocks", "size_t blocks", "any count; with 0, no memory is touched"),
    )


def _state_parameter(k: Builder) -> Buffer:
    return k.pointer("state", f"uint{k.shape.bits}_t state[8]", "read, then updated")
