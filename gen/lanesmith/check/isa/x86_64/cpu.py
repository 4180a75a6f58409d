"""The x86-64 registers and flags as terms."""

from collections.abc import Callable, Sequence

from lanesmith.check.isa.x86_64.instruction import GENERAL, RSP, Register
from lanesmith.check.isa.x86_64.program import Program
from lanesmith.check.symex.cpu import BaseCpu, section_origin
from lanesmith.check.symex.memory import Memory
from lanesmith.check.terms.term import Pool, Taint, Term, join, regroup
from lanesmith.ir.lanes import RegClass
from lanesmith.toolchain.elf import Address

POINTER_BITS, VECTOR_BITS, XMM_BITS = 64, 512, 128
MASKS = 16  # The mask registers are kept after the general ones.
# The last is no flag of the processor's: it is set while upper halves of ymm0-15 may be in use.
CARRY, PARITY, ZERO, SIGN, OVERFLOW, DIRECTION, DIRTY = range(7)

# Nearly every scalar instruction sets flags that nothing reads, so they are built on demand.
Flag = Term | Callable[[], Term]


class Cpu(BaseCpu):
    stack_pointer = RSP

    def __init__(
        self, pool: Pool, program: Program, memory: Memory, pc: Address, word_bits: int
    ) -> None:
        super().__init__(pool, memory, pc, word_bits)
        self.program = program
        lows = range(0, VECTOR_BITS // 8, word_bits // 8)
        self.registers = {
            RegClass.GENERAL: [(self.at_entry(number),) for number in range(MASKS + 8)],
            RegClass.VECTOR: [
                [pool.variable(f"zmm{number}+{low}", word_bits, Taint.LEFTOVER) for low in lows]
                for number in range(32)
            ],
        }
        self._zeros = [pool.constant(word_bits, 0)] * len(lows)
        self.lazy_flags: list[Flag] = [
            *(pool.variable(f"flag {name}F", 1, Taint.LEFTOVER) for name in "CPZSO"),
            *[pool.constant(1, 0)] * 2,
        ]

    @property
    def flags(self) -> list[Term]:
        return [self.flag(index) for index in range(len(self.lazy_flags))]

    @flags.setter
    def flags(self, values: list[Term]) -> None:
        self.lazy_flags = [*values]

    def flag(self, index: int) -> Term:
        if not isinstance(flag := self.lazy_flags[index], Term):
            flag = self.lazy_flags[index] = flag()
        return flag

    def undefined_flag(self) -> Term:
        """A processor may make it from any operand, or leave it as it was."""
        return self.unknown("an undefined flag", 1, Taint.DATA)

    def at_entry(self, number: int) -> Term:
        """Of a general or mask register that holds no argument."""
        if number == RSP:
            return self.memory.stack.origin
        name = f"k{number - MASKS}" if number >= MASKS else str(Register(GENERAL, number, 64))[1:]
        return self.pool.variable(name, 64, Taint.LEFTOVER)

    def r(self, number: int) -> Term:
        return self.registers[RegClass.GENERAL][number][0]

    def set_r(self, number: int, value: Term) -> None:
        value = self.memory.defined(value) if number == RSP else value
        self.registers[RegClass.GENERAL][number] = (value,)
        if number == RSP:
            self.memory.move_stack(value, self.pc)

    def get(self, register: Register) -> Term:
        """A general or mask register."""
        kind, number, bits, low = register
        return self.r(number if kind == GENERAL else MASKS + number).bits(low, bits)

    def set(self, register: Register, value: Term) -> None:
        """Only a general register's parts of 8 and 16 bits leave the rest as it was."""
        kind, number, bits, low = register
        if kind != GENERAL or bits >= 32:
            self.set_r(number if kind == GENERAL else MASKS + number, value.extended(64))
            return
        old, high = self.r(number), low + bits
        below = [old.bits(0, low)] if low else []
        self.set_r(number, join([join([*below, value]), old.bits(high, 64 - high)]))

    def lanes(self, register: Register, bits: int) -> Sequence[Term]:
        words = self.registers[RegClass.VECTOR][register.number]
        own = words[: -(-register.bits // self.word_bits)]
        return regroup(own, min(bits, register.bits))[: -(-register.bits // bits)]

    def set_lanes(self, number: int, lanes: Sequence[Term], *, keeps_upper: bool) -> None:
        """The rest of the register is cleared, but the legacy encoding stops at bit 128."""
        vectors = self.registers[RegClass.VECTOR]
        if (missing := XMM_BITS // lanes[0].width - len(lanes)) > 0:
            lanes = [*lanes, *[lanes[0].like(0)] * missing]
        words = regroup(lanes, self.word_bits)
        vectors[number] = [*words, *(vectors[number] if keeps_upper else self._zeros)[len(words) :]]

    def address_of(self, address: Address) -> Term:
        return section_origin(self.pool, address.section, POINTER_BITS) + address.offset
