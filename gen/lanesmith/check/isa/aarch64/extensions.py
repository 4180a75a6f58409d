"""What the SHA-2 and SHA-3 instructions do, after the Arm Architecture Reference Manual."""

from collections.abc import Callable, Mapping
from functools import partial

from lanesmith.check.isa.aarch64.cpu import Cpu, Meaning
from lanesmith.check.isa.aarch64.operands import (
    Operands,
    immediate,
)
from lanesmith.check.isa.words import sha256_rounds, sha256_sigma0, sha256_sigma1
from lanesmith.check.terms.term import Term


def _four_rounds(cpu: Cpu, operands: Operands, *, gives_abcd: bool) -> None:
    own, other, schedule = (cpu.lanes(operand, 32) for operand in operands)
    state = sha256_rounds((*own, *other) if gives_abcd else (*other, *own), schedule)
    cpu.set_lanes(operands[0], state[:4] if gives_abcd else state[4:])


def _begin_schedule(cpu: Cpu, operands: Operands) -> None:
    w = [*cpu.lanes(operands[0]), *cpu.lanes(operands[1])]
    sums = [w[i] + sha256_sigma0(w[i + 1]) for i in range(4)]
    cpu.set_lanes(operands[0], sums)


def _finish_schedule(cpu: Cpu, operands: Operands) -> None:
    begun, older, newer = map(cpu.lanes, operands)
    w = [*older, *newer]
    for partial_sum in begun:
        w.append(sha256_sigma1(w[-2]) + w[-7] + partial_sum)
    cpu.set_lanes(operands[0], w[-4:])


def _of_three(function: Callable[[Term, Term, Term], Term], cpu: Cpu, operands: Operands) -> None:
    sources = [cpu.lanes(operand, cpu.word_bits) for operand in operands[1:]]
    cpu.set_lanes(operands[0], list(map(function, *sources)))


def _rotate_and_xor(cpu: Cpu, operands: Operands) -> None:
    pairs = zip(cpu.lanes(operands[1]), cpu.lanes(operands[2]), strict=True)
    cpu.set_lanes(operands[0], [left ^ right.rotated_right(63) for left, right in pairs])


def _xor_and_rotate(cpu: Cpu, operands: Operands) -> None:
    pairs = zip(cpu.lanes(operands[1]), cpu.lanes(operands[2]), strict=True)
    count = immediate(operands[3])
    cpu.set_lanes(operands[0], [(left ^ right).rotated_right(count) for left, right in pairs])


# Exactly FEAT_SHA256 and FEAT_SHA3. An assembler's +sha2 and +sha3 let SHA-1 and SHA-512 in too.
EXTENSIONS: Mapping[str, Mapping[str, Meaning]] = {
    "sha2": {
        "sha256h": partial(_four_rounds, gives_abcd=True),
        "sha256h2": partial(_four_rounds, gives_abcd=False),
        "sha256su0": _begin_schedule,
        "sha256su1": _finish_schedule,
    },
    "sha3": {
        "eor3": partial(_of_three, lambda first, second, third: first ^ second ^ third),
        "bcax": partial(_of_three, lambda first, second, third: first ^ second & ~third),
        "rax1": _rotate_and_xor,
        "xar": _xor_and_rotate,
    },
}
