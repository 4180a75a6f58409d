"""The vector instructions that compute, as AVX2 has them or as AVX-512 has."""

from collections.abc import Callable

from lanesmith.ir import ops
from lanesmith.ir.graph import Operation
from lanesmith.ir.lanes import Shape
from lanesmith.targets.x86_64.instruction import (
    BINARY,
    SUFFIX,
    WITH_COUNT,
    Transfers,
    X86Instruction,
    compute,
    on_lanes,
)

BySize = dict[int, X86Instruction]  # By the bits of a lane.

_WORD = Shape(32, 1)


def _even_product(*, signed: bool) -> ops.Meaning:
    def factor(lane: int) -> int:
        return _WORD.signed(lane & _WORD.mask) if signed else lane & _WORD.mask

    return ops.lanewise(lambda x, y: factor(x) * factor(y))


def _by_counts(function: Callable[[int, int, int], int]) -> ops.Meaning:
    return lambda shape, _, vector, counts: shape.each(
        lambda x, count: function(x, count, shape.bits), vector, counts
    )


class Vectors:
    def __init__(self, *, avx512: bool) -> None:
        self.avx512 = avx512
        self.moves = Transfers("vector", *(f"vmovdq{a}{'64' * avx512}" for a in "ua"))

        self.add = self._sized("vpadd", ops.ADD, associative=True, commutative=True)
        self.subtract = self._sized("vpsub", ops.SUB)
        self.double = {
            bits: compute(add.name, "{0}, {0}, {d}", on_lanes(bits, ops.lanewise(lambda x: 2 * x)))
            for bits, add in self.add.items()
        }
        self.multiply = self._binary("vpmulld", 32, ops.MUL, commutative=True)
        self.multiply_even = {
            signed: self._binary(name, 64, _even_product(signed=signed), commutative=True)
            for signed, name in ((False, "vpmuludq"), (True, "vpmuldq"))
        }
        least = ops.lanewise(lambda x, y: min(x, y, key=_WORD.signed))
        self.least_signed = self._binary("vpminsd", 32, least, commutative=True)

        # Their order is the author's: with so few registers, regrouping costs spills.
        self.both = self._logic("vpand", ops.AND.meaning, commutative=True)
        self.either = self._logic("vpor", ops.OR.meaning, commutative=True)
        self.differ = self._logic("vpxor", ops.XOR.meaning, commutative=True)
        self.and_not = self._logic("vpandn", ops.bitwise(lambda x, y: ~x & y))

        self.shift_left = self._counted("vpsll", ops.SHL)
        self.shift_right = self._counted("vpsrl", ops.SHR)
        self.shift_signed = self._counted("vpsra", ops.SAR)  # Of 64 bits, only with AVX-512.
        self.rotate = self._counted("vpror", ops.ROTR)  # Only with AVX-512, as is the next.
        self.rotate_each = self._sized("vprolv", _by_counts(lambda x, n, w: x << n | x >> w - n))
        self.shift_each_left = self._sized("vpsllv", _by_counts(lambda x, n, _: x << n))
        self.shift_each_right = self._sized("vpsrlv", _by_counts(lambda x, n, _: x >> n))

    def broadcasting(self, *bits: int) -> tuple[int, ...]:
        return bits if self.avx512 else ()

    def _binary(
        self, name: str, bits: int, op: Operation | ops.Meaning, **traits: object
    ) -> X86Instruction:
        return compute(
            name,
            BINARY,
            on_lanes(bits, op),
            memory_argument=1,
            broadcast_bits=self.broadcasting(bits),
            **traits,
        )

    def _sized(self, stem: str, op: Operation | ops.Meaning, **traits: object) -> BySize:
        return {bits: self._binary(stem + end, bits, op, **traits) for bits, end in SUFFIX.items()}

    def _logic(self, name: str, meaning: ops.Meaning | None, **traits: object) -> X86Instruction:
        return compute(
            name,
            BINARY,
            meaning,
            memory_argument=1,
            broadcast_bits=self.broadcasting(*SUFFIX),
            needs_suffix=self.avx512,
            **traits,
        )

    def _counted(self, stem: str, op: Operation) -> BySize:
        """Only AVX-512 can shift what is in memory."""
        return {
            bits: compute(
                stem + end,
                WITH_COUNT,
                on_lanes(bits, op),
                memory_argument=0 if self.avx512 else None,
                broadcast_bits=self.broadcasting(bits),
            )
            for bits, end in SUFFIX.items()
        }
