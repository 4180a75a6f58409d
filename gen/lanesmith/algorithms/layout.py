"""Moving words between memory and lanes."""

from collections.abc import Iterator, Sequence

from lanesmith.ir.builder import Builder, Word, lanes_of, pair, swap_bytes, transpose
from lanesmith.ir.graph import Buffer
from lanesmith.ir.labels import part, step

# Where each lane's bytes are: a buffer, and their offset in it.
Rows = Sequence[tuple[Buffer, int]]

_NARROW_BITS = 128


def rows_of(k: Builder, buffer: Buffer, words: int) -> Rows:
    """The rows of an array with `words` words for each lane, one lane after another."""
    return [(buffer, lane * words * k.shape.bits // 8) for lane in range(k.lanes)]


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
    return load_rows(k, rows, count, family, big_endian=True)


def store_big_endian(k: Builder, rows: Rows, words: Sequence[Word], family: str) -> None:
    store_rows(k, rows, words, family, big_endian=True)


def load_rows(
    k: Builder, rows: Rows, count: int, family: str, *, big_endian: bool = False
) -> list[Word]:
    """The first words of each lane's row.

    A wide vector is loaded by halves, since a load that inserts is cheaper than a shuffle.
    """
    words: list[Word] = []
    widest = min(k.lanes, max(_NARROW_BITS // k.shape.bits, k.lanes // 2))
    for first, size in _squares(count, widest):
        offset, shape = first * k.shape.bits // 8, k.shape._replace(lanes=size)
        with step(family, first), part("transpose"):
            pieces = [k.load_at(buffer, at + offset, shape) for buffer, at in rows]
            columns = transpose([_joined(pieces[row::size]) for row in range(size)])
        for i, column in enumerate(columns, first):
            with step(family, i), part("byte swap"):
                words.append(swap_bytes(column) if big_endian else column)
    return words


def store_rows(
    k: Builder, rows: Rows, words: Sequence[Word], family: str, *, big_endian: bool = False
) -> None:
    for first, size in _squares(len(words), k.lanes):
        columns = []
        for i in range(first, first + size):
            with step(family, i), part("byte swap"):
                columns.append(swap_bytes(words[i]) if big_endian else words[i])
        with step(family, first), part("transpose"):
            for row, word in enumerate(transpose(columns)):
                for (buffer, at), piece in zip(rows[row::size], _pieces(word, size), strict=True):
                    k.store_at(buffer, at + first * k.shape.bits // 8, piece)


def _squares(count: int, widest: int) -> Iterator[tuple[int, int]]:
    """The first word and the size of each transpose. The sizes are powers of two."""
    first = 0
    while first < count:
        size = min(widest, 1 << (count - first).bit_length() - 1)
        yield first, size
        first += size


def _joined(pieces: Sequence[Word]) -> Word:
    half = len(pieces) // 2
    return pair(_joined(pieces[:half]), _joined(pieces[half:])) if half else pieces[0]


def _pieces(word: Word, size: int) -> list[Word]:
    half = word.node.shape.lanes // 2
    if half < size:
        return [word]
    return [piece for first in (0, half) for piece in _pieces(lanes_of(word, first, half), size)]
