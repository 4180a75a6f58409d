"""Checks what a kernel's author passes to a function, so that no bare Python error is seen."""

import inspect
import reprlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from itertools import islice
from typing import Any, ParamSpec, TypeVar, cast

from lanesmith.errors import LanesmithError
from lanesmith.ir.operand import MisuseError, Operand

P = ParamSpec("P")
T = TypeVar("T")


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        """Python refuses to write a very long number in decimal."""
        is_short = x.bit_length() <= 128
        return super().repr_int(x, level) if is_short else f"a number of {x.bit_length():,} bits"

    def repr_Array(self, x: object, _level: int) -> str:  # noqa: N802 - found by the type's name
        return "an array" if isinstance(x, Operand) else repr(x)

    def repr_generator(self, _x: object, _level: int) -> str:
        return "a generator"

    def repr_function(self, x: Callable[..., object], _level: int) -> str:
        return f"the function {x.__name__}"


def shown(value: object) -> str:
    """For a message: short, and on one line."""
    brief = _Brief()
    brief.maxother = 40
    return " ".join(brief.repr(value).split())


def called_as(usage: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Answers too many arguments, too few or a wrong keyword with the function's usage."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def checked(*args: P.args, **kwargs: P.kwargs) -> T:
            try:
                return function(*args, **kwargs)
            except TypeError:
                try:
                    inspect.signature(function).bind(*args, **kwargs)
                except TypeError as error:
                    raise MisuseError(f"the call must have the form {usage}: {error}") from None
                raise

        return checked

    return decorate


def not_called(advice: str, **fields: type) -> Callable[[type[T]], type[T]]:
    """For a class that is public only to be named in annotations. `fields` tell ours apart."""

    def decorate(cls: type[T]) -> type[T]:
        initialize = cls.__init__

        @wraps(initialize)
        def checked(self: T, /, *args: object, **kwargs: object) -> None:
            try:
                initialize(self, *args, **kwargs)
            except TypeError:
                raise MisuseError(advice) from None
            for name, kind in fields.items():
                if not isinstance(getattr(self, name), kind):
                    raise MisuseError(advice)

        cls.__init__ = checked  # type: ignore[method-assign, assignment]
        return cls

    return decorate


def listed(values: object, most: int, requirement: str) -> list[Any]:
    """The items of an ordered collection, up to one too many, since it may have no end."""
    items = None
    if not isinstance(values, Operand | str | set | frozenset | dict):
        with suppress(TypeError):
            items = iter(cast("Iterable[Any]", values))
    if items is None:
        raise LanesmithError(f"{requirement}, not {shown(values)}")
    return list(islice(items, most + 1))
