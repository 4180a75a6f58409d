"""The one parser of a C parameter's declaration. Each caller decides which forms it accepts."""

import re
from typing import NamedTuple

_DECLARATION = re.compile(
    r"(?P<type>[\w ]+?) ?(?P<stars>(?:\* ?(?:const |restrict )*)*)\b(?P<name>[A-Za-z_]\w*) ?"
    r"(?P<dims>(?:\[ ?(?:static |restrict )*(?:\d{1,9} ?)?\] ?)*)"
)


class Declaration(NamedTuple):
    text: str  # With single spaces.
    name: str
    specifiers: tuple[str, ...]  # The words before the first star, such as const and uint8_t.
    stars: int
    dims: tuple[int, ...]  # 0 stands for [].
    restrict: bool  # Of a pointer or an array.

    @property
    def is_pointer(self) -> bool:
        """C passes an array as a pointer too."""
        return bool(self.stars or self.dims)

    @property
    def const(self) -> bool:
        return "const" in self.specifiers

    @property
    def element_bits(self) -> int | None:
        """Only of an exact-width type: the size of any other depends on the ABI."""
        widths = (re.fullmatch(r"u?int(8|16|32|64)_t", word) for word in self.specifiers)
        return next((int(found[1]) for found in widths if found), None)


def parse_declaration(text: str) -> Declaration | None:
    """None unless it declares a plain value, a pointer or an array."""
    text = " ".join(text.split())
    if not (found := _DECLARATION.fullmatch(text)):
        return None
    return Declaration(
        text,
        found["name"],
        specifiers=tuple(found["type"].split()),
        stars=found["stars"].count("*"),
        dims=tuple(int(size or 0) for size in re.findall(r"(\d*) ?\]", found["dims"])),
        restrict="restrict" in found["stars"] + found["dims"],
    )
