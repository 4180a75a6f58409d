"""The two register files, as the AAPCS64 divides them between caller and callee."""

from typing import NamedTuple


class RegisterFile(NamedTuple):
    prefix: str
    usable: tuple[int, ...]  # Those that need no saving come first.
    callee_saved: range
    saved_prefix: str  # Of a vector register, only the low half is saved.
    kind: str  # As in the timing classes of its loads and stores.
    pointers: int  # The frame may use x0 up to this many general registers.


# x18 belongs to the platform, x29 to the frame chain and x30 to the return address.
VECTOR = RegisterFile(
    "v", (*range(8), *range(16, 32), *range(8, 16)), range(8, 16), "d", "vector", 18
)
GENERAL = RegisterFile("x", (*range(4, 18), *range(19, 29)), range(19, 29), "x", "scalar", 4)
