"""How several Keccak states share the scalar and the vector registers.

Each kind of register holds one group of states at a time. The kind with more groups sets the number
of phases, and the other spreads its one group's rounds over them all. Most rounds of a phase are a
loop, because four states written out in full would overflow the instruction cache. The first and
the last round stay outside, where what is constant or unused can be folded away.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lanesmith.algorithms import keccak
from lanesmith.algorithms.keccak import ROUND_CONSTANTS, ROUNDS, WORDS, State
from lanesmith.ir.builder import Builder, Word, lane_of, pair
from lanesmith.ir.graph import Buffer
from lanesmith.ir.labels import step
from lanesmith.ir.lanes import Shape

_SCALAR = Shape.scalar(64)
_HALF_VECTOR = Shape(64, 1)
# In a loop's body. A scalar state has so few spare registers that it takes three rounds to bring
# every word back to its own without copies.
_FEWEST_SCALAR_ROUNDS = 3
_FEWEST_VECTOR_ROUNDS = 2


class Split(NamedTuple):
    """How many states go to each kind of register."""

    scalar: int
    vector: int

    def __str__(self) -> str:
        return f"{self.scalar}+{self.vector}"


def splits(states: int) -> list[Split]:
    every = (Split(states - vector, vector) for vector in range(states + 1))
    return [split for split in every if split.vector < 2 or split.vector % 2 == 0]


def is_usual(split: Split) -> bool:
    """One state is scalar and two are a vector. Of more, at least one is in vector registers."""
    return split in ((1, 0), (0, 2)) or (sum(split) > 2 and split.vector > 0)


@dataclass(frozen=True)
class Group:
    """The states that one set of 25 registers holds: one, or two side by side."""

    k: Builder
    first: int
    shape: Shape

    @property
    def name(self) -> str:
        return "lane " + "+".join(str(self.first + i) for i in range(self.shape.lanes))

    def load(self, buffer: Buffer, row: int, count: int) -> list[Word]:
        """The first words of each state's row, in an array whose rows have `row` words."""
        words = []
        piece = _SCALAR if self.shape == _SCALAR else _HALF_VECTOR
        for i in range(count):
            with step(f"{self.name} {buffer.name}[{{}}]", i):
                lanes = [self.k.load_at(buffer, at, piece) for at in self._offsets(row, i)]
                words.append(pair(*lanes) if len(lanes) > 1 else lanes[0])
        return words

    def store(self, buffer: Buffer, row: int, words: Sequence[Word]) -> None:
        for i, word in enumerate(words):
            with step(f"{self.name} {buffer.name}[{{}}]", i):
                for lane, at in enumerate(self._offsets(row, i)):
                    piece = lane_of(word, lane) if self.shape.lanes > 1 else word
                    self.k.store_at(buffer, at, piece)

    def _offsets(self, row: int, word: int) -> list[int]:
        return [8 * ((self.first + lane) * row + word) for lane in range(self.shape.lanes)]


Fill = Callable[[Group], State]
Drain = Callable[[Group, State], None]


def permute_all(k: Builder, states: int, split: Split | None, fill: Fill, drain: Drain) -> None:
    if split is None:
        for group in (Group(k, lane, _SCALAR) for lane in range(states)):
            drain(group, keccak.run_rounds(fill(group)))
        return
    shape = _HALF_VECTOR if split.vector == 1 else k.shape
    queues = (
        [Group(k, lane, shape) for lane in range(split.scalar, states, shape.lanes)],
        [Group(k, lane, _SCALAR) for lane in range(split.scalar)],
    )
    phases = max(map(len, queues))
    longest = _FEWEST_SCALAR_ROUNDS if split.scalar else _FEWEST_VECTOR_ROUNDS
    if all(queues):
        longest += -longest % phases
    iterations = (ROUNDS - 2) // longest
    partitions = [
        _Partition(queue, longest * len(queue) // phases, fill, drain) for queue in queues if queue
    ]
    for phase in range(phases):
        for partition in partitions:
            partition.before_loop()
        _loop(k, partitions, iterations, phase)
        for partition in partitions:
            partition.after_loop(iterations, phases - 1 - phase)
        if phase + 1 < phases:  # Each block then needs fewer pointers.
            _hand_out(
                partitions, k.carry([word for partition in partitions for word in partition.state])
            )


class _Partition:
    """The work of one register class."""

    def __init__(
        self, groups: Sequence[Group], per_iteration: int, fill: Fill, drain: Drain
    ) -> None:
        self.groups = list(groups)
        self.per_iteration = per_iteration
        self.fill, self.drain = fill, drain
        self.state: State = ()
        self.done = 0  # Rounds of the first group.

    def before_loop(self) -> None:
        if not self.state:
            self.state, self.done = self.fill(self.groups[0]), 0
            self._run_until(1)

    def after_loop(self, iterations: int, phases_left: int) -> None:
        looped = iterations * self.per_iteration
        self.done += looped
        if len(self.groups) <= phases_left:
            self._run_until(ROUNDS - 1 - looped * phases_left)
            return
        self._run_until(ROUNDS)
        self.drain(self.groups.pop(0), self.state)
        self.state = ()

    def _run_until(self, end: int) -> None:
        for number in range(self.done, end):
            with step(f"{self.groups[0].name} round {{}}", number):
                self.state = keccak.one_round(self.state, ROUND_CONSTANTS[number])
        self.done = end


def _hand_out(partitions: Sequence[_Partition], words: Sequence[Word]) -> None:
    for i, partition in enumerate(partition for partition in partitions if partition.state):
        partition.state = words[WORDS * i : WORDS * (i + 1)]


def _loop(k: Builder, partitions: Sequence[_Partition], iterations: int, phase: int) -> None:
    """One table serves both partitions: its pointer takes a register from the scalar state."""
    rounds = [(partition, i) for partition in partitions for i in range(partition.per_iteration)]
    constants: list[int] = []
    for iteration in range(iterations):
        for partition, i in rounds:
            number = partition.done + iteration * partition.per_iteration + i
            constants += [ROUND_CONSTANTS[number]] * partition.groups[0].shape.lanes
        constants += [0] * (-len(constants) % partitions[0].groups[0].shape.lanes)
    table = k.table(f"round constants {phase}", constants, bits=64)

    def body(words: Sequence[Word]) -> list[Word]:
        _hand_out(partitions, words)
        offset = 0
        for partition, i in rounds:
            group = partition.groups[0]
            with step(f"{group.name} round i+{{}}", i):
                partition.state = keccak.one_round(
                    partition.state, k.load_at(table, offset, group.shape)
                )
            offset += group.shape.size
        return [word for partition in partitions for word in partition.state]

    words = [word for partition in partitions for word in partition.state]
    stride = 8 * len(constants) // iterations
    _hand_out(partitions, k.iterate(iterations, words, body, advance={table: stride}))
