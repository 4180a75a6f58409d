"""Reads the C declaration of one of a kernel's arguments."""

import math
import re
from typing import NamedTuple

from lanesmith.api.c_names import objection
from lanesmith.api.tracing import VectorType, i32x4, i64x2, u32x4, u64x2
from lanesmith.errors import LanesmithError
from lanesmith.ir.arguments import shown
from lanesmith.ir.graph import LOCALS, Parameter

_ELEMENTS = {
    "uint8_t": (None, 1),
    "int32_t": (i32x4, 4),
    "uint32_t": (u32x4, 4),
    "int64_t": (i64x2, 8),
    "uint64_t": (u64x2, 8),
}
_NAME = r"(?P<name>[A-Za-z]\w{0,39})"
_ELEMENT = rf"(?P<const>const )?(?P<element>{'|'.join(_ELEMENTS)})"
_SIZE = r"[1-9]\d{0,8}"
_FORMS = (
    rf"size_t {_NAME}",
    rf"{_ELEMENT} ?\* ?(?:restrict )?{_NAME}",
    rf"{_ELEMENT} {_NAME}\[(?:restrict )?{_SIZE}\](?:\[{_SIZE}\]){{0,3}}",
)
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
    forms = (re.fullmatch(form, declaration, re.ASCII) for form in _FORMS)
    if not (found := next(filter(None, forms), None)):
        raise LanesmithError(
            f"cannot read the argument {declaration!r:.80}; write it like `const uint32_t key[8]`, "
            f"`uint8_t *out` or `size_t count`. The element types are {', '.join(_ELEMENTS)}"
        )
    name, element = found["name"], found.groupdict().get("element")
    is_ours = name == LOCALS.name
    if what := LOCALS.parameter.contract if is_ours else objection(name, is_function=False):
        raise LanesmithError(f"an argument cannot be called {name}, which is {what}")
    if element is None:
        return Declared(
            Parameter(name, declaration, contract or "any count"), True, None, None, False
        )
    writable, restrict = not found["const"], bool(re.search(r"\brestrict ", declaration))
    contract = contract or ("read or written" if writable else "read")
    contract += "; overlaps no other argument" * restrict
    plain = re.sub(r"\brestrict ", "", declaration)  # C++ reads the header too.
    lanes, element_size = _ELEMENTS[element]
    counts = [int(count) for count in re.findall(r"\[(\d+)\]", plain)]
    size = element_size * math.prod(counts) if counts else None
    if size and size > _MAX_BYTES:
        raise LanesmithError(f"{name} is too large for C; an array must have under 2^61 bytes")
    return Declared(Parameter(name, plain, contract, restrict), False, lanes, size, writable)
