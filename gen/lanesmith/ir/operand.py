"""What the objects in a kernel's Python code say to an operator that they lack."""

from collections.abc import Callable
from typing import ClassVar, NoReturn

from lanesmith.errors import LanesmithError

_BINARY = {
    "add": "+", "sub": "-", "mul": "*", "matmul": "@", "pow": "**", "divmod": "divmod()",
    "truediv": "/", "floordiv": "//", "mod": "%", "lshift": "<<", "rshift": ">>",
    "and": "&", "or": "|", "xor": "^",
}  # fmt: skip
_OPERATORS = {
    **_BINARY,
    **{f"r{name}": symbol for name, symbol in _BINARY.items()},
    "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "neg": "-", "pos": "unary +", "invert": "~",
    "abs": "abs()", "round": "round()", "trunc": "trunc()", "len": "len()",
    "index": "conversion to a number",
    "getitem": "[] or iteration", "setitem": "[]", "delitem": "del",
}  # fmt: skip


class MisuseError(LanesmithError, TypeError):
    """Stands where Python would raise a `TypeError`, which the author's code may expect."""


class Operand:
    """A subclass defines the operators that it has. All others are refused."""

    _ADVICE: ClassVar[str]  # What can be done with it.

    def __bool__(self) -> bool:
        return True  # Otherwise Python would ask `len`.

    def __format__(self, specification: str) -> str:
        if specification:
            raise MisuseError(f"{self!r} is not a number, so it must be printed without a format")
        return repr(self)


def _refusal(symbol: str) -> Callable[..., NoReturn]:
    def refuse(self: Operand, *_: object) -> NoReturn:
        raise MisuseError(f"{self!r} does not take {symbol}; {self._ADVICE}")

    return refuse


# Set here, so that a type checker goes on seeing these operators as missing.
for _name, _symbol in _OPERATORS.items():
    setattr(Operand, f"__{_name}__", _refusal(_symbol))


class Undecidable(Operand):
    """Has a value only when the kernel runs, so Python must not think that it knows one."""

    def _refuse(self, *_: object) -> NoReturn:
        raise LanesmithError(
            f"{self!r} has no value while generating, so it cannot decide a branch, be compared "
            "or be used as a number"
        )

    __bool__ = __index__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __hash__ = object.__hash__
