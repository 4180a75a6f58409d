"""Moving words between memory and lanes."""

from collections.abc import Sequence

from lanesmith.errors import LanesmithError
from lanesmith.ir.builder import Builder, Word, swap_bytes, transpose
from lanesmith.ir.graph import Buffer
from lanesmith.ir.labels import part, step

# Where each lane's bytes are: a buffer, and the number of their first vector in it.
Rows = Sequence[tuple[Buffer, int]]


def rows_of(k: Builder, buffer: Buffer, words: int) -> Rows:
    """The rows of an array with `words` words for each lane, one lane after another."""
    return [(buffer, lane * words // k.lanes) for lane in range(k.lanes)]


def load_words(k: Builder, buffer: Buffer, count: int, family: str) -> list[Word]:
    """From an array indexed by word, then lane."""
    loaded = []
    for i in range(count):
        with step(family, i):
            loaded.append(k.load(buffer, i))
    return loaded


def store_words(k: Builder, buffer: Buffer, words: Sequence[Word], family: str) -> None:
    for i, word in enumerate(words):
        with step(family, i):
            k.store(buffer, i, word)


def load_big_endian(k: Builder, rows: Rows, count: int, family: str) -> list[Word]:
    _require_squares(k, count)
    words: list[Word] = []
    for first in range(0, count, k.lanes):
        with step(family, first), part("transpose"):
            columns = transpose([k.load(buffer, at + first // k.lanes) for buffer, at in rows])
        for i, column in enumerate(columns, first):
            with step(family, i), part("byte swap"):
                words.append(swap_bytes(column))
    return words


def store_big_endian(k: Builder, rows: Rows, words: Sequence[Word], family: str) -> None:
    _require_squares(k, len(words))
    for first in range(0, len(words), k.lanes):
        swapped = []
        for i in range(first, first + k.lanes):
            with step(family, i), part("byte swap"):
                swapped.append(swap_bytes(words[i]))
        with step(family, first), part("transpose"):
            for (buffer, at), row in zip(rows, transpose(swapped), strict=True):
                k.store(buffer, at + first // k.lanes, row)


def _require_squares(k: Builder, count: int) -> None:
    """A transpose takes as many words as there are lanes."""
    if count % k.lanes:
        raise LanesmithError(
            f"{count} words cannot be transposed in {k.lanes} lanes; the number of words must be a "
            "multiple of the number of lanes"
        )
