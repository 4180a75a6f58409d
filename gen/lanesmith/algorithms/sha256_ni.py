"""SHA-256 for x86-64's SHA-NI, which keeps a state as the vectors abef and cdgh.

Each has its first word in the last lane. Two streams fill the 16 registers.
"""

from collections.abc import Sequence
from dataclasses import astuple

from lanesmith.algorithms import layout
from lanesmith.algorithms.sha2 import BLOCK_WORDS, SHA256, STATE_WORDS, Sha2
from lanesmith.algorithms.sha256_extension import Stream, load_block, rounds
from lanesmith.algorithms.sha256_kernels import blocks_parameters as lane_parameters
from lanesmith.algorithms.sha256_kernels import words as plain_words
from lanesmith.algorithms.sha256_scalar import blocks_parameters
from lanesmith.ir.builder import Builder, Word, shuffle, transpose
from lanesmith.ir.graph import Buffer, Kernel
from lanesmith.ir.labels import part, step
from lanesmith.ir.sha256_ops import QUARTET, TWO_ROUNDS

STREAMS = 2
_STATE_ORDER = (5, 4, 1, 0, 7, 6, 3, 2)  # The words in the lanes of abef, then of cdgh.


def _four_rounds(variables: Stream, inputs: Word) -> Stream:
    abef, cdgh = variables
    between = cdgh.apply(TWO_ROUNDS, abef, inputs)
    return [abef.apply(TWO_ROUNDS, between, shuffle(inputs, indices=(2, 3, 2, 3))), between]


def all_rounds(states: Sequence[Stream], blocks: Sequence[Stream]) -> list[Stream]:
    return rounds(states, blocks, _four_rounds)


def load_state(k: Builder, state: Buffer) -> Stream:
    """From eight words in their usual order."""
    with step("state"):
        abcd, efgh = k.load(state, 0), k.load(state, 1)
        return [shuffle(efgh, abcd, indices=lanes) for lanes in ((1, 0, 5, 4), (3, 2, 7, 6))]


def blocks(_: int) -> Kernel:
    """One message alone, whose state stays in registers: its latency is all that counts."""
    k = Builder(QUARTET)
    state, message, count = blocks_parameters(k)

    def update(before: Stream) -> Stream:
        [variables] = all_rounds([before], [load_block(k, message)])
        with step("state"):
            abef, cdgh = (new + old for new, old in zip(variables, before, strict=True))
            # Nothing waits for these, and the proof follows memory.
            k.store(state, 0, shuffle(abef, cdgh, indices=(3, 2, 7, 6)))
            k.store(state, 1, shuffle(abef, cdgh, indices=(1, 0, 5, 4)))
        return [abef, cdgh]

    k.repeat_holding(count, load_state(k, state), update, advance={message: SHA256.block_bytes})
    return k.finish("sha256_blocks", "SHA-256 compressions, unpadded.")


def _two_streams(words: Sequence[Word], first_lane: int, family: str) -> list[Stream]:
    """The words of two neighbouring lanes."""
    zipped = tuple(lane + side for lane in (first_lane, first_lane + 1) for side in (0, 4))
    streams: list[list[Word]] = [[], []]
    for i in range(0, len(words), 4):
        with step(family, i), part("transpose"):
            low, high = (shuffle(*words[at : at + 2], indices=zipped) for at in (i, i + 2))
            streams[0].append(shuffle(low, high, indices=(0, 1, 4, 5)))
            streams[1].append(shuffle(low, high, indices=(2, 3, 6, 7)))
    return list(streams)


def _rounds_of_pair(
    k: Builder, state: Buffer, first_lane: int, pair: Sequence[Stream]
) -> list[Stream]:
    words = layout.load_words(k, state, STATE_WORDS, "state[{}]")
    return all_rounds(_two_streams([words[i] for i in _STATE_ORDER], first_lane, "state[{}]"), pair)


def _by_word(streams: Sequence[Stream]) -> dict[int, Word]:
    """The working variables, with a stream in each lane."""
    variables: list[Word] = []
    for square in zip(*streams, strict=True):
        with step("state"), part("transpose"):
            variables += transpose(square)
    return dict(zip(_STATE_ORDER, variables, strict=True))


class _InPairs(Sha2):
    def compress(self, state: Sequence[Word], block: Sequence[Word]) -> list[Word]:
        """Takes and gives a message in each lane, as the plain one does."""
        ordered, streams = [state[i] for i in _STATE_ORDER], list[Stream]()
        for lane in range(0, QUARTET.lanes, STREAMS):
            pair = _two_streams(block, lane, "w[{}]")
            streams += all_rounds(_two_streams(ordered, lane, "state[{}]"), pair)
        variables = _by_word(streams)
        return self.next_state([variables[i] for i in range(STATE_WORDS)], state)


SHA256_IN_PAIRS = _InPairs(*astuple(SHA256))


def _add_to_state(k: Builder, state: Buffer, streams: Sequence[Stream]) -> None:
    for i, variable in _by_word(streams).items():
        with step("state[{}]", i):
            k.store(state, i, variable + k.load(state, i))


def four_words(vector_bits: int) -> Kernel:
    plain, k = plain_words(vector_bits), Builder(QUARTET)
    state, w = (k.pointer(p.name, p.declaration, p.contract) for p in plain.parameters)
    streams: list[Stream] = []
    for lane in range(0, k.lanes, STREAMS):
        pair = _two_streams(layout.load_words(k, w, BLOCK_WORDS, "w[{}]"), lane, "w[{}]")
        streams += _rounds_of_pair(k, state, lane, pair)
    _add_to_state(k, state, streams)
    return k.finish(plain.name, plain.summary)


def four_blocks(_: int) -> Kernel:
    k = Builder(QUARTET)
    state, messages, count = lane_parameters(k)
    with k.repeat(count, advance=dict.fromkeys(messages, SHA256.block_bytes)):
        streams: list[Stream] = []
        for lane in range(0, k.lanes, STREAMS):
            pair = [load_block(k, message) for message in messages[lane : lane + STREAMS]]
            streams += _rounds_of_pair(k, state, lane, pair)
        _add_to_state(k, state, streams)
    return k.finish(
        "sha256x4_blocks", "SHA-256 compressions over one message in each lane, unpadded."
    )
