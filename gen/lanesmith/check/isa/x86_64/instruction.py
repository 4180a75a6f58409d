"""A decoded instruction, and its text in AT&T syntax."""

from typing import NamedTuple

from lanesmith.check.isa.x86_64.forms import LEGACY, Form

GENERAL, VECTOR, MASK = "general", "vector", "mask"
RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI = range(8)

_STEMS = ("ax", "cx", "dx", "bx", "sp", "bp", "si", "di")
_SUFFIXES = {8: "b", 16: "w", 32: "l", 64: "q"}


class Register(NamedTuple):
    kind: str
    number: int
    bits: int  # That the instruction uses.
    low: int = 0  # 8 for ah, ch, dh and bh.

    def __str__(self) -> str:
        kind, number, bits, low = self
        if kind != GENERAL:
            return f"%k{number}" if kind == MASK else f"%{'xyz'[bits // 256]}mm{number}"
        if number >= len(_STEMS):
            return f"%r{number}{ {8: 'b', 16: 'w', 32: 'd'}.get(bits, '') }"
        stem = _STEMS[number]
        if bits == 8:
            return f"%{stem.removesuffix('x')}{'h' if low else 'l'}"
        return f"%{ {32: 'e', 64: 'r'}.get(bits, '') }{stem}"


class Location(NamedTuple):
    """An operand in memory."""

    bits: int  # That it stands for, even if one element is broadcast.
    base: Register | None = None
    indexer: Register | None = None
    scale: int = 1
    displacement: int = 0
    is_relative: bool = False  # Then the instruction has the distance.
    is_broadcast: bool = False


Operand = Register | Location | int


class Instruction(NamedTuple):
    form: Form
    size: int
    operands: tuple[Operand, ...] = ()  # The destination first. A branch's label is not one.
    mask: int = 0  # The number of its mask register, or 0 for none.
    zeroes: bool = False  # The elements that the mask leaves out.
    distance: int | None = None  # From its end to its label, or to its operand relative to rip.
    field: int = 0  # Where that distance starts, if it has 32 bits.

    @property
    def name(self) -> str:
        return self.form.name

    @property
    def is_known(self) -> bool:
        return bool(self.form.opcode.encoding)

    @property
    def is_branch(self) -> bool:
        """To a label."""
        return self.distance is not None and not self.operands

    def text(self, label: str = "") -> str:
        """`label` stands for where its distance leads."""
        label = label or f".{(self.distance or 0) + self.size:+}"
        pairs = zip(self.form.slots, self.operands, strict=False)
        shown = [each for slot, each in pairs if slot.is_written]
        texts = [label] if self.is_branch else [self._text_of(each, label) for each in shown]
        if self.name in ("call", "jmp") and not self.is_branch:
            return f"{self.name} *{texts[0]}"
        if self.mask:
            texts[0] += f"{{%k{self.mask}}}" + "{z}" * self.zeroes
        return f"{self._mnemonic(shown)} {', '.join(reversed(texts))}".strip()

    def _mnemonic(self, shown: list[Operand]) -> str:
        name, (encoding, *_) = self.name.replace("rep_", "rep "), self.form.opcode
        registers = [each for each in shown if isinstance(each, Register)]
        if self.form.element:
            sized = self.form.slots[-1].bits if name.startswith("cvtsi") else 0
            return "v" * (encoding != LEGACY) + name + _SUFFIXES.get(sized, "")
        is_counted = bool(self.form.slots) and self.form.slots[-1].place == "C"
        has_size = len(registers) > is_counted and name[:-1] not in ("movz", "movs")
        is_plain = has_size or not shown or name.startswith(("set", "prefetch"))
        if is_plain and not name.startswith("rep "):
            return name
        return name + _SUFFIXES[64 if name == "push" else self.form.slots[0].bits]

    def _text_of(self, operand: Operand, label: str) -> str:
        if isinstance(operand, int):
            return f"${operand}"
        if isinstance(operand, Register):
            return str(operand)
        bits, base, index, scale, displacement, is_relative, is_broadcast = operand
        inside = f"{base or ''}{f',{index},{scale}' if index else ''}"
        text = f"{displacement or ''}({inside})" if inside else str(displacement)
        count = f"{{1to{bits // self.form.element}}}" if is_broadcast else ""
        return (f"{label}(%rip)" if is_relative else text) + count
