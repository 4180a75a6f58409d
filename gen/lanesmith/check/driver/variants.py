"""The settings of macros under which the preprocessor takes other branches of a file."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from lanesmith.check.driver.outline import AUTOMATIC, Outline
from lanesmith.toolchain.assembler import Rejected, Source, assemble_with
from lanesmith.toolchain.interface import Assembler

# A build may lack these, but never gains one: an ELF object is not made for Apple's systems.
_PLATFORM = re.compile(r"__(ELF|GNUC|clang|llvm|gnu_linux)__|(__)?(linux|unix)(__)?")
_MAX_SETTINGS = 1024

_Setting = dict[str, int | None]  # None undefines a macro.


class TooHard(Exception):
    """The variants cannot be listed. The argument says why."""


class Variant(NamedTuple):
    options: tuple[str, ...]  # For the preprocessor.
    pieces: frozenset[int]  # Of the outline, that it lets through.
    is_foreign: bool  # It stands for a platform that has no use for GNU's notes.


def variants(
    source: Source, outline: Outline, assembler: Assembler, *, every_macro: bool
) -> Iterator[Variant]:
    """The plain build comes first. Those that an #error stops are left out.

    Without `every_macro`, the platform stays as it is, and so do the macros that only a user sets.
    """
    names = [
        name
        for name in outline.open
        if every_macro or (AUTOMATIC.fullmatch(name) and not _is_only_platform(name, outline))
    ]
    if not names and not outline.unsettled:
        return
    choices = [_choices(name, outline.open[name], every_macro) for name in names]
    if math.prod(map(len, choices)) > _MAX_SETTINGS:
        raise TooHard(f"its branches depend on too many macros: {', '.join(names)}")
    settings: list[_Setting] = [
        {name: value for part in parts for name, value in part.items()}
        for parts in product(*choices)
    ]
    settings = [{}, *sorted(settings, key=lambda each: (_is_foreign(each), _defined(each)))]
    text = "\n".join(line for each in settings for line in _trial(outline, each))
    trials = _preprocessed(
        assembler, Source(text, Path("outline.S"), (), source.defines, source.target)
    )
    for setting, pieces in zip(settings, trials, strict=True):
        if not pieces & outline.errors:
            for piece in sorted(pieces & outline.unsettled.keys()):
                raise TooHard(outline.unsettled[piece])
            options = [f"-U{name}" for name in setting]
            options += [f"-D{name}={n}" for name, n in setting.items() if n is not None]
            yield Variant(tuple(options), pieces, _is_foreign(setting))


def _is_only_platform(name: str, outline: Outline) -> bool:
    """As against a platform's version."""
    return bool(_PLATFORM.fullmatch(name)) and not any(outline.open[name])


def _choices(name: str, numbers: set[int], every_macro: bool) -> list[_Setting]:
    """A value on each side of each number that it is compared with is as good as any."""
    values = sorted({number + step for number in numbers for step in (-1, 0, 1)} - {-1} | {1})
    if not _PLATFORM.fullmatch(name):
        return [{name: value} for value in (None, *values)]
    versions: list[int | None] = [*values] if any(numbers) else []
    return [{}, *({name: value} for value in versions + [None] * every_macro)]


def _defined(setting: _Setting) -> int:
    return sum(value is not None for value in setting.values())


def _is_foreign(setting: _Setting) -> bool:
    return any(value is None and _PLATFORM.fullmatch(name) for name, value in setting.items())


def _trial(outline: Outline, setting: _Setting) -> Iterator[str]:
    """It leaves every macro as it found it, so that one run of the preprocessor does for all."""
    changed = sorted({*setting, *outline.bodies})
    yield from (f'#pragma push_macro("{name}")' for name in changed)
    for name, value in setting.items():
        yield f"#undef {name}"
        yield "" if value is None else f"#define {name} {value}"
    yield from outline.lines
    yield from (f'#pragma pop_macro("{name}")' for name in changed)
    yield "@@"


@lru_cache(maxsize=16)
def _preprocessed(assembler: Assembler, trials: Source) -> Sequence[frozenset[int]]:
    try:
        text = assemble_with(assembler, trials, "-E", "-P", "-w").decode(errors="replace")
    except Rejected:
        raise TooHard("one of its conditions is malformed under other macros") from None
    return [frozenset(map(int, re.findall(r"@(\d+)", each))) for each in text.split("@@")[:-1]]
