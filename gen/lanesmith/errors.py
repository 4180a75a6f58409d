"""The one error type that reaches users as a message instead of a traceback."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


class LanesmithError(Exception):
    """Wrong usage, unreadable input or a missing tool. The message names the cause."""


def unknown(kind: str, name: str, valid: Iterable[str]) -> LanesmithError:
    return LanesmithError(f"unknown {kind} {name!r}; choose from: {', '.join(valid)}")


def lookup(kind: str, name: str, registry: Mapping[str, T]) -> T:
    """Find `name`, in any letter case, among a registry's lower-case keys."""
    try:
        return registry[name.strip().lower()]
    except KeyError:
        raise unknown(kind, name, registry) from None
