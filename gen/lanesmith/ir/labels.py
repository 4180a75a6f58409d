"""Labels say what a value is for. Schedules and comments work from them alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import _GeneratorContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from lanesmith.errors import LanesmithError
from lanesmith.ir.arguments import called_as, shown


class Origin(NamedTuple):
    """A line of a kernel's Python source."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Label:
    family: str = ""  # Steps of one kind share a pattern, such as "round {}".
    index: int = 0
    part: str = ""
    serial: int = 0  # Rises with each step begun, so that steps with one name stay apart.
    origin: Origin | None = field(default=None, compare=False)

    @property
    def step(self) -> str:
        return self.family.replace("{}", str(self.index))


_current: ContextVar[Label] = ContextVar("label")
_serials = count(1)


def current_label() -> Label:
    return _current.get(Label())


@contextmanager
def _labelled(label: Callable[[], Label]) -> Iterator[None]:
    """The label is made on entry, which a decorator repeats at each call."""
    token = _current.set(label())
    try:
        yield
    finally:
        _current.reset(token)


@called_as('step("round {}", 17)')
def step(family: str, index: int = 0, /) -> _GeneratorContextManager[None]:
    """Label the values made inside as one step: `step("round {}", 17)`."""
    if not (isinstance(family, str) and isinstance(index, int) and index.bit_length() <= 1024):
        raise LanesmithError(
            'step takes a text and a whole number, as in step("round {}", 17), '
            f"not {shown(family)} and {shown(index)}"
        )
    return _labelled(lambda: Label(family, index, serial=next(_serials)))


@called_as('part("Sigma1")')
def part(name: str, /) -> _GeneratorContextManager[None]:
    """Name a part of the current step. Works as a decorator too."""
    if not isinstance(name, str):
        raise LanesmithError(f'part takes a text, as in part("Sigma1"), not {shown(name)}')
    return _labelled(lambda: replace(current_label(), part=name))
