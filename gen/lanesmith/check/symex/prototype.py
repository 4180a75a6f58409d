"""What a C prototype says about the memory that a function may touch."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from lanesmith.errors import LanesmithError
from lanesmith.ir.declarations import Declaration, parse_declaration

MAX_ARGUMENTS = 8  # Those that arrive in registers.
MAX_POINTERS = 64  # In one array of pointers.
_SIZES = {
    **{f"{sign}int{bits}_t": bits // 8 for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "bool": 1,
    "_Bool": 1,
    "char": 1,
    "short int": 2,
    "long int": 8,
    "long long int": 8,
    "short": 2,
    "int": 4,
    "long": 8,
    "long long": 8,
    "size_t": 8,
}
_QUALIFIERS = {"const", "restrict", "volatile", "signed", "unsigned"}


class Argument(NamedTuple):
    name: str
    is_pointer: bool = False
    size: int | None = None  # Of the bytes that it points at, where the prototype says.
    writable: bool = True
    pointers: int = 0  # If not 0, it is an array of so many pointers, and the rest describes those.
    bits: int = 64  # Of its register that the caller sets. The AAPCS64 leaves the rest undefined.


def _kind(words: Sequence[str]) -> str:
    plain = [word for word in words if word not in _QUALIFIERS]
    return " ".join(plain or ["int"] * bool({"signed", "unsigned"} & {*words}))


def result_bits(prototype: str) -> int:
    """Those of x0 that the caller may read; 0 unless the result is a known integer or a pointer."""
    start = prototype.partition("(")[0]
    words = [word for word in start.split()[:-1] if word != "extern"]
    return 64 if "*" in start else 8 * _SIZES.get(_kind(words), 0)


def parse_argument(declaration: str) -> Argument:
    text = re.sub(r"\b__restrict(__)?\b", "restrict", " ".join(declaration.split()))
    if not (declared := parse_declaration(text)):
        raise LanesmithError(f"cannot read the parameter {text!r}; write it as in `uint8_t a[32]`")
    return argument_of(declared)


def argument_of(declared: Declaration) -> Argument:
    name, stars, counts, words = (
        declared.name,
        declared.stars,
        declared.dims,
        [*declared.specifiers],
    )
    if name in _SIZES or name in _QUALIFIERS:  # As in `unsigned char`, which has no name.
        words.append(name)
    if re.search(r"\[[a-z ]*0\d", declared.text):
        raise LanesmithError(f"C reads the size of {name} as octal; write it without the first 0")
    count = math.prod(counts)
    kind = _kind(words)
    writable = "const" not in words
    if stars and (counts or stars > 1):
        if stars > 1 or not 0 < count <= MAX_POINTERS:
            raise LanesmithError(
                f"{name} must be an array of 1 to {MAX_POINTERS} pointers, as in `uint8_t *in[4]`"
            )
        return Argument(name, True, None, writable, count)
    if not stars and not counts:
        if kind not in _SIZES:
            kind = kind or " ".join(declared.specifiers)
            raise LanesmithError(
                f"{name} has the type {kind}; only integers and pointers are known"
            )
        return Argument(name, bits=8 * _SIZES[kind])
    size = count * _SIZES[kind] if counts and count and kind in _SIZES else None
    return Argument(name, True, size, writable)


def parse_prototype(text: str) -> list[Argument]:
    match = re.fullmatch(r"[^()]*\(([^()]*)\)[\s;]*", text)
    if not match or len(text) > 2000:
        raise LanesmithError("cannot read the prototype; write it as in `void f(uint8_t a[32])`")
    declarations = [] if match[1].strip() in ("", "void") else match[1].split(",")
    arguments = [parse_argument(declaration) for declaration in declarations]
    if len(arguments) > MAX_ARGUMENTS:
        raise LanesmithError(f"the prototype can have at most {MAX_ARGUMENTS} parameters")
    if len({argument.name for argument in arguments}) < len(arguments):
        raise LanesmithError("two parameters of the prototype have one name")
    return arguments
