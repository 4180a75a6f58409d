"""Runs a few instructions on a given state: on the processor if it has them, or else in Bochs.

[code] = assemble(["vpaddd (%rdi), %ymm1, %ymm2"])
[after] = execute([(code, random_state(seed=1, rdi=MEMORY + 3))])
after.registers["zmm2"], after.memory, after.fault
"""

import ctypes
import mmap
import os
import resource
import signal
import struct
from contextlib import closing
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import capstone

from lanesmith.testing.runners.worker import isolated
from lanesmith.testing.runners.x86_64.bochs import INVALID_OPCODE, PAGE, Processor
from lanesmith.testing.runners.x86_64.emulator import GENERAL
from lanesmith.toolchain import assembler
from support.x86_64 import host

_BASE = 0x60000000  # Free in any Python, and within reach of a 32-bit address.
_ENTRY, _RETURN, _BLOCK = _BASE, _BASE + PAGE - 2, _BASE + 3 * PAGE
CODE = _BASE + PAGE  # Where a snippet starts. It ends by running past its last byte.
MEMORY, MEMORY_BYTES = _BASE + 5 * PAGE, 1024  # The rest of its page holds zeros.
_SIZE = 7 * PAGE
FLAGS = {"cf": 1 << 0, "pf": 1 << 2, "af": 1 << 4, "zf": 1 << 6, "sf": 1 << 7, "of": 1 << 11}
BYTES = {f"zmm{n}": 64 for n in range(32)} | dict.fromkeys(
    [*(f"k{n}" for n in range(8)), *GENERAL, "rflags"], 8
)
_OFFSETS = {name: sum([*BYTES.values()][:at]) for at, name in enumerate(BYTES)}
_BLOCK_BYTES, _SAVED_STACK = sum(BYTES.values()), _BLOCK + PAGE - 8
INVALID, CRASH = "invalid instruction", "crash"
_MAX_STEPS, _MAX_SECONDS = 1_000_000, 10


class State(NamedTuple):
    registers: dict  # Each name of BYTES, and its number. rflags has only the bits of FLAGS.
    memory: bytes  # MEMORY_BYTES of it, at MEMORY.
    fault: str | None = None  # After INVALID or CRASH, the rest is as it was before.
    on_processor: bool = False


def random_state(seed, **registers):
    random = Random(seed)
    noise = {name: random.getrandbits(8 * size) for name, size in BYTES.items()}
    noise["rflags"] &= sum(FLAGS.values())
    return State(noise | registers, random.randbytes(MEMORY_BYTES))


def assemble(snippets):
    """The bytes of each text, in AT&T syntax with `;` between instructions."""
    text = "".join(f"at{n}: {each}\n" for n, each in enumerate([*snippets, ""]))
    source = assembler.Source(text, Path("snippets.s"), target="x86_64")
    file = source.toolchain.read(assembler.assemble(source))
    (code,) = (each.contents for each in file.sections.values() if each.name == ".text")
    starts = sorted(each.address.offset for each in file.symbols if each.name.startswith("at"))
    return [code[start:end] for start, end in pairwise(starts)]


def execute(cases, *, emulated=False):
    """The state after each pair of code and state. One call for many is much the fastest.

    A processor without AVX-512 gives the registers that it has, and Bochs the rest.
    """
    cases = list(cases)
    jobs = [(code, _pack(state)) for code, state in cases]
    wide = host.has("avx512")
    native = [at for at, (code, _) in enumerate(jobs) if not emulated and host.has(*_needs(code))]
    outcomes = isolated(_on_processor, _frame(wide), [jobs[at] for at in native]) if native else []
    real = {at: each for at, each in zip(native, outcomes, strict=True) if each != INVALID}
    rest = [at for at in range(len(jobs)) if not (wide and at in real)]
    outcomes = isolated(_in_bochs, _frame(True), [jobs[at] for at in rest]) if rest else []
    imitated = dict(zip(rest, outcomes, strict=True))
    return [
        _unpack(_merged(real.get(at), imitated.get(at)), state, at in real)
        for at, (_, state) in enumerate(cases)
    ]


@cache
def _needs(code):
    """What capstone cannot decode counts as AVX-512. The processor may still refuse the rest."""
    found = [*capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64).disasm_lite(code, 0)]
    is_wide = sum(size for _, size, _, _ in found) < len(code) or any(
        name.startswith("k") or code[at:].lstrip(b"\x26\x2e\x36\x3e\x64\x65\x67")[0] == 0x62
        for at, _, name, _ in found
    )
    return ["avx512"] * is_wide + ["sha2" for _, _, name, _ in found if name.startswith("sha")]


def _pack(state):
    block = b"".join(state.registers[name].to_bytes(size, "little") for name, size in BYTES.items())
    assert len(state.memory) == MEMORY_BYTES
    return block + state.memory


def _unpack(outcome, before, on_processor):
    if isinstance(outcome, str):
        return before._replace(fault=outcome, on_processor=on_processor)
    registers = {
        name: int.from_bytes(outcome[at : at + BYTES[name]], "little")
        for name, at in _OFFSETS.items()
    }
    registers["rflags"] &= sum(FLAGS.values())
    return State(registers, outcome[_BLOCK_BYTES:], None, on_processor)


def _merged(real, imitated):
    if not (isinstance(real, bytes) and isinstance(imitated, bytes)):
        return real or imitated
    low = (real[at : at + 32] + imitated[at + 32 : at + 64] for at in range(0, 16 * 64, 64))
    return b"".join(low) + imitated[16 * 64 : _OFFSETS["rax"]] + real[_OFFSETS["rax"] :]


@cache
def _frame(wide):
    """A function in two halves: one loads the block and jumps to CODE, and the other stores it."""
    at = {name: _BLOCK + offset for name, offset in _OFFSETS.items()}
    moves = [("mov", name, at[name]) for name in GENERAL]
    if wide:
        moves += [("vmovups", f"zmm{n}", at[f"zmm{n}"]) for n in range(32)]
        moves += [("kmovq", f"k{n}", at[f"k{n}"]) for n in range(8)]
    else:
        moves += [("vmovups", f"ymm{n}", at[f"zmm{n}"]) for n in range(16)]
    kept = ["rbx", "rbp", "r12", "r13", "r14", "r15"]
    enter = [*(f"push %{name}" for name in kept), f"mov %rsp, {_SAVED_STACK}"]
    enter += [f"pushq {at['rflags']}", "popfq", *(f"{op} {to}, %{name}" for op, name, to in moves)]
    leave = [*(f"{op} %{name}, {to}" for op, name, to in moves), f"mov {_SAVED_STACK}, %rsp"]
    leave += ["pushfq", f"popq {at['rflags']}", "cld", "vzeroupper"]
    leave += [*(f"pop %{name}" for name in reversed(kept)), "ret"]
    first, second = assemble([";".join(enter), ";".join(leave)])
    jump = b"\xe9" + struct.pack("<i", CODE - (_ENTRY + len(first) + 5))
    return (first + jump).ljust(_RETURN - _ENTRY, b"\xcc") + b"\x0f\x0b", second


class _Arena:
    """The worker's memory from _BASE on, which is at `start` in this process."""

    def __init__(self, start, frame):
        self.shift, (enter, self._leave) = start - _BASE, frame
        self._write(_ENTRY, enter)

    def load(self, code, state):
        assert len(code) + len(self._leave) <= 2 * PAGE
        self._write(CODE, code + self._leave)
        self._write(_BLOCK, state[:_BLOCK_BYTES])
        self._write(MEMORY, state[_BLOCK_BYTES:].ljust(PAGE, b"\0"))

    def state(self):
        parts = ((_BLOCK, _BLOCK_BYTES), (MEMORY, MEMORY_BYTES))
        return b"".join(ctypes.string_at(at + self.shift, size) for at, size in parts)

    def _write(self, address, data):
        ctypes.memmove(address + self.shift, data, len(data))


def _on_processor(frame, jobs):
    """In forks, each of which goes on until a snippet kills it."""
    outcomes, size = [], _BLOCK_BYTES + MEMORY_BYTES
    while len(outcomes) < len(jobs):
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            try:
                _serve(frame, jobs[len(outcomes) :], writing)
                os._exit(0)
            finally:
                os._exit(1)
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            outcomes += iter(lambda: pipe.read(size), b"")
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status <= 0, "the snippets' memory could not be mapped"
        if status:
            outcomes.append(INVALID if status == -signal.SIGILL else CRASH)
    return outcomes


def _serve(frame, jobs, output):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    libc, start, size = ctypes.CDLL(None), ctypes.c_void_p(_BASE), ctypes.c_size_t(_SIZE)
    anything = mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC
    assert (
        libc.mmap(start, size, anything, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, None) == _BASE
    )
    for guard in (MEMORY - PAGE, MEMORY + PAGE):
        libc.mprotect(ctypes.c_void_p(guard), ctypes.c_size_t(PAGE), 0)
    arena, function = _Arena(_BASE, frame), ctypes.CFUNCTYPE(None)(_ENTRY)
    for job in jobs:
        arena.load(*job)
        signal.setitimer(signal.ITIMER_VIRTUAL, _MAX_SECONDS)
        function()
        os.write(output, arena.state())


def _in_bochs(frame, jobs):
    memory = mmap.mmap(-1, _SIZE)
    arena = _Arena(ctypes.addressof(ctypes.c_char.from_buffer(memory)), frame)
    outcomes = []
    # Bochs remembers what it has decoded, and any page that it was given.
    for _, alike in groupby(jobs, key=lambda job: job[0]):
        pending = [*alike]
        while pending:
            outcomes += (done := _until_a_fault(arena, pending))
            del pending[: len(done)]
    return outcomes


def _until_a_fault(arena, jobs):
    outcomes, spare = [], _BASE + _SIZE - PAGE
    troubles, branches = [], []

    def give_up():
        troubles.append(CRASH)
        processor.stop()

    def locate(page):
        if not (_BASE <= page <= _BLOCK or page == MEMORY):
            give_up()
            page = spare
        return page + arena.shift

    def count(*_):
        branches.append(None)
        if len(branches) > _MAX_STEPS:
            give_up()

    with closing(Processor(locate)) as processor:
        for job in jobs:
            arena.load(*job)
            branches.clear()
            processor.cpu.rip, processor.cpu.rsp = _ENTRY, _SAVED_STACK - 8
            ctypes.c_uint64.from_address(_SAVED_STACK - 8 + arena.shift).value = _RETURN
            exception = processor.run(cnear_branch_taken=count, ucnear_branch=count)
            if troubles or (exception, processor.cpu.rip) != (INVALID_OPCODE, CODE):
                is_invalid = exception == INVALID_OPCODE and not troubles
                return [*outcomes, INVALID if is_invalid else CRASH]
            outcomes.append(arena.state())
    return outcomes
