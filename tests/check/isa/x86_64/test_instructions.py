"""Every form that the checker decodes does on the processor what its semantics say.

Bochs stands in for the processor where that lacks an instruction.
"""

from functools import cache
from random import Random
from types import SimpleNamespace

import pytest

from c_wrapper.sampling import sample
from check.isa.x86_64.encodings import encode
from lanesmith.check.isa.x86_64 import arithmetic_forms
from lanesmith.check.isa.x86_64.cpu import MASKS, Cpu
from lanesmith.check.isa.x86_64.decode import decode, known_forms
from lanesmith.check.isa.x86_64.flags import condition
from lanesmith.check.isa.x86_64.forms import EVEX, forms_of
from lanesmith.check.isa.x86_64.instruction import GENERAL, VECTOR, Location, Register
from lanesmith.check.isa.x86_64.scalar_forms import CONDITIONS
from lanesmith.check.isa.x86_64.step import MEANINGS, step
from lanesmith.check.symex.machine import Stuck
from lanesmith.check.symex.memory import STACK, Memory, Region
from lanesmith.check.terms.term import Pool, Taint, regroup, substitute
from lanesmith.check.verdicts import Fault
from lanesmith.ir.lanes import RegClass
from lanesmith.toolchain.elf import Address
from support.x86_64.snippets import (
    CRASH,
    FLAGS,
    MEMORY,
    MEMORY_BYTES,
    assemble,
    execute,
    random_state,
)

NAMES = [*(str(Register(GENERAL, n, 64))[1:] for n in range(16)), *(f"k{n}" for n in range(8))]
FLAG_BITS = [FLAGS[name] for name in ("cf", "pf", "zf", "sf", "of")]
ON_THE_STACK, STACK_TOP = ("push", "pop", "leave"), MEMORY + MEMORY_BYTES
# Whole functions test the others.
FORMS = [
    form
    for form in known_forms()
    if form.name not in ("call", "jmp", "ret") and not any(slot.place == "J" for slot in form.slots)
]
OPAQUE = {
    *(f.name for f in forms_of(arithmetic_forms.OPAQUE + arithmetic_forms.FLOATING_POINT.lstrip())),
    *("bsf", "bsr", "tzcnt", "lzcnt", "popcnt", "bextr", "bzhi", "pdep", "pext"),
}
PARTS, ROUNDS, STATES = 4, sample(1, 10), 8


@cache
def base_state(seed):
    """With equal lanes, small counts and the extremes of each size."""
    random, state = Random(seed), random_state(seed)
    bits = (8, 16, 32, 64)[seed % 4]
    corners = [0, 1, -1, 1 << bits - 1, (1 << bits - 1) - 1, bits, random.getrandbits(bits)]

    def mixed(size):
        lanes = (
            random.choice([random.getrandbits(bits), random.randrange(bits), *corners[::-1]])
            if seed >= 4 or random.random() < 0.3
            else random.getrandbits(bits)
            for _ in range(size // bits)
        )
        return sum(lane % (1 << bits) << bits * i for i, lane in enumerate(lanes))

    registers = {f"zmm{n}": mixed(512) for n in range(32)} | {n: mixed(64) for n in NAMES[:16]}
    memory = mixed(8 * MEMORY_BYTES).to_bytes(MEMORY_BYTES, "little")
    return state._replace(registers=state.registers | registers, memory=memory)


def aimed(instruction, state, random):
    """The registers that put the instruction's accesses in the test's memory, or at its edge."""
    name, fixed = instruction.name, {}
    if name in ON_THE_STACK:
        fixed = {"rsp": STACK_TOP - 64} | ({"rbp": STACK_TOP - 32} if name == "leave" else {})
    elif name.startswith("rep_"):
        fixed = {
            "rcx": random.randrange(5),
            "rsi": MEMORY + 9,
            "rdi": MEMORY + random.randrange(20),
        }
    elif name.endswith("div"):
        fixed = {"rdx": 0, "rax": 1 << 20}
    for location in (each for each in instruction.operands if isinstance(each, Location)):
        start = MEMORY + 256 + random.choice([0, 64, 64, 16, random.randrange(64)])
        if instruction.mask:
            mask = state.registers[f"k{instruction.mask}"]
            start = MEMORY + 256 if "a" in instruction.form.options else start
            if random.random() < 0.3 and not location.is_broadcast and not location.indexer:
                start, mask = MEMORY - instruction.form.element // 8, mask & -2
            fixed[f"k{instruction.mask}"] = mask | 2
        if (index := location.indexer) and index.kind == VECTOR:
            bits = 64 if name[-2] == "q" else 32
            lanes = (random.randrange(-20, 20) % (1 << bits) << low for low in range(0, 512, bits))
            fixed[f"zmm{index.number}"] = sum(lanes)
        elif index:
            start -= location.scale * fixed.setdefault(NAMES[index.number], random.randrange(99))
        fixed[NAMES[location.base.number]] = (start - location.displacement) % (1 << 64)
    if name.startswith(("pmaskmov", "pgather")) and not instruction.mask:
        mask = f"zmm{instruction.operands[2 if 'gather' in name else 1].number}"
        fixed[mask] = state.registers[mask]
    return fixed


@cache
def base_cpu(seed, word_bits, is_symbolic):
    """And each variable's value."""
    pool, values, state = Pool(), {}, base_state(seed)

    def term(width, value, taint=Taint.PUBLIC):
        if not is_symbolic and taint == Taint.PUBLIC:
            return pool.constant(width, value)
        variable = pool.variable(f"input {len(pool)}", width, taint)
        values[variable] = pool.constant(width, value)
        return variable

    contents = [term(8, byte) for byte in state.memory]
    data = Region("data", pool.constant(64, MEMORY), MEMORY_BYTES, True, contents.__getitem__, 4096)
    stack = Region(STACK, term(64, STACK_TOP, Taint.FRAME), 0, True, contents.__getitem__)
    cpu = Cpu(pool, None, Memory([data, stack], strict=True), Address(1, 0), word_bits)
    lows = range(0, 512, word_bits)
    cpu.registers = {
        RegClass.GENERAL: [(term(64, state.registers[name]),) for name in NAMES],
        RegClass.VECTOR: [
            [term(word_bits, state.registers[f"zmm{n}"] >> low) for low in lows] for n in range(32)
        ],
    }
    cpu.lazy_flags[:5] = [term(1, bool(state.registers["rflags"] & bit)) for bit in FLAG_BITS]
    return cpu, values


def prepared(base, instruction, fixed):
    cpu, pool = base.fork(), base.pool
    cpu.lapses = []
    cpu.program = SimpleNamespace(
        holds_code=bool,
        instructions={cpu.pc: instruction},
        obscured=(),
        is_through_the_got=lambda _: False,
    )
    for name, value in fixed.items():
        if name in NAMES:
            is_frame = name == "rsp" or instruction.name == "leave"
            term = cpu.memory.stack.origin + (value - STACK_TOP) if is_frame else value
            cpu.registers[RegClass.GENERAL][NAMES.index(name)] = (base.sp.like(term),)
        else:
            words = [pool.constant(64, value >> low) for low in range(0, 512, 64)]
            cpu.registers[RegClass.VECTOR][int(name[3:])] = regroup(words, cpu.word_bits)
    return cpu


def stepped(start):
    """The state after one instruction, which is approximated if it must be. None if it traps."""
    for is_strict in (True, False):
        cpu = start.fork()
        cpu.memory.strict = is_strict
        try:
            step(cpu)
        except Stuck:
            continue
        except Fault:
            return None
        return cpu
    raise AssertionError("the checker cannot even approximate it")


def differences(cpu, start, values, before, after):
    """What the checker leaves unknown may be anything."""
    for kind, names in ((RegClass.GENERAL, NAMES), (RegClass.VECTOR, [*before.registers][:32])):
        for name, new, old in zip(names, cpu.registers[kind], start.registers[kind], strict=True):
            if new is old:
                yield from [name] * (after.registers[name] != before.registers[name])
                continue
            for i, piece in enumerate(substitute(new, values)):
                found = after.registers[name] >> i * piece.width & piece.mask
                yield from [f"{name}, piece {i}"] * (piece.value not in (None, found))
    for bit, flag in zip(FLAG_BITS, substitute(cpu.flags[:5], values), strict=True):
        is_set = bool(after.registers["rflags"] & bit)
        yield from [f"flag {bit:#x}"] * (flag.value not in (None, is_set))
    if cpu.memory.strict:
        memory, written = bytearray(before.memory), cpu.memory.written
        for (_, offset), byte in zip(written, substitute([*written.values()], values), strict=True):
            memory[offset] = byte.value
        yield from ["memory"] * (memory != after.memory)


def cases_of(forms, random):
    for form in forms:
        for in_memory in (False, True) * ROUNDS:
            if code := encode(form, random, in_memory=in_memory):
                state = base_state(seed := random.randrange(STATES))
                fixed = aimed(decode(code), state, random)
                yield code, seed, fixed, state._replace(registers=state.registers | fixed)


def may_be_spared(instruction):
    """Few instructions are taken to skip what is masked. AMD's SHA-NI needs no alignment."""
    return instruction.mask or instruction.form.feature == "sha2"


def is_too_wide(instruction):
    """For a term."""
    is_wide_product = "mul" in instruction.name and instruction.form.slots[0].bits == 64
    return is_wide_product or instruction.name.endswith("div")


def is_misjudged_by_bochs(instruction, after):
    """These are where Bochs differs from a Zen 5, on the cases of `make test-checker`."""
    name, operands = instruction.name, instruction.operands
    location = next((each for each in operands if isinstance(each, Location)), None)
    indexer = location and location.indexer
    return not after.on_processor and any(
        (
            name in ("kshiftlw", "kshiftrw") and operands[2] == 15,
            name == "psravq" or (name == "psrlq" and not isinstance(operands[2], int)),
            name == "pinsrb" and location,
            name in ("broadcasti32x4", "broadcasti64x2") and instruction.mask,
            indexer and (indexer.number > 15 or (name, indexer.bits) == ("pgatherqd", 512)),
        )
    )


@pytest.mark.parametrize("part", range(PARTS))
def test_the_checker_agrees_with_the_processor(part):
    random, wrong, compared = Random(part), [], set()
    cases = [*cases_of(FORMS[part::PARTS], random)]
    results = execute((code, before) for code, _, _, before in cases)
    for (code, seed, fixed, before), after in zip(cases, results, strict=True):
        instruction = decode(code)
        for is_symbolic in () if is_misjudged_by_bochs(instruction, after) else (False, True):
            base, values = base_cpu(seed, random.choice([32, 64]), is_symbolic)
            start = prepared(base, instruction, fixed)
            cpu = stepped(start)
            if cpu is None:
                problems = ["a trap"] * (after.fault != CRASH and not may_be_spared(instruction))
            elif after.fault:
                problems = [after.fault] * (after.fault != CRASH or "div" not in instruction.name)
            else:
                problems = [*differences(cpu, start, values, before, after)]
                is_exact = cpu.memory.strict or is_symbolic or instruction.name in OPAQUE
                problems += ["no result"] * (not is_exact and not is_too_wide(instruction))
                compared.add(instruction.form)
            wrong += [f"{code.hex()} {instruction.text()}: {each}" for each in problems[:1]]
    assert not wrong, "\n".join(wrong)
    assert len(compared) > 0.9 * len(FORMS) / PARTS


def test_every_form_has_a_meaning_or_is_known_to_lack_one():
    assert {form.name for form in FORMS} - MEANINGS.keys() == OPAQUE


def test_an_instruction_without_semantics_reads_only_its_sources():
    """And of each, only the bits that its form names. An immediate may choose among the others."""
    random, cases = Random(0), []
    forms = [each for each in FORMS if each.name in OPAQUE and "comi" not in each.name]
    forms += [each for each in forms if each.slots[-1].place == "I"] * 15
    for code in filter(None, (encode(form, random, in_memory=False) for form in forms)):
        instruction = decode(code)
        destination, *sources = (each for each in instruction.operands if not isinstance(each, int))
        state, other = base_state(0), random_state(1)
        registers = other.registers | {name: state.registers[name] for name in NAMES[MASKS:]}
        for kind, number, bits, _ in (*sources, *[destination] * bool(instruction.mask)):
            name = NAMES[number] if kind == GENERAL else f"zmm{number}"
            registers[name] ^= (registers[name] ^ state.registers[name]) % (1 << bits)
        cases += [(code, state), (code, other._replace(registers=registers))]
    results = execute(cases)
    for (code, _), first, second in zip(cases[::2], results[::2], results[1::2], strict=True):
        kind, number, bits, _ = decode(code).operands[0]
        name = NAMES[number] if kind == GENERAL else f"zmm{number}"
        assert not first.fault, decode(code).text()
        assert not (first.registers[name] ^ second.registers[name]) % (1 << bits), code.hex()


def test_each_branch_is_taken_when_the_processor_takes_it():
    jumps = [f"{size} j{name} 1f; not %rax; 1:" for name in CONDITIONS for size in ("", "{disp32}")]
    settings = [sum(b for i, b in enumerate(FLAG_BITS) if n >> i & 1) for n in range(32)]
    cases = [(code, random_state(0, rax=0, rflags=f)) for code in assemble(jumps) for f in settings]
    cpu = base_cpu(0, 64, False)[0].fork()
    for (code, before), after in zip(cases, execute(cases), strict=True):
        cpu.flags = [cpu.pool.constant(1, bool(before.registers["rflags"] & b)) for b in FLAG_BITS]
        assert decode(code).distance == 3
        assert condition(cpu, decode(code).name[1:]).value == (after.registers["rax"] == 0)


def test_gas_reads_each_text_as_the_same_instruction():
    random = Random(0)
    codes = [encode(form, random, in_memory=each) for form in FORMS for each in (False, True)]
    instructions = [decode(code) for code in codes if code]
    texts = ["{evex} " * (it.form.opcode.encoding == EVEX) + it.text() for it in instructions]

    def meaning(instruction):
        name, operands = instruction.name, instruction.operands
        if name in ("xchg", "test"):
            operands = set(operands)
        return name, operands, instruction.mask, instruction.zeroes

    again = map(decode, assemble(texts))
    pairs = zip(texts, instructions, again, strict=True)
    assert [text for text, old, new in pairs if meaning(old) != meaning(new)] == []
