"""SHA-256 of one message in general registers. The SHA-2 extension's form is proved against it."""

from lanesmith.algorithms import layout
from lanesmith.algorithms.sha2 import BLOCK_WORDS, SHA256, STATE_WORDS
from lanesmith.ir.builder import Builder
from lanesmith.ir.graph import Buffer, Kernel, Parameter
from lanesmith.ir.lanes import Shape


def blocks(_: int) -> Kernel:
    k = Builder(Shape.scalar(SHA256.word_bits))
    state, message, count = blocks_parameters(k)
    with k.repeat(count, advance={message: SHA256.block_bytes}):
        block = layout.load_big_endian(k, [(message, 0)], BLOCK_WORDS, "w[{}]")
        before = layout.load_words(k, state, STATE_WORDS, "state[{}]")
        layout.store_words(k, state, SHA256.compress(before, block), "state[{}]")
    return k.finish("sha256_blocks", "SHA-256 compressions, unpadded.")


def blocks_parameters(k: Builder) -> tuple[Buffer, Buffer, Parameter]:
    message = f"{SHA256.block_bytes} * blocks bytes, of any alignment"
    return (
        k.pointer("state", "uint32_t state[8]", "read, then updated"),
        k.pointer("in", "const uint8_t *in", message),
        k.parameter("blocks", "size_t blocks", "any count; with 0, no memory is touched"),
    )
