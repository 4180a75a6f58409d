"""One step of each of many WOTS+ chains, laid out for SHA-NI: two streams at a time.

A pair of streams is four fields of 32 bytes, with 16 for each stream. They hold the compressed
address's first four words; its last word, then the one before; and the value, in groups of up to
four words that are each in reverse. A reversed group is a 128-bit number, so one shift across two
of them moves the value to where the 22-byte address ends.
"""

from collections.abc import Callable
from itertools import pairwise

from lanesmith.algorithms.sha2 import SHA256
from lanesmith.algorithms.sha256_ni import STREAMS, all_rounds, load_state
from lanesmith.algorithms.sphincs_kernels import ADDRESS_BYTES, tweaked_hash
from lanesmith.ir import ops
from lanesmith.ir.builder import Builder, Word, lanes_of, shuffle, widen, with_lanes_of
from lanesmith.ir.graph import Buffer, Kernel
from lanesmith.ir.labels import part, step
from lanesmith.ir.lanes import Shape
from lanesmith.ir.sha256_ops import QUARTET

_HEAD, _TAIL, _VALUE, _SECOND_GROUP, _PAIR_BYTES = range(0, 160, 32)
_STARTS = [stream * QUARTET.size for stream in range(STREAMS)]
_DUET = Shape(32, 2)


def _kernel(
    shape: Shape, n: int, step_pair: Callable[[Builder, Buffer, Buffer, int], None]
) -> Kernel:
    k = Builder(shape)
    pairs = k.pointer(
        "pairs",
        "uint32_t *pairs",
        f"{_PAIR_BYTES} * count bytes of addresses and values: read, then updated",
        restrict=True,
    )
    seeded = k.pointer("seeded", "const uint32_t seeded[8]", "the state after PK.seed's block")
    count = k.parameter("count", "size_t count", "any count; with 0, no memory is touched")
    with k.repeat(count, advance={pairs: _PAIR_BYTES}):
        step_pair(k, pairs, seeded, n)
    return k.finish(f"sphincs_step{n}", f"One step of each of 2 * count WOTS+ chains, for n = {n}.")


def _plain_pair(k: Builder, pairs: Buffer, seeded: Buffer, n: int) -> None:
    places = [_VALUE + at for at in (12, 8, 4, 0)]
    places += [_SECOND_GROUP + at for at in reversed(range(0, n - 16, 4))]
    for start in _STARTS:
        with step("address"):
            head = [k.load_at(pairs, start + _HEAD + 4 * i, k.shape) for i in range(4)]
            index, chain = (k.load_at(pairs, start + _TAIL + at, k.shape) for at in (0, 4))
            tweak = [*head, (chain << 16) + (index >> 16), index]
            k.store_at(pairs, start + _TAIL, index + 1)
            k.store_at(pairs, start + _TAIL + 4, chain)
        with step("value"):
            values = [k.load_at(pairs, start + place, k.shape) for place in places]
        for place, word in zip(
            places, tweaked_hash(k, SHA256, seeded, tweak, values), strict=False
        ):
            with step("value"):
                k.store_at(pairs, start + place, word)


def _constant(k: Builder, shape: Shape, *words: int) -> Word:
    return k.emit(ops.CONSTANT, [], shape.join(words), shape=shape)


def _straddling(first: Word, second: Word) -> Word:
    """The four words that the last six bytes of one number and the first ten of the next make."""
    halves = shuffle(with_lanes_of(second, 16), with_lanes_of(first, 16), indices=range(3, 11))
    return shuffle(with_lanes_of(halves, 32), indices=(3, 2, 1, 0))


def _block(k: Builder, pairs: Buffer, start: int, n: int) -> list[Word]:
    padding, bits = 1 << 31, 8 * (SHA256.block_bytes + ADDRESS_BYTES + n)
    with step("w[{}]", 0):
        head, tail = (
            k.load_at(pairs, start + _HEAD, QUARTET),
            k.load_at(pairs, start + _TAIL, _DUET),
        )
        k.store_at(pairs, start + _TAIL, lanes_of(widen(tail, 4) + _constant(k, QUARTET, 1), 0, 2))
        numbers = [widen(tail, 4), k.load_at(pairs, start + _VALUE, QUARTET)]
        if n == 24:
            last = widen(k.load_at(pairs, start + _SECOND_GROUP, _DUET), 4)
            numbers.append(shuffle(_constant(k, QUARTET, 0, padding), last, indices=(0, 1, 4, 5)))
        elif n == 32:
            numbers.append(k.load_at(pairs, start + _SECOND_GROUP, QUARTET))
            numbers.append(_constant(k, QUARTET, 0, bits << 16, 0, padding))
        else:
            numbers.append(_constant(k, QUARTET, 0, 0, 0, padding))
    block = [head]
    for first, second in pairwise(numbers):
        with step("w[{}]", 4 * len(block)), part("align"):
            block.append(_straddling(first, second))
    return block if n == 32 else [*block, _constant(k, QUARTET, 0, 0, 0, bits)]


def _pair_with_sha_ni(k: Builder, pairs: Buffer, seeded: Buffer, n: int) -> None:
    state = load_state(k, seeded)
    blocks = [_block(k, pairs, start, n) for start in _STARTS]
    for start, variables in zip(_STARTS, all_rounds([state] * STREAMS, blocks), strict=True):
        with step("value"):
            dcba, hgfe = (
                shuffle(variables[1], variables[0], indices=lanes)
                + shuffle(state[1], state[0], indices=lanes)
                for lanes in ((2, 3, 6, 7), (0, 1, 4, 5))
            )
            k.store_at(pairs, start + _VALUE, dcba)
            if n == 24:
                k.store_at(pairs, start + _SECOND_GROUP, lanes_of(variables[0] + state[0], 0, 2))
            elif n == 32:
                k.store_at(pairs, start + _SECOND_GROUP, hgfe)


def plain(_: int, *, n: int) -> Kernel:
    return _kernel(Shape.scalar(SHA256.word_bits), n, _plain_pair)


def with_sha_ni(_: int, *, n: int) -> Kernel:
    return _kernel(QUARTET, n, _pair_with_sha_ni)
