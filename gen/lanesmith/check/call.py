"""The state in which the AAPCS64 enters a function, and the state in which it must return."""

from collections.abc import Iterator, Sequence
from functools import partial

from lanesmith.check import solver
from lanesmith.check.cpu import SP, Cpu, section_origin
from lanesmith.check.memory import STACK, Memory, Region, changing_bytes, unknown_bytes
from lanesmith.check.padding import PADDING
from lanesmith.check.program import Program
from lanesmith.check.prototype import Argument
from lanesmith.check.sums import distance
from lanesmith.check.terms import Pool, Taint, Term, join, regroup
from lanesmith.check.verdicts import SAVED, WIPE, Fault, Place, Undecided

_SAVED_GENERAL = range(19, 30)
_SAVED_VECTORS = range(8, 16)
_POINTER_BYTES = 8


def value_of(pool: Pool, name: str) -> Term:
    """An integer argument or a pointer. Both are public."""
    return pool.variable(f"the argument {name}", 64, Taint.PUBLIC)


def register_of(pool: Pool, argument: Argument) -> Term:
    """As the caller leaves it."""
    if argument.bits == 64:
        return value_of(pool, argument.name)
    padding = pool.variable(f"{PADDING}{argument.name}", 64 - argument.bits, Taint.LEFTOVER)
    return join([value_of(pool, argument.name).bits(0, argument.bits), padding])


def regions_of(pool: Pool, argument: Argument, word_bits: int | None) -> Iterator[Region]:
    """Without `word_bits`, contents are not followed: every load gives a new secret."""
    if not argument.is_pointer:
        return
    names = [f"{argument.name}[{i}]" for i in range(argument.pointers)]
    if names:

        def pointer_byte(offset: int) -> Term:
            index, within = divmod(offset, _POINTER_BYTES)
            return value_of(pool, names[index]).bits(8 * within, 8)

        size = _POINTER_BYTES * len(names)
        yield Region(argument.name, value_of(pool, argument.name), size, False, pointer_byte)
    for name in names or [argument.name]:
        data = (
            unknown_bytes(pool, name, word_bits, Taint.DATA)
            if word_bits
            else changing_bytes(pool, Taint.DATA)
        )
        yield Region(name, value_of(pool, name), argument.size, argument.writable, data)


def _own_regions(pool: Pool, program: Program, *, strict: bool) -> Iterator[Region]:
    def constant_byte(index: int, offset: int) -> Term:
        if any(Place(index, offset - back) in program.relocations for back in range(8)):
            return pool.variable(f"linked byte {index}:{offset}", 8, Taint.PUBLIC)
        return pool.constant(8, program.sections[index].contents[offset])

    for index, section in program.sections.items():
        name, origin = f"section {index} ({section.name})", section_origin(pool, index)
        if section.is_merged:
            yield Region(name, origin, None, False, changing_bytes(pool, Taint.PUBLIC))
        elif not section.is_writable:
            yield Region(name, origin, len(section.contents), False, partial(constant_byte, index))
        elif not strict:
            yield Region(name, origin, None, True, changing_bytes(pool, Taint.DATA))


def enter(
    program: Program,
    entry: Place,
    values: Sequence[Term],
    regions: Sequence[Region],
    pool: Pool,
    *,
    word_bits: int = 64,
    strict: bool,
    stack_arguments: bool = False,
) -> Cpu:
    leftovers = (
        unknown_bytes(pool, STACK, 64, Taint.LEFTOVER)
        if strict
        else changing_bytes(pool, Taint.LEFTOVER)
    )
    passed = unknown_bytes(pool, "the arguments on the stack", 64, Taint.PUBLIC)
    stack = Region(
        STACK,
        pool.variable("sp", 64, Taint.FRAME),
        None if stack_arguments else 0,
        True,
        lambda offset: leftovers(offset) if offset < 0 else passed(offset),
    )
    memory = Memory([stack, *regions, *_own_regions(pool, program, strict=strict)], strict=strict)
    cpu = Cpu(pool, program, memory, entry, word_bits)
    cpu.x[: len(values)] = values
    return cpu


def convention_faults(cpu: Cpu) -> Iterator[Fault]:
    """For a function that has returned."""
    kept = {f"x{n}": (cpu.x[n], cpu.at_entry(n)) for n in _SAVED_GENERAL}
    for n in _SAVED_VECTORS:
        kept[f"d{n}"] = regroup(cpu.v[n], 64)[0], regroup(cpu.vector_at_entry(n), 64)[0]
    kept["sp"] = cpu.x[SP], cpu.at_entry(SP)
    moved = {name: pair for name, pair in kept.items() if distance(*pair) != 0}
    if changed := [name for name, (now, before) in moved.items() if now.samples != before.samples]:
        yield Fault(SAVED, f"returns with {', '.join(changed)} changed", cpu.place)
    for name, (now, before) in moved.items():
        if name not in changed and not solver.always(claim := now.equals(before)):
            if solver.example(~claim) is None:
                yield Undecided(SAVED, f"cannot show that {name} comes back unchanged", cpu.place)
            else:
                yield Fault(SAVED, f"returns with {name} changed", cpu.place)


def wipe_faults(cpu: Cpu) -> Iterator[Fault]:
    for offset, writer in cpu.memory.abandoned.items():
        yield Fault(WIPE, f"its data stays {-offset} bytes below the caller's sp", writer)
