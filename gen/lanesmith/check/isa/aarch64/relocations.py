"""The relocations that the checker knows, after the ELF ABI for the Arm 64-bit Architecture."""

from typing import NamedTuple


class Kind(NamedTuple):
    name: str  # Without R_AARCH64_.
    forms: tuple[tuple[int, int], ...] = ()  # The masks and bits of its instructions, if any.
    alignment: int = 1  # That its target needs.
    is_known: bool = True

    def fits(self, word: int) -> bool:
        return any(word & mask == bits for mask, bits in self.forms)


# Each mask covers the field to be filled: some linkers replace what it holds, and some add to it.
_PAGE, _LOAD_64 = ((0xFFFFFFE0, 0x90000000),), ((0xFFFFFC00, 0xF9400000),)

_KINDS = {
    **{257 + i: Kind(f"ABS{64 >> i}") for i in range(3)},
    **{260 + i: Kind(f"PREL{64 >> i}") for i in range(3)},
    **dict.fromkeys(range(263, 273), Kind("MOVW_ABS", ((0x1F9FFFE0, 0x12800000),))),
    273: Kind("LD_PREL_LO19", ((0x3BFFFFE0, 0x18000000),)),
    274: Kind("ADR_PREL_LO21", ((0xFFFFFFE0, 0x10000000),)),
    275: Kind("ADR_PREL_PG_HI21", _PAGE),
    277: Kind("ADD_ABS_LO12_NC", ((0xFFFFFC00, 0x91000000),)),
    278: Kind("LDST8_ABS_LO12_NC", ((0xFF3FFC00, 0x39000000), (0xFFBFFC00, 0x3D000000))),
    279: Kind("TSTBR14", ((0x7E07FFE0, 0x36000000),)),
    280: Kind("CONDBR19", ((0xFFFFFFE0, 0x54000000), (0x7EFFFFE0, 0x34000000))),
    282: Kind("JUMP26", ((0xFFFFFFFF, 0x14000000),)),
    283: Kind("CALL26", ((0xFFFFFFFF, 0x94000000),)),
    284: Kind("LDST16_ABS_LO12_NC", ((0xFB3FFC00, 0x79000000),), 2),
    285: Kind("LDST32_ABS_LO12_NC", ((0xFB3FFC00, 0xB9000000),), 4),
    286: Kind("LDST64_ABS_LO12_NC", ((0xFB3FFC00, 0xF9000000),), 8),
    299: Kind("LDST128_ABS_LO12_NC", ((0xFFBFFC00, 0x3D800000),), 16),
    311: Kind("ADR_GOT_PAGE", _PAGE),
    312: Kind("LD64_GOT_LO12_NC", _LOAD_64),
    313: Kind("LD64_GOTPAGE_LO15", _LOAD_64),
}
SEVERAL = Kind("repeated", is_known=False)  # Two or more at one place.


def kind_of(number: int) -> Kind:
    """One that is not known fits no instruction."""
    return _KINDS.get(number, Kind(f"type {number}", is_known=False))
