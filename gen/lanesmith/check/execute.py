"""Runs instructions on terms, until a return or a branch that could go either way."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lanesmith.check import solver
from lanesmith.check.cpu import LINK, SP, Cpu, Operands, Unmodelled, general, immediate, is_general
from lanesmith.check.memory import PAGE_OFFSET
from lanesmith.check.padding import PERHAPS_PADDING
from lanesmith.check.program import INSTRUCTION_BYTES, Instruction, Relocation
from lanesmith.check.scalar import SCALAR, condition
from lanesmith.check.sums import distance
from lanesmith.check.terms import Pool, Taint, Term
from lanesmith.check.transfers import TRANSFERS
from lanesmith.check.vector import VECTOR
from lanesmith.check.verdicts import ADDRESSES, MEMORY, SAVED, Fault, Place, Undecided

MAX_STEPS = 100_000
MAX_CALL_DEPTH = 16

# One sha256h makes dozens of terms, so steps alone do not bound the memory of a runaway loop.
_MAX_TERMS_IN_A_PROOF, _MAX_TERMS = 300_000, 1_500_000
_MAX_QUESTIONS = 200  # To z3, in one run.
_BRANCH_RELOCATIONS = ("JUMP26", "CALL26", "CONDBR19", "TSTBR14")
_REGISTER = re.compile(r"\b(?:[xwvbhsdq]\d+|w?sp)\b")
# Divisions and floating point are what Arm leaves out of its data-independent timing.
_VARIABLE_TIME = re.compile(r"[su]div|[su]cvtf|u(recpe|rsqrte)|bf(cvt|dot|ml|mm).*|f(?!mov$).*")
_ONLY_SETS_FLAGS = re.compile(r"ccm[pn]|fcc?mpe?|setf\d+|rmif|cmpp")
_SETS_FLAGS = re.compile(r"(adc|sbc|ngc|neg|bic|subp)s|fjcvtzs")
_READS_FLAGS = re.compile(r"(adc|sbc|ngc)s?|cs\w+|cin[cv]|cneg|f?ccm\w+|fcsel|setf\d+|rmif")
_KEEPS_PART = re.compile(r"bf\w+|movk|pac\w+|aut\w+|xpac\w")
_WRITES_UPPER_HALF = re.compile(r"\w*(xtu?n|shru?n|addhn|subhn)2")
_BARRIERS = ("dmb", "dsb", "isb")


class Branch(NamedTuple):
    condition: Term
    target: Place


class Stuck(Exception):
    """The code went where the checker cannot follow. Nothing that needs a run is proved."""

    def __init__(self, reason: str, place: Place) -> None:
        self.reason, self.place = reason, place


class TooLong(Stuck):
    pass


class Origins:
    """Which instruction first made each term."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._starts = [0]
        self._places: list[Place | None] = [None]

    def begin(self, place: Place | None) -> None:
        self._starts.append(len(self._pool))
        self._places.append(place)

    def of(self, term: Term) -> Place | None:
        return self._places[bisect_right(self._starts, term.number) - 1]


def run(
    cpu: Cpu, origins: Origins, facts: Sequence[Term] = (), until: Callable[[], bool] = bool
) -> Branch | None:
    """Stop at the final return, at a branch that the facts do not decide, or once `until` holds."""
    questions = 0
    most_terms = len(cpu.pool) + (_MAX_TERMS_IN_A_PROOF if cpu.memory.strict else _MAX_TERMS)
    try:
        for steps in range(MAX_STEPS):
            origins.begin(cpu.place)
            if branch := step(cpu):
                questions += branch.condition.value is None
                if (
                    questions > _MAX_QUESTIONS
                    or (taken := solver.decide(branch.condition, facts)) is None
                ):
                    return branch
                if len(cpu.pool) > most_terms:
                    raise TooLong(f"it is still running after {steps:,} instructions", cpu.place)
                follow(cpu, branch, taken)
            elif cpu.has_returned or until():
                return None
    finally:
        origins.begin(None)
    raise TooLong(f"it is still running after {MAX_STEPS:,} instructions", cpu.place)


def follow(cpu: Cpu, branch: Branch, taken: bool) -> None:
    cpu.place = branch.target if taken else cpu.place.moved(INSTRUCTION_BYTES)


def skip_padding(cpu: Cpu) -> None:
    program = cpu.program
    while program.holds_code(cpu.place) and program.instruction(cpu.place).mnemonic == "nop":
        if cpu.place in program.obscured:
            return
        cpu.place = cpu.place.moved(INSTRUCTION_BYTES)


def step(cpu: Cpu) -> Branch | None:
    """Run one instruction. A branch is only described, and is left for `follow`."""
    place = cpu.place
    if not cpu.program.holds_code(place):
        raise Fault(MEMORY, "runs on past the end of the code", place.moved(-INSTRUCTION_BYTES))
    instruction = cpu.program.instruction(place)
    if place in cpu.program.obscured:
        raise Stuck("the checker cannot tell what the linker makes of this instruction", place)
    if instruction.is_hint:
        _hint(cpu, instruction.hint)
    elif instruction.mnemonic in _BARRIERS:
        pass
    elif instruction.word >> 26 & 7 == 0b101:
        try:
            return _branch(cpu, instruction)
        except Unmodelled:
            raise Stuck(f"the checker cannot follow `{instruction.mnemonic}` here", place) from None
    else:
        try:
            _compute(cpu, instruction)
        except Unmodelled:
            _approximate(cpu, instruction)
    cpu.place = place.moved(INSTRUCTION_BYTES)
    return None


def _compute(cpu: Cpu, instruction: Instruction) -> None:
    word, mnemonic, operands = instruction
    if word >> 25 & 0b0101 == 0b0100:
        table = TRANSFERS
    elif instruction.is_vector:
        table = VECTOR
    elif word >> 26 & 7 == 0b100 or word >> 25 & 0b0111 == 0b0101:
        table = SCALAR
    else:
        raise Unmodelled
    may_link = mnemonic.startswith(("ldr", "str", "prfm", "adr")) or mnemonic == "add"
    if mnemonic not in table or (cpu.place in cpu.program.relocations and not may_link):
        raise Unmodelled
    table[mnemonic](cpu, operands)


def _approximate(cpu: Cpu, instruction: Instruction) -> None:
    """Without semantics: the result is unknown, and as secret as all that the instruction reads."""
    word, mnemonic, operands = instruction
    relocation = cpu.program.relocations.get(cpu.place)
    if relocation and "GOT" in relocation.kind.name and not cpu.memory.strict:
        _through_offset_table(cpu, operands, relocation)
        return
    computes = word >> 26 & 7 == 0b100 or word >> 25 & 0b0101 == 0b0101
    if cpu.memory.strict or mnemonic in (".inst", "adrp") or not computes:
        raise Stuck(f"the checker has no semantics for this form of `{mnemonic}`", cpu.place)
    writes_first = bool(operands) and not _ONLY_SETS_FLAGS.fullmatch(mnemonic)
    # A vector result is taken to depend on the register's old value, since many do.
    is_replaced = writes_first and is_general(operands[0]) and not _KEEPS_PART.fullmatch(mnemonic)
    read = list(cpu.flags) if _READS_FLAGS.fullmatch(mnemonic) else []
    for name in _REGISTER.findall(" ".join(operands[is_replaced:])):
        read += [cpu.get(name)] if is_general(name) else cpu.v[int(name[1:])]
    taint = max((cpu.memory.defined(term).taint for term in read), default=Taint.PUBLIC)
    if _VARIABLE_TIME.fullmatch(mnemonic):
        for term in sorted(read, key=lambda term: -term.taint):
            cpu.memory.require_public(term, f"the time of `{mnemonic}`", cpu.place)

    def unknown(part: object, width: int) -> Term:
        return _made_from(cpu, read, f"part {part} of the result at {cpu.place}", width, taint)

    if not writes_first or _SETS_FLAGS.fullmatch(mnemonic):
        cpu.flags = [unknown(name, 1) for name in "NZCV"]
    if writes_first and is_general(operands[0]):
        cpu.set(operands[0], unknown(0, general(operands[0])[1]))
    elif writes_first:
        number = int(_REGISTER.findall(operands[0])[0][1:])
        words = len(cpu.v[number])
        kept = words // 2 if _WRITES_UPPER_HALF.fullmatch(mnemonic) else 0
        cpu.v[number] = [
            *cpu.v[number][:kept],
            *(unknown(i, cpu.word_bits) for i in range(kept, words)),
        ]


def _made_from(cpu: Cpu, read: Sequence[Term], purpose: str, width: int, taint: int) -> Term:
    is_padded = any(map(cpu.memory.padded_bits, read))
    return cpu.unknown(PERHAPS_PADDING * is_padded + purpose, width, taint)


def _through_offset_table(cpu: Cpu, operands: Operands, relocation: Relocation) -> None:
    """The two instructions that load a symbol's address from the GOT."""
    kind, _, target = relocation
    page = cpu.pool.variable(f"{PAGE_OFFSET}the GOT entry of {target}", 64, Taint.PUBLIC)
    if kind.name == "ADR_GOT_PAGE":
        cpu.set(operands[0], page)
        return
    base = cpu.get(_REGISTER.findall(operands[1])[0])
    cpu.memory.require_public(base, "the address", cpu.place)
    if kind.name == "LD64_GOTPAGE_LO15" or not base.is_public:
        cpu.memory.unbounded.append(cpu.place)
    elif base is not page:
        raise Undecided(ADDRESSES, "cannot show that this is the page of that GOT entry", cpu.place)
    cpu.set(operands[0], cpu.unknown(f"the address loaded at {cpu.place}", 64, Taint.PUBLIC))


def _hint(cpu: Cpu, name: str | None) -> None:
    """What follows must be right both where the core acts on it, and where it skips it."""
    if name is None:
        raise Stuck("a newer core may give this hint a meaning", cpu.place)
    if name == "xpaclri":
        _spoil(cpu, LINK)
    elif name.startswith(("pac", "aut")):
        if (depth := distance(cpu.x[SP], cpu.at_entry(SP))) is None:
            raise Stuck(f"the checker cannot tell what sp is at `{name}`", cpu.place)
        pointer, key = cpu.x[LINK], name[4]
        if name.startswith("aut"):
            if (signing := cpu.signed.get(pointer)) is None or signing[:2] != (key, depth):
                raise Fault(SAVED, "x30 was not signed with this key and this sp", cpu.place)
            cpu.x[LINK] = signing[2]
        elif distance(pointer, _return_address(cpu)) == 0:
            name = f"term {pointer.number} signed with {key} at {depth}"
            cpu.x[LINK] = cpu.pool.variable(name, 64, Taint.LEFTOVER)
            cpu.signed[cpu.x[LINK]] = key, depth, pointer
        else:
            _spoil(cpu, LINK)


def _spoil(cpu: Cpu, number: int) -> None:
    """The register may change. It may also keep its value, and so stays as secret as it was."""
    taint = max(cpu.x[number].taint, Taint.LEFTOVER)
    cpu.x[number] = _made_from(cpu, [cpu.x[number]], f"x{number} after {cpu.place}", 64, taint)


def _branch(cpu: Cpu, instruction: Instruction) -> Branch | None:
    _, mnemonic, operands = instruction
    always = cpu.pool.constant(1, 1)
    if mnemonic == "ret":
        return _return(cpu, cpu.get(operands[0]) if operands else cpu.x[LINK])
    if mnemonic in ("b", "bl"):
        taken = always
    elif mnemonic.startswith("b."):
        taken = condition(cpu, mnemonic[2:])
    elif mnemonic in ("cbz", "cbnz"):
        taken = cpu.get(operands[0]).equals(0) ^ int(mnemonic == "cbnz")
    elif mnemonic in ("tbz", "tbnz"):
        taken = cpu.get(operands[0]).bits(immediate(operands[1]), 1) ^ int(mnemonic == "tbz")
    else:
        raise Unmodelled
    taken = cpu.memory.defined(taken)
    cpu.memory.require_public(taken, "the branch", cpu.place)
    target = cpu.label(operands[-1], *_BRANCH_RELOCATIONS)
    relocation = cpu.program.relocations.get(cpu.place)
    if relocation:
        symbol = relocation.symbol
        may_be_replaced = cpu.memory.strict and (symbol.is_preemptible or symbol.is_weak)
        if symbol.place is None or symbol.is_resolver or may_be_replaced:
            raise Unmodelled
        for number in (16, 17):  # The linker may put a veneer in between.
            _spoil(cpu, number)
    if mnemonic == "bl":
        if len(cpu.calls) == MAX_CALL_DEPTH:
            raise Stuck(f"calls are nested over {MAX_CALL_DEPTH} deep", cpu.place)
        cpu.calls += (cpu.place.moved(INSTRUCTION_BYTES),)
        cpu.x[LINK] = cpu.address_of(cpu.calls[-1])
    return Branch(taken, target)


def _return_address(cpu: Cpu) -> Term:
    return cpu.address_of(cpu.calls[-1]) if cpu.calls else cpu.at_entry(LINK)


def _return(cpu: Cpu, address: Term) -> Branch | None:
    if distance(address, expected := _return_address(cpu)) != 0:
        if address.samples == expected.samples:
            raise Undecided(SAVED, "cannot show that it returns to its caller", cpu.place)
        raise Fault(SAVED, "does not return to its caller", cpu.place)
    if not cpu.calls:
        cpu.has_returned = True
        return None
    *calls, target = cpu.calls
    cpu.calls = tuple(calls)
    return Branch(cpu.pool.constant(1, 1), target)
