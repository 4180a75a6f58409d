"""The relocations that the checker knows, after the ELF ABI for the Arm 64-bit Architecture."""

from lanesmith.check.isa.objects import Kind, Trait, unknown_kind

_CALLS = Trait.JUMPS | Trait.THROUGH_THE_LOADER
_KINDS = {
    257: Kind("ABS64", Trait.ABSOLUTE | Trait.POINTER),
    258: Kind("ABS32", Trait.ABSOLUTE),
    259: Kind("ABS16", Trait.ABSOLUTE),
    260: Kind("PREL64", Trait.IN_DATA),
    261: Kind("PREL32", Trait.IN_DATA),
    262: Kind("PREL16", Trait.IN_DATA | Trait.SHORT),
    **dict.fromkeys(range(263, 273), Kind("MOVW_ABS", Trait.ABSOLUTE)),
    273: Kind("LD_PREL_LO19", Trait.SHORT),
    274: Kind("ADR_PREL_LO21", Trait.SHORT),
    275: Kind("ADR_PREL_PG_HI21"),
    277: Kind("ADD_ABS_LO12_NC"),
    278: Kind("LDST8_ABS_LO12_NC"),
    279: Kind("TSTBR14", Trait.JUMPS | Trait.SHORT),
    280: Kind("CONDBR19", Trait.JUMPS | Trait.SHORT),
    282: Kind("JUMP26", _CALLS),
    283: Kind("CALL26", _CALLS),
    284: Kind("LDST16_ABS_LO12_NC", alignment=2),
    285: Kind("LDST32_ABS_LO12_NC", alignment=4),
    286: Kind("LDST64_ABS_LO12_NC", alignment=8),
    299: Kind("LDST128_ABS_LO12_NC", alignment=16),
    311: Kind("ADR_GOT_PAGE", Trait.THROUGH_THE_LOADER),
    312: Kind("LD64_GOT_LO12_NC", Trait.THROUGH_THE_LOADER),
    313: Kind("LD64_GOTPAGE_LO15", Trait.SHORT),
}

# The masks and bits of the instructions that each may be applied to.
# Each mask covers the field to be filled: some linkers replace what it holds, and some add to it.
_PAGE, _LOAD_64 = ((0xFFFFFFE0, 0x90000000),), ((0xFFFFFC00, 0xF9400000),)
_FORMS = {
    "MOVW_ABS": ((0x1F9FFFE0, 0x12800000),),
    "LD_PREL_LO19": ((0x3BFFFFE0, 0x18000000),),
    "ADR_PREL_LO21": ((0xFFFFFFE0, 0x10000000),),
    "ADR_PREL_PG_HI21": _PAGE,
    "ADD_ABS_LO12_NC": ((0xFFFFFC00, 0x91000000),),
    "LDST8_ABS_LO12_NC": ((0xFF3FFC00, 0x39000000), (0xFFBFFC00, 0x3D000000)),
    "TSTBR14": ((0x7E07FFE0, 0x36000000),),
    "CONDBR19": ((0xFFFFFFE0, 0x54000000), (0x7EFFFFE0, 0x34000000)),
    "JUMP26": ((0xFFFFFFFF, 0x14000000),),
    "CALL26": ((0xFFFFFFFF, 0x94000000),),
    "LDST16_ABS_LO12_NC": ((0xFB3FFC00, 0x79000000),),
    "LDST32_ABS_LO12_NC": ((0xFB3FFC00, 0xB9000000),),
    "LDST64_ABS_LO12_NC": ((0xFB3FFC00, 0xF9000000),),
    "LDST128_ABS_LO12_NC": ((0xFFBFFC00, 0x3D800000),),
    "ADR_GOT_PAGE": _PAGE,
    "LD64_GOT_LO12_NC": _LOAD_64,
    "LD64_GOTPAGE_LO15": _LOAD_64,
}


def kind_of(number: int) -> Kind:
    return _KINDS.get(number) or unknown_kind(number)


def fits(kind: Kind, word: int) -> bool:
    """One that is not known fits no instruction."""
    return any(word & mask == bits for mask, bits in _FORMS.get(kind.name, ()))
