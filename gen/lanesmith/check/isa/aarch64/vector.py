"""What the Advanced SIMD instructions do, after the Arm Architecture Reference Manual."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from lanesmith.check.isa.aarch64.cpu import Cpu, Meaning
from lanesmith.check.isa.aarch64.extensions import EXTENSIONS
from lanesmith.check.isa.aarch64.operands import (
    Operands,
    immediate,
    is_general,
    vector,
)
from lanesmith.check.symex.machine import Unmodelled
from lanesmith.check.terms.term import Term, choose, regroup

Lanes = Sequence[Term]


def _source(cpu: Cpu, operand: str, destination: str, bits: int) -> Lanes:
    """One lane, or a zero, stands for itself in every lane."""
    _, own_bits, count, _ = vector(destination)
    if operand == "#0":
        return [cpu.pool.constant(own_bits, 0)] * count
    if vector(operand).lane is not None:
        return [*cpu.lanes(operand)] * count
    return cpu.lanes(operand, bits)


def _lanewise(function: Callable[..., Term], *, accumulates: bool = False) -> Meaning:
    def run(cpu: Cpu, operands: Operands) -> None:
        sources = [_source(cpu, o, operands[0], 0) for o in operands[0 if accumulates else 1 :]]
        cpu.set_lanes(operands[0], list(map(function, *sources)))

    return run


def _bitwise(function: Callable[..., Term], *, accumulates: bool = False) -> Meaning:
    def run(cpu: Cpu, operands: Operands) -> None:
        if operands[1][0] == "#":
            sources = [cpu.lanes(operands[0]), _constant(cpu, operands)]
        else:
            sources = [cpu.lanes(o, cpu.word_bits) for o in operands[0 if accumulates else 1 :]]
        cpu.set_lanes(operands[0], list(map(function, *sources)))

    return run


def _shift(function: Callable[[Term, Term, int], Term]) -> Meaning:
    def run(cpu: Cpu, operands: Operands) -> None:
        count = immediate(operands[2])
        pairs = zip(cpu.lanes(operands[0]), cpu.lanes(operands[1]), strict=True)
        cpu.set_lanes(operands[0], [function(old, lane, count) for old, lane in pairs])

    return run


def _constant(cpu: Cpu, operands: Operands) -> Lanes:
    _, bits, count, _ = vector(operands[0])
    value = immediate(operands[1])
    if operands[2:]:
        shift = immediate(operands[2])
        value = value << shift | ((1 << shift) - 1 if operands[2].startswith("msl") else 0)
    return [cpu.pool.constant(bits, value)] * count


def _move(cpu: Cpu, operands: Operands) -> None:
    """Whole registers, single lanes, and to and from general registers."""
    destination, source = operands
    if is_general(destination):
        cpu.set(destination, cpu.lanes(source)[0])
        return
    _, bits, count, _ = vector(destination)
    if is_general(source):
        cpu.set_lanes(destination, [cpu.get(source).bits(0, bits)] * count)
    else:
        bits = cpu.word_bits if count > 1 else bits
        cpu.set_lanes(destination, _source(cpu, source, destination, bits))


def _move_bits(cpu: Cpu, operands: Operands) -> None:
    if any(operand[0] == "h" for operand in operands):
        raise Unmodelled
    _move(cpu, operands)


def _reverse(group_bits: int, cpu: Cpu, operands: Operands) -> None:
    lanes = cpu.lanes(operands[1])
    last = group_bits // lanes[0].width - 1
    cpu.set_lanes(operands[0], [lanes[i ^ last] for i in range(len(lanes))])


def _permute(pick: Callable[[int, int], int], cpu: Cpu, operands: Operands) -> None:
    """`pick` gives, for a lane and the count of lanes, its index in the two sources."""
    both = [*cpu.lanes(operands[1]), *cpu.lanes(operands[2])]
    count = len(both) // 2
    cpu.set_lanes(operands[0], [both[pick(lane, count)] for lane in range(count)])


def _window(cpu: Cpu, operands: Operands) -> None:
    first = immediate(operands[3])
    if first >= vector(operands[0]).lanes:
        raise Unmodelled
    _permute(lambda lane, _: first + lane, cpu, operands)


def _look_up(cpu: Cpu, operands: Operands) -> None:
    """Only with constant indices, where it is a permutation."""
    table = [byte for name in operands[1].strip("{}").split(", ") for byte in cpu.lanes(name)]
    indices = regroup(cpu.lanes(operands[2], cpu.word_bits), 8)
    if any(index.value is None for index in indices):
        raise Unmodelled
    zero = table[0].like(0)
    cpu.set_lanes(
        operands[0], [table[i.detail] if i.detail < len(table) else zero for i in indices]
    )


def _doubling(*, rounded: bool) -> Meaning:
    """Saturation also sets FPSR.QC, which a caller may not rely on."""
    return _lanewise(partial(Term.times_doubled, rounded=rounded))


def _widening(
    combine: Callable[[Term, Term], Term], cpu: Cpu, operands: Operands, *, signed: bool
) -> None:
    """The forms that end in 2 name whole registers, and take their upper halves."""
    totals = cpu.lanes(operands[0])
    left, right = (_source(cpu, o, operands[1], 0)[-len(totals) :] for o in operands[1:])
    products = map(partial(Term.times_wide, signed=signed), left, right)
    cpu.set_lanes(operands[0], list(map(combine, totals, products)))


_WIDENING: Mapping[str, Callable[[Term, Term], Term]] = {
    "mull": lambda _, product: product,
    "mlal": operator.add,
    "mlsl": operator.sub,
}


def _comparison(holds: Callable[[Term, Term], Term]) -> Meaning:
    return _lanewise(lambda left, right: -holds(left, right).extended(left.width))


VECTOR: Mapping[str, Meaning] = {
    "add": _lanewise(operator.add),
    "sub": _lanewise(operator.sub),
    "neg": _lanewise(operator.neg),
    "mul": _lanewise(operator.mul),
    "mla": _lanewise(lambda total, left, right: total + left * right, accumulates=True),
    "mls": _lanewise(lambda total, left, right: total - left * right, accumulates=True),
    "sqdmulh": _doubling(rounded=False),
    "sqrdmulh": _doubling(rounded=True),
    **{
        f"{sign}{stem}{half}": partial(_widening, combine, signed=sign == "s")
        for stem, combine in _WIDENING.items()
        for sign in "su"
        for half in ("", "2")
    },
    "cmeq": _comparison(Term.equals),
    "cmhi": _comparison(lambda left, right: right.below(left)),
    "cmhs": _comparison(lambda left, right: ~left.below(right)),
    "cmtst": _comparison(lambda left, right: ~(left & right).equals(0)),
    "and": _bitwise(operator.and_),
    "orr": _bitwise(operator.or_),
    "eor": _bitwise(operator.xor),
    "bic": _bitwise(lambda left, right: left & ~right),
    "orn": _bitwise(lambda left, right: left | ~right),
    "mvn": _bitwise(operator.invert),
    "bsl": _bitwise(choose, accumulates=True),
    "bit": _bitwise(lambda old, new, mask: choose(mask, new, old), accumulates=True),
    "bif": _bitwise(lambda old, new, mask: choose(mask, old, new), accumulates=True),
    "shl": _shift(lambda _, lane, count: lane << count),
    "ushr": _shift(lambda _, lane, count: lane >> count),
    "sshr": _shift(lambda _, lane, count: lane.shifted_signed(count)),
    "usra": _shift(lambda old, lane, count: old + (lane >> count)),
    "ssra": _shift(lambda old, lane, count: old + lane.shifted_signed(count)),
    "sri": _shift(lambda old, lane, count: old & ~(old.mask >> count) | lane >> count),
    "sli": _shift(lambda old, lane, count: old & (1 << count) - 1 | lane << count),
    "movi": lambda cpu, operands: cpu.set_lanes(operands[0], _constant(cpu, operands)),
    "mvni": lambda cpu, o: cpu.set_lanes(o[0], [~lane for lane in _constant(cpu, o)]),
    **dict.fromkeys(("mov", "dup", "ins", "umov"), _move),
    "fmov": _move_bits,
    **{f"rev{bits}": partial(_reverse, bits) for bits in (16, 32, 64)},
    "trn1": partial(_permute, lambda lane, count: lane % 2 * count + (lane & ~1)),
    "trn2": partial(_permute, lambda lane, count: lane % 2 * count + (lane | 1)),
    "zip1": partial(_permute, lambda lane, count: lane % 2 * count + lane // 2),
    "zip2": partial(_permute, lambda lane, count: lane % 2 * count + (count + lane) // 2),
    "uzp1": partial(_permute, lambda lane, _: 2 * lane),
    "uzp2": partial(_permute, lambda lane, _: 2 * lane + 1),
    "ext": _window,
    "tbl": _look_up,
    **{name: meaning for each in EXTENSIONS.values() for name, meaning in each.items()},
}
