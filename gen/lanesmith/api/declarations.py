"""Reads the C declaration of one of a kernel's arguments."""

import math
import re
from typing import NamedTuple

from lanesmith.api.c_names import objection
from lanesmith.api.tracing import VectorType, i32x4, i64x2, u32x4, u64x2
from lanesmith.errors import LanesmithError
from lanesmith.ir.arguments import shown
from lanesmith.ir.declarations import Declaration, parse_declaration
from lanesmith.ir.graph import LOCALS, Parameter

_ELEMENTS = {
    "uint8_t": None,
    "int32_t": i32x4,
    "uint32_t": u32x4,
    "int64_t": i64x2,
    "uint64_t": u64x2,
}
_MAX_DIMS = 4
_MAX_BYTES = (1 << 61) - 1  # Of an array, in clang.


class Declared(NamedTuple):
    parameter: Parameter
    is_count: bool
    lanes: VectorType | None
    size: int | None  # In bytes.
    writable: bool


def read_declaration(text: object) -> Declared:
    """What follows a `//` is the argument's contract, for the headers."""
    if not isinstance(text, str):
        raise LanesmithError(
            f'each declaration must be a text, such as "uint32_t a[16]", not {shown(text)}'
        )
    declaration, _, contract = (" ".join(piece.split()) for piece in text.partition("//"))
    found = parse_declaration(declaration)
    if not (found and _is_accepted(found)):
        raise LanesmithError(
            f"cannot read the argument {declaration!r:.80}; write it like `const uint32_t key[8]`, "
            f"`uint8_t *out` or `size_t count`. The element types are {', '.join(_ELEMENTS)}"
        )
    name = found.name
    is_ours = name == LOCALS.name
    if what := LOCALS.parameter.contract if is_ours else objection(name, is_function=False):
        raise LanesmithError(f"an argument cannot be called {name}, which is {what}")
    if not found.is_pointer:
        return Declared(
            Parameter(name, declaration, contract or "any count"), True, None, None, False
        )
    writable, restrict = not found.const, found.restrict
    contract = contract or ("read or written" if writable else "read")
    contract += "; overlaps no other argument" * restrict
    plain = re.sub(r"\brestrict ", "", declaration)  # C++ reads the header too.
    lanes = _ELEMENTS[found.specifiers[-1]]
    size = (lanes.bits // 8 if lanes else 1) * math.prod(found.dims) if found.dims else None
    if size and size > _MAX_BYTES:
        raise LanesmithError(f"{name} is too large for C; an array must have under 2^61 bytes")
    return Declared(Parameter(name, plain, contract, restrict), False, lanes, size, writable)


def _is_accepted(found: Declaration) -> bool:
    """The text goes into a header, so only a few spellings that C and C++ read alike are."""
    name, dims = found.name, found.dims
    if not (found.specifiers and re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII)):
        return False
    if not found.is_pointer:
        return found.text == f"size_t {name}"
    if found.specifiers[-1] not in _ELEMENTS or len(dims) > _MAX_DIMS or not all(dims):
        return False
    element, restrict = "const " * found.const + found.specifiers[-1], "restrict " * found.restrict
    if dims:
        return found.text == f"{element} {name}[{restrict}{']['.join(map(str, dims))}]"
    return re.sub(r" ?\* ?", "*", found.text) == f"{element}*{restrict}{name}"
