"""SHA-2 of one message in general registers. Faster forms are proved against the plain one."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from lanesmith.algorithms import layout
from lanesmith.algorithms.roots import fractional_roots
from lanesmith.algorithms.sha2 import (
    BLOCK_WORDS,
    SHA256,
    STATE_WORDS,
    Sha2,
    big_sigma,
    ch,
    maj,
    small_sigma,
)
from lanesmith.ir import ops
from lanesmith.ir.builder import Builder, Word, scalar_of, shuffle, swap_bytes
from lanesmith.ir.graph import Buffer, Kernel, Parameter
from lanesmith.ir.labels import part, step
from lanesmith.ir.lanes import Shape

_VECTOR_BITS = 128
_DIRECT_WORDS = 4  # The first rounds read the message themselves, rather than wait for the vectors.


def blocks(_: int, *, sha: Sha2 = SHA256, vector_schedule: bool = False) -> Kernel:
    """With `vector_schedule`, the vector pipes make the message's words beside the rounds."""
    k = Builder(Shape.scalar(sha.word_bits))
    state, message, count = blocks_parameters(k, sha)
    with k.repeat(count, advance={message: sha.block_bytes}):
        if vector_schedule:
            after = _beside_vectors(k, sha, state, message)
        else:
            block = layout.load_big_endian(k, [(message, 0)], BLOCK_WORDS, "w[{}]")
            after = sha.compress(layout.load_words(k, state, STATE_WORDS, "state[{}]"), block)
        layout.store_words(k, state, after, "state[{}]")
    bits = STATE_WORDS * sha.word_bits
    return k.finish(f"sha{bits}_blocks", f"SHA-{bits} compressions, unpadded.")


def _beside_vectors(k: Builder, sha: Sha2, state: Buffer, message: Buffer) -> list[Word]:
    shape = Shape(sha.word_bits, _VECTOR_BITS // sha.word_bits)
    constants = fractional_roots(degree=3, count=sha.rounds, bits=sha.word_bits)
    w: list[Word] = []
    inputs: list[Word] = []
    for t in range(0, sha.rounds, shape.lanes):
        with step("w[{}]", t):
            if t < BLOCK_WORDS:
                w.append(swap_bytes(k.load_at(message, len(w) * shape.size, shape)))
            else:
                w.append(_next_words(sha, w))
            added = k.emit(ops.CONSTANT, [], shape.join(constants[t:][: shape.lanes]), shape=shape)
            inputs.append(w[-1] + added)
    variables = before = layout.load_words(k, state, STATE_WORDS, "state[{}]")
    for t in range(sha.rounds):
        with step("round {}", t):
            if t < _DIRECT_WORDS:
                terms: list[Word | int] = [constants[t], swap_bytes(k.load(message, t))]
            else:
                terms = [scalar_of(inputs[t // shape.lanes], t % shape.lanes)]
            variables = _round(sha, variables, terms)
    return sha.next_state(variables, before)


def _round(sha: Sha2, variables: Sequence[Word], inputs: Sequence[Word | int]) -> list[Word]:
    """In the order that suits few registers: e is finished before a is begun."""
    a, b, c, d, e, f, g, h = variables
    with part("T1"):
        t1 = reduce(add, inputs, h + ch(e, f, g)) + big_sigma("Sigma1", e, sha.big_sigma1)
    with part("e"):
        next_e = d + t1
    with part("a"):
        return [
            t1 + maj(a, b, c) + big_sigma("Sigma0", a, sha.big_sigma0),
            a,
            b,
            c,
            next_e,
            e,
            f,
            g,
        ]


def _next_words(sha: Sha2, w: Sequence[Word]) -> Word:
    lanes = w[0].node.shape.lanes

    def back(words: int) -> Word:
        first, lane = divmod(-words, lanes)
        return shuffle(w[first], w[first + 1], indices=range(lane, lane + lanes))

    def plus_sigma1(word: Word) -> Word:
        return begun + small_sigma("sigma1", word, sha.small_sigma1)

    begun = back(16) + small_sigma("sigma0", back(15), sha.small_sigma0) + back(7)
    if lanes == 2:
        return plus_sigma1(w[-1])
    # Each word needs the one two places back, so four come in two pairs.
    low = plus_sigma1(shuffle(w[-1], indices=(2, 3, 2, 3)))
    high = plus_sigma1(shuffle(low, indices=(0, 1, 0, 1)))
    return shuffle(low, high, indices=(0, 1, 6, 7))


def blocks_parameters(k: Builder, sha: Sha2 = SHA256) -> tuple[Buffer, Buffer, Parameter]:
    message = f"{sha.block_bytes} * blocks bytes, of any alignment"
    return (
        k.pointer("state", f"uint{sha.word_bits}_t state[8]", "read, then updated"),
        k.pointer("in", "const uint8_t *in", message),
        k.parameter("blocks", "size_t blocks", "any count; with 0, no memory is touched"),
    )
