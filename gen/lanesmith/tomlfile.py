"""Typed access to a TOML file, with errors that give the line and the cause."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lanesmith.errors import LanesmithError
from lanesmith.files import read_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

MAX_BYTES = 256 * 1024


def _stray_character(line: str) -> str:
    """Word processors put in spaces and quotes that look like the plain ones."""
    stray = next((c for c in line.partition("#")[0] if not c.isascii()), None)
    return f"; the line has a {unicodedata.name(stray, repr(stray)).lower()}" if stray else ""


def load(path: Path, newest_format: int) -> Table:
    """Open a file whose top-level `format` key is at most `newest_format`."""
    text = read_text(path, MAX_BYTES)
    try:
        entries = tomllib.loads(text)
    except ValueError as error:
        found = re.search(r" \(at line (\d+), column \d+\)", str(error))
        line = found[1] if found else text.rstrip("\n").count("\n") + 1
        cause = str(error).replace(found[0], "") if found else error
        hint = _stray_character(text.split("\n")[int(line) - 1])
        raise LanesmithError(f"{path}:{line}: not valid TOML: {cause}{hint}") from None
    except RecursionError:
        raise LanesmithError(f"{path}: values are nested too deeply") from None
    table = Table(path, text, (), entries)
    version = table.integer("format", 1, 1_000_000)
    if version > newest_format:
        raise table.error(
            "format", f"is {version}, and this lanesmith reads up to {newest_format}; upgrade it"
        )
    return table


@dataclass(frozen=True)
class Table:
    """One TOML table. Keys match in any letter case."""

    path: Path
    source: str
    trail: tuple[str, ...]
    entries: dict[str, Any]

    def __post_init__(self) -> None:
        seen: set[str] = set()
        for key in self.entries:
            if key.lower() in seen:
                raise self.error(key, "is given twice, in different letter case")
            seen.add(key.lower())

    def __contains__(self, key: str) -> bool:
        return self._spelling(key) in self.entries

    def names(self) -> list[str]:
        """The keys as the file spells them."""
        return list(self.entries)

    def allow_only(self, keys: Iterable[str]) -> None:
        valid = list(keys)
        for key in self.entries:
            if key.lower() not in valid:
                raise self.error(key, f"is not a known key; choose from: {', '.join(valid)}")

    def table(self, key: str) -> Table:
        entries = self._get(key, (dict,), "a table")
        return Table(self.path, self.source, (*self.trail, self._spelling(key)), entries)

    def text(self, key: str) -> str:
        return str(self._get(key, (str,), "a quoted string")).strip()

    def texts(self, key: str) -> tuple[str, ...]:
        items = self._get(key, (list,), "a list of quoted strings")
        if not items or not all(isinstance(item, str) for item in items):
            raise self.error(key, "must be a list of one or more quoted strings")
        return tuple(item.strip() for item in items)

    def flag(self, key: str) -> bool:
        return bool(self._get(key, (bool,), "true or false"))

    def integer(self, key: str, low: int, high: int) -> int:
        return int(self._ranged(key, (int,), "a whole number", low, high))

    def number(self, key: str, low: float, high: float) -> float:
        return float(self._ranged(key, (int, float), "a number", low, high))

    def error(self, key: str | None, problem: str) -> LanesmithError:
        """An error about `key`, or about the whole table."""
        trail = self.trail if key is None else (*self.trail, self._spelling(key))
        line = _line_of(self.source, trail if key is not None and key in self else self.trail)
        return LanesmithError(f"{self.path}:{line}: {'.'.join(trail)} {problem}")

    def _spelling(self, key: str) -> str:
        if key in self.entries:
            return key
        return next((name for name in self.entries if name.lower() == key.lower()), key)

    def _get(self, key: str, kinds: tuple[type, ...], expected: str) -> Any:
        if key not in self:
            raise self.error(key, f"is missing; it must be {expected}")
        value = self.entries[self._spelling(key)]
        if type(value) not in kinds:
            raise self.error(key, f"must be {expected}, not {value!r:.40}")
        return value

    def _ranged(self, key: str, kinds: tuple[type, ...], noun: str, low: float, high: float) -> Any:
        expected = f"{noun} from {low} to {high}"
        value = self._get(key, kinds, expected)
        if not low <= value <= high:
            raise self.error(key, f"must be {expected}, not {value!r:.40}")
        return value


def _line_of(source: str, trail: tuple[str, ...]) -> int:
    """The first line that defines `trail`, or else the nearest table around it.

    tomllib keeps no positions, so this follows the headers and keys at the starts of lines.
    """
    best_depth, best_line = 0, 1
    header: tuple[str, ...] = ()
    for number, line in enumerate(source.split("\n"), 1):
        if found := re.match(r"\s*\[+([^\]\[,]+)\]", line):
            defined = header = _key_parts(found[1])
        elif found := re.match(r"([^=#]+)=", line):
            defined = header + _key_parts(found[1])
        else:
            continue
        depth = min(len(defined), len(trail))
        if depth > best_depth and defined[:depth] == trail[:depth]:
            best_depth, best_line = depth, number
    return best_line


def _key_parts(key: str) -> tuple[str, ...]:
    return tuple(part.strip("\"'") for part in re.findall(r"\"[^\"]*\"|'[^']*'|[\w-]+", key))
