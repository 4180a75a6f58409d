"""Decodes instructions from the checker's own tables. No other decoder plays a part in a proof.

An instruction is accepted only if a table lists it and each of its bits has a use there, since a
later processor may give a spare bit or prefix a meaning. capstone only names what is refused.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import capstone

from lanesmith.check.isa.x86_64 import arithmetic_forms, move_forms
from lanesmith.check.isa.x86_64.forms import EVEX, LEGACY, VEX, Form, Opcode, Slot, forms_of
from lanesmith.check.isa.x86_64.instruction import (
    GENERAL,
    MASK,
    VECTOR,
    Instruction,
    Location,
    Operand,
    Register,
)
from lanesmith.check.isa.x86_64.scalar_forms import SCALAR_FORMS

DATA = ".byte"
LONGEST = 15

_TABLES = (
    *(SCALAR_FORMS, move_forms.MOVES, move_forms.PERMUTATIONS),
    *(arithmetic_forms.ARITHMETIC, arithmetic_forms.COMPARISONS),
    *(arithmetic_forms.OPAQUE, arithmetic_forms.FLOATING_POINT),
)
# Those without operands that the tables' notation does not fit. The no-ops are the assemblers'.
_WHOLE = {
    "nop": rb"\x66?\x90|\x66*\x2e?\x0f\x1f(\x00|\x40\x00|\x44\x00\x00|\x80\x00{4}|\x84\x00{5})",
    "endbr64": rb"\xf3\x0f\x1e\xfa",
    "pause": rb"\xf3\x90",
    "lfence": rb"\x0f\xae\xe8",
    "mfence": rb"\x0f\xae\xf0",
    "sfence": rb"\x0f\xae\xf8",
    "int3": rb"\xcc",
    "ud2": rb"\x0f\x0b",
}
_ANY_WHOLE = re.compile(b"|".join(b"(?P<%s>%s)" % (k.encode(), v) for k, v in _WHOLE.items()))
_WHOLE_FORMS = {name: Form(name, Opcode(LEGACY, 0, 0, 0, 0, 128)) for name in _WHOLE}
_PREFIXES = {0x66: 1, 0xF3: 2, 0xF2: 3}
_ESCAPES = {0x38: 2, 0x3A: 3}
_KINDS = {
    **dict.fromkeys("GERBZACD", GENERAL),
    **dict.fromkeys("VWUHLT", VECTOR),
    **dict.fromkeys("KQPN", MASK),
}
_FIXED = {"A": 0, "C": 1, "D": 2, "T": 0}
_IN_REG, _IN_RM, _ONLY_REGISTER, _ONLY_MEMORY = "GVK", "EWQRUPMX", "RUP", "MX"


class _Refused(Exception):
    pass


@cache
def known_forms() -> Sequence[Form]:
    return [form for table in _TABLES for form in forms_of(table)]


@cache
def _by_opcode() -> Mapping[Opcode, Sequence[Form]]:
    found = defaultdict(list)
    for form in known_forms():
        for register in range(8 if any(slot.place == "Z" for slot in form.slots) else 1):
            found[form.opcode._replace(byte=form.opcode.byte + register)].append(form)
    return dict(found)


@cache
def _disassembler() -> Any:
    disassembler = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
    disassembler.syntax = capstone.CS_OPT_SYNTAX_ATT
    return disassembler


@lru_cache(maxsize=1 << 16)
def decode(code: bytes) -> Instruction:
    """The instruction that these bytes start with. One that is not known has its text as a name."""
    if whole := _ANY_WHOLE.match(code[:LONGEST]):
        return Instruction(_WHOLE_FORMS[whole.lastgroup or ""], whole.end())
    try:
        return _Decoder(code).instruction()
    except _Refused:
        for _, size, mnemonic, operands in _disassembler().disasm_lite(code, 0, 1):
            return _unknown(f"{mnemonic} {operands}".strip(), size)
        return _unknown(f"{DATA} {code[0]:#04x}", 1)


def _unknown(text: str, size: int) -> Instruction:
    return Instruction(Form(text, Opcode("", 0, 0, 0, 0, 0)), size)


def sweep(code: bytes, start: int, end: int) -> Iterator[tuple[int, Instruction]]:
    """Each offset at which an instruction starts, if the first does at `start`."""
    while start < end:
        instruction = decode(code[start : min(start + LONGEST, end)])
        yield start, instruction
        start += instruction.size


class _Decoder:
    def __init__(self, code: bytes) -> None:
        self._code, self._position = code, 0
        # The prefix's fields by their names in Intel's manual, and those that have found a use.
        self._fields: dict[str, int] = {}
        self._used: set[str] = set()
        self._distance: int | None = None
        self._field = 0
        self._opcode = self._read_opcode()

    def _read(self, size: int = 1, *, signed: bool = False) -> int:
        start, self._position = self._position, self._position + size
        if self._position > len(self._code):
            raise _Refused
        return int.from_bytes(self._code[start : self._position], "little", signed=signed)

    def _use(self, name: str) -> int:
        self._used.add(name)
        return self._fields.get(name, 0)

    def _read_opcode(self) -> Opcode:
        byte, fields = self._read(), self._fields
        if byte in (0xC4, 0xC5, 0x62):
            return self._read_vector_prefix(byte)
        if prefix := _PREFIXES.get(byte, 0):
            byte = self._read()
        rex = byte if byte >> 4 == 4 else 0
        if rex:
            # A REX without bits serves only to name spl, bpl, sil or dil.
            fields.update(R=rex >> 2 & 1, X=rex >> 1 & 1, B=rex & 1, REX=rex == 0x40)
            byte = self._read()
        if escape := int(byte == 0x0F):
            byte = self._read()
            if byte in _ESCAPES:
                escape, byte = _ESCAPES[byte], self._read()
        return Opcode(LEGACY, prefix, escape, byte, rex >> 3 & 1, 128)

    def _read_vector_prefix(self, start: int) -> Opcode:
        first = self._read()
        if start == 0xC5:
            first, second = first & 0x80 | 0x61, first & 0x7F
        else:
            second = self._read()
        fields, w, prefix = self._fields, second >> 7, second & 3
        fields.update(R=~first >> 7 & 1, X=~first >> 6 & 1, B=~first >> 5 & 1, v=~second >> 3 & 15)
        if start != 0x62:
            return Opcode(VEX, prefix, first & 0x1F, self._read(), w, 128 << (second >> 2 & 1))
        third = self._read()
        fields.update({"R'": ~first >> 4 & 1, "V'": ~third >> 3 & 1, "reserved": ~second & 4})
        fields.update(z=third >> 7, b=third >> 4 & 1, aaa=third & 7)
        return Opcode(EVEX, prefix, first & 0xF, self._read(), w, 128 << (third >> 5 & 3))

    def instruction(self) -> Instruction:
        following = self._code[self._position : self._position + 1] or b"\0"
        candidates = _by_opcode().get(self._opcode, ())
        if (form := next((each for each in candidates if _fits(each, following[0])), None)) is None:
            raise _Refused
        self._form = form
        rm = next((slot for slot in form.slots if slot.place in _IN_RM), None)
        self._modrm = self._read() if rm else 0
        self._location = self._read_location(rm) if rm and self._modrm < 0xC0 else None
        operands = tuple(each for each in map(self._operand, form.slots) if each is not None)
        mask = self._use("aaa") if "n" not in form.options else 0
        is_gather = rm is not None and rm.place == "X"
        may_zero = mask and isinstance(operands[0], Register) and operands[0].kind == VECTOR
        zeroes = bool(may_zero and not is_gather and self._use("z"))
        if any(value and name not in self._used for name, value in self._fields.items()):
            raise _Refused
        if is_gather and not _is_valid_gather(form, operands, mask):
            raise _Refused
        size = self._position
        return Instruction(form, size, operands, mask, zeroes, self._distance, self._field)

    def _operand(self, slot: Slot) -> Operand | None:
        place, bits, _ = slot
        if place in _IN_RM and self._location:
            return self._location
        if place == "J":
            self._read_distance(bits // 8)
            return None
        if place in "ISO":
            return 1 if place == "O" else self._read(bits // 8, signed=place == "S")
        kind, number = _KINDS[place], self._number(place)
        if kind == MASK and number > 7:
            raise _Refused
        if kind == GENERAL and bits == 8 and number in range(4, 8):
            self._use("REX")
            if "REX" not in self._fields:
                return Register(kind, number - 4, bits, 8)
        return Register(kind, number, bits)

    def _number(self, place: str) -> int:
        use, is_vector = self._use, _KINDS[place] == VECTOR
        if place in _FIXED:
            return _FIXED[place]
        if place in _IN_REG:
            return self._modrm >> 3 & 7 | use("R") << 3 | (is_vector and use("R'")) << 4
        if place in _IN_RM:
            reaches_32 = is_vector and self._opcode.encoding == EVEX
            return self._modrm & 7 | use("B") << 3 | (reaches_32 and use("X")) << 4
        if place == "Z":
            return self._opcode.byte & 7 | use("B") << 3
        if place == "L":
            number, self._fields["spare"] = divmod(self._read(), 16)
            return number
        return use("v") | use("V'") << 4

    def _read_distance(self, size: int) -> None:
        self._field = self._position if size == 4 else 0
        self._distance = self._read(size, signed=True)

    def _read_location(self, slot: Slot) -> Location:
        form, mode, low = self._form, self._modrm >> 6, self._modrm & 7
        is_broadcast = "b" in form.options and bool(self._use("b"))
        location = Location(slot.bits, is_broadcast=is_broadcast)
        if low == 4:
            power, number, low = (sib := self._read()) >> 6, sib >> 3 & 7, sib & 7
            location = self._indexed(location, slot, number | self._use("X") << 3, power)
        elif slot.place == "X":
            raise _Refused
        elif (mode, low) == (0, 5):
            self._read_distance(4)
            return location._replace(is_relative=True)
        if (mode, low) == (0, 5):
            return location._replace(displacement=self._read(4, signed=True))
        displacement = self._read((0, 1, 4)[mode], signed=True)
        if mode == 1 and self._opcode.encoding == EVEX:  # It counts in what one access takes.
            displacement *= (form.element if is_broadcast else location.bits) // 8
        base = Register(GENERAL, low | self._use("B") << 3, 64)
        return location._replace(base=base, displacement=displacement)

    def _indexed(self, location: Location, slot: Slot, number: int, power: int) -> Location:
        if slot.place == "X":
            index = Register(VECTOR, number | self._use("V'") << 4, slot.bits)
            return location._replace(bits=self._form.element, indexer=index, scale=1 << power)
        if number == 4:
            self._fields["scale"] = power
            return location
        return location._replace(indexer=Register(GENERAL, number, 64), scale=1 << power)


def _fits(form: Form, modrm: int) -> bool:
    excluded = _ONLY_MEMORY if modrm >= 0xC0 else _ONLY_REGISTER
    is_excluded = any(slot.place in excluded for slot in form.slots)
    return not is_excluded and form.digit in (None, modrm >> 3 & 7)


def _is_valid_gather(form: Form, operands: Sequence[Operand], mask: int) -> bool:
    """The processor refuses one whose registers coincide, and one that lacks a mask."""
    registers = [each.indexer if isinstance(each, Location) else each for each in operands]
    numbers = {each.number for each in registers if isinstance(each, Register)}
    are_apart = len(numbers) == len(operands) or form.name.startswith("pscatter")
    return are_apart and (form.opcode.encoding == VEX or mask > 0)
