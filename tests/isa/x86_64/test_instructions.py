"""The table of instructions, against execution."""

import os
import re
from random import Random

import pytest

from isa.x86_64.forms import forms as search
from lanesmith.cores.vocabulary import WIDE
from lanesmith.cores.x86_64 import CLASSES
from lanesmith.isa.decoded import Flow, UpperHalves
from lanesmith.isa.x86_64.decoder import X86Decoder
from lanesmith.isa.x86_64.instructions import SCALAR, VECTOR, row_of
from lanesmith.isa.x86_64.lengths import undecoded_length
from support.x86_64.snippets import (
    BYTES,
    FLAGS,
    MEMORY,
    MEMORY_BYTES,
    State,
    assemble,
    execute,
)

THOROUGH = os.environ.get("LANESMITH_THOROUGH") == "1"
# What the search of opcodes cannot reach.
BY_HAND = (
    *("xor %ecx, %ecx", "sub %cl, %cl", "pxor %xmm1, %xmm1", "vpxor %ymm2, %ymm2, %ymm1"),
    *("vpsubd %zmm2, %zmm2, %zmm1", "vpcmpeqd %ymm2, %ymm2, %ymm1", "sha256rnds2 (%rdi), %xmm1"),
    *(
        "vpaddq 8(%rdi){1to8}, %zmm17, %zmm30",
        "vaddps {rn-sae}, %zmm1, %zmm2, %zmm3",
        "mov %bh, %ch",
    ),
    *("lea 8(%rax, %rbx, 4), %ecx", "leave", "vpgatherdd %ymm2, (%rdi, %ymm3), %ymm1"),
)
# These need a stack or special inputs, so only `test_forms.py` covers them.
NOT_RUN = re.compile(r"push|pop|leave|.*gather.*|vzero.*|i?div")
# Random inputs seldom show that these need each one: a count, a condition or the immediate hides
# the others, a comparison comes out the same, or the result saturates.
SELDOM_NEEDED = re.compile(
    r"v?(p?cmp.*|p?test.*|u?comis.|ps(ll|rl|ra).*|p?blend.*|palignr|insertps|pmovus.*|.*s[sd])"
    r"|k(or)?test.|kshift.*|set.*|cmov.*|bs[fr]|ad(c|cx|ox)|sbb|s[ah][lr]d?|ro[lr]|bt.?|bextr"
    r"|bzhi|bls.*|tzcnt"
)
LOW_LANE = (1 << 128) - 1
# Flags that an instruction leaves undefined may keep their old values.
SURELY_SET = {"mul": "of", "imul": "of", "adox": "of"}


def decode(code):
    return X86Decoder().decode(code, 0)


@pytest.fixture(scope="module")
def forms():
    by_hand = dict(zip(((each, "") for each in BY_HAND), assemble(BY_HAND), strict=True))
    return search() | by_hand


@pytest.fixture(scope="module")
def known(forms):
    return {key: code for key, code in forms.items() if decode(code).effects.known}


def test_every_row_is_found_and_no_mnemonic_has_two(known):
    mnemonics = {decode(code).mnemonic for code in known.values()}
    assert {*map(row_of, mnemonics)} == {*SCALAR, *VECTOR}
    for name in mnemonics:
        rows = [row for row in SCALAR if re.fullmatch(row.mnemonics, name)]
        rows += [row for row in VECTOR if re.fullmatch(f"v?({row.mnemonics})", name)]
        assert len(rows) == 1, name


def test_every_step_has_a_class_of_the_core_files(known):
    steps = {step.timing_class for code in known.values() for step in decode(code).steps}
    assert {name.removesuffix(WIDE) for name in steps} == set(CLASSES)


def test_the_length_of_an_unknown_vector_instruction_is_found(forms):
    encoded = [code for code in forms.values() if code[0] in (0xC4, 0xC5, 0x62)]
    # Only vzeroupper and vzeroall have no operand byte, and they are known.
    wrong = [code for code in encoded if undecoded_length(code + bytes(9)) != len(code)]
    assert {decode(code).mnemonic for code in wrong} == {"vzeroupper", "vzeroall"}


def sample(known):
    """Unless thorough, one form of each row for each way to place and mask its operands."""
    chosen = {}
    for (mnemonic, shape), code in known.items():
        instruction = decode(code)
        if instruction.flow is Flow.NEXT and not NOT_RUN.fullmatch(instruction.mnemonic):
            kinds = tuple(re.findall(r"[,\[{]|\bk", shape)) if shape else mnemonic
            key = (row_of(instruction.mnemonic), mnemonic.startswith("v"), kinds)
            chosen.setdefault(code if THOROUGH else key, code)
    return list(chosen.values())


def noise(seed):
    """By the names of `Effects`. Odd seeds give floats that are all about as large."""
    random = Random(seed)

    def value(size):
        if seed % 2 == 0:
            return random.getrandbits(8 * size)
        return sum((random.getrandbits(24) | 0x40 << 24) << at for at in range(0, 8 * size, 32))

    names = {name.replace("zmm", "v"): size for name, size in BYTES.items() if name != "rflags"}
    flags = {"cf": seed >> 1 & 1, "flags": random.getrandbits(12) & sum(FLAGS.values()) & ~1}
    found = {name: value(size) for name, size in names.items()}
    return found | flags | {"memory": value(MEMORY_BYTES), "rdi": MEMORY}


def state_of(values):
    registers = {name: values.get(name.replace("zmm", "v")) for name in BYTES}
    registers["rflags"] = values["cf"] | values["flags"]
    return State(registers, values["memory"].to_bytes(MEMORY_BYTES, "little"))


def values_of(state):
    flags = state.registers["rflags"]
    found = {name.replace("zmm", "v"): n for name, n in state.registers.items() if name != "rflags"}
    memory = int.from_bytes(state.memory, "little")
    return found | {"cf": flags & 1, "flags": flags & ~1, "memory": memory}


def declared(instruction):
    """A store keeps the rest of memory, so that counts as read."""
    access, effects = instruction.access, instruction.effects
    memory = {"memory"} if access else set()
    return {*effects.reads, *memory}, {*effects.writes, *(memory if instruction.is_store else ())}


def results(instruction, state):
    values, found = values_of(state), {}
    for name in declared(instruction)[1]:
        found[name] = values[name]
        if name[0] == "v" and instruction.upper_halves is UpperHalves.KEEPS:
            found[name] &= LOW_LANE
        if name == "flags":
            found[name] &= FLAGS[SURELY_SET.get(instruction.mnemonic, "zf")]
        if name == "cf" and instruction.mnemonic in ("bsf", "bsr"):
            del found[name]
    return found


def faults_of(code, pairs, afters):
    instruction = decode(code)
    reads, writes = declared(instruction)
    needed = set()
    for before, _ in pairs:
        plain, disturbed, *varied = (next(afters) for _ in range(2 + len(reads - {"rdi"})))
        if plain.fault:  # Neither the processor nor Bochs has it.
            needed = None
            continue
        after = values_of(plain)
        changed = {name for name in before if before[name] != after[name]}
        if extra := changed - writes - set(instruction.effects.clobbers):
            yield f"also writes {extra}"
        if results(instruction, plain) != results(instruction, disturbed):
            yield "reads something else"
        for name, state in zip(sorted(reads - {"rdi"}), varied, strict=True):
            if needed is not None and results(instruction, state) != results(instruction, plain):
                needed.add(name)
    idle = set() if needed is None else reads - needed - {"rdi"}
    if idle and not SELDOM_NEEDED.fullmatch(instruction.mnemonic):
        yield f"does not read {idle}"


def test_the_effects_are_those_of_execution(known):
    pairs = [(noise(seed), noise(seed + 2)) for seed in (0, 1, 6)]
    codes, cases = sample(known), []
    for code in codes:
        reads = declared(decode(code))[0]
        for before, other in pairs:
            variants = [before, other | {name: before[name] for name in reads}]
            variants += [before | {name: other[name]} for name in sorted(reads - {"rdi"})]
            cases += [(code, state_of(values)) for values in variants]
    outcomes = execute(cases)
    afters = iter(outcomes)
    faults = {
        decode(code).text: found for code in codes if (found := {*faults_of(code, pairs, afters)})
    }
    assert not faults, "\n".join(f"{text}: {found}" for text, found in faults.items())
    assert sum(each.fault is None for each in outcomes) > 0.9 * len(outcomes)
