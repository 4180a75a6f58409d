"""SHA-2 of one message in general registers. The faster forms are proved against it."""

from lanesmith.algorithms import layout
from lanesmith.algorithms.sha2 import BLOCK_WORDS, SHA256, STATE_WORDS, Sha2
from lanesmith.ir.builder import Builder
from lanesmith.ir.graph import Buffer, Kernel, Parameter
from lanesmith.ir.lanes import Shape


def blocks(_: int, *, sha: Sha2 = SHA256) -> Kernel:
    k = Builder(Shape.scalar(sha.word_bits))
    state, message, count = blocks_parameters(k, sha)
    with k.repeat(count, advance={message: sha.block_bytes}):
        block = layout.load_big_endian(k, [(message, 0)], BLOCK_WORDS, "w[{}]")
        before = layout.load_words(k, state, STATE_WORDS, "state[{}]")
        layout.store_words(k, state, sha.compress(before, block), "state[{}]")
    bits = STATE_WORDS * sha.word_bits
    return k.finish(f"sha{bits}_blocks", f"SHA-{bits} compressions, unpadded.")


def blocks_parameters(k: Builder, sha: Sha2 = SHA256) -> tuple[Buffer, Buffer, Parameter]:
    message = f"{sha.block_bytes} * blocks bytes, of any alignment"
    return (
        k.pointer("state", f"uint{sha.word_bits}_t state[8]", "read, then updated"),
        k.pointer("in", "const uint8_t *in", message),
        k.parameter("blocks", "size_t blocks", "any count; with 0, no memory is touched"),
    )
