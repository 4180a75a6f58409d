"""Runs a Linux program in Bochs, as qemu-user would. It must be linked with -static-pie.

The program lives in this process's memory, at the same addresses. So its system calls go to the
real kernel, and a guard page kills the process. A new thread runs to its end at once.
"""

import ctypes
import errno
import hashlib
import mmap
import os
import resource
import signal
import struct
import subprocess
import sys
import traceback
from array import array
from bisect import bisect
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import capstone

from lanesmith.testing.runners.worker import isolated
from lanesmith.testing.runners.x86_64.bochs import ALL_STATE, INVALID_OPCODE, PAGE, Processor

SYSCALL, TRAP = b"\x0f\x05", b"\x0f\x0b"
ARGUMENTS = ("rdi", "rsi", "rdx", "r10", "r8", "r9")  # Of a system call.

_HEAP_BYTES = _STACK_BYTES = 4 << 20
_FORWARDED = {
    "read": 0,
    "write": 1,
    "close": 3,
    "fstat": 5,
    "lseek": 8,
    "mmap": 9,
    "mprotect": 10,
    "munmap": 11,
    "getpid": 39,
    "gettid": 186,
    "tgkill": 234,
    "openat": 257,
    "newfstatat": 262,
    "prlimit64": 302,
    "getrandom": 318,
}
_IGNORED = {"rt_sigprocmask": 14, "madvise": 28, "futex": 202, "set_robust_list": 273}
_BRK, _CLONE, _EXIT, _ARCH_PRCTL, _SET_TID_ADDRESS, _EXIT_GROUP = 12, 56, 60, 158, 218, 231
_SET_FS = 0x1002
_OPCODES = {"cpuid": b"\x0f\xa2", "sha256rnds2": b"\x0f\x38\xcb"}

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long


class Disguise(NamedTuple):
    """Another processor. What XCR0 turns off traps, and so does SHA-NI if cpuid denies it."""

    leaves: dict  # The four results of cpuid for each leaf, with subleaf 0. All else is zeros.
    xcr0: int  # 0 without OSXSAVE.


def run(program, *arguments, env, cwd, status=0, timeout=600, disguise=None, watch=None):
    """As `tools.run`. `watch` is `addresses` or `calls`, whose findings end stderr."""
    command = [str(each) for each in (program, *arguments)]
    ending = isolated(_run_in_a_fork, command, dict(env), cwd, disguise, watch, timeout)
    process = subprocess.CompletedProcess(command, *ending)
    assert status in (None, process.returncode), f"{program}: {ending[0]}\n{process.stderr}"
    return process


@cache
def symbols(program):
    """The offset of each function."""
    listing = subprocess.check_output(["nm", "--defined-only", program], text=True)
    rows = map(str.split, listing.splitlines())
    return [(name, int(offset, 16)) for offset, kind, name in rows if kind in "tTW"]


def _run_in_a_fork(command, environment, folder, disguise, watch, timeout):
    if disguise:
        symbols(Path(command[0]))  # Here, so that later forks have them too.
    with TemporaryFile("a+") as output, TemporaryFile("a+") as errors:
        if (child := os.fork()) == 0:
            try:
                os.dup2(output.fileno(), 1)
                os.dup2(errors.fileno(), 2)
                os.chdir(folder)
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                signal.alarm(timeout)
                process = Process(command, environment, disguise)
                os._exit(watch(process) if watch else process.resume())
            except BaseException:  # noqa: BLE001 - a fork must not return
                traceback.print_exc()
                os._exit(127)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        output.seek(0)
        errors.seek(0)
        return status, output.read(), errors.read()


def addresses(process):
    """Prints the count and a digest of all jumps and accesses, in order."""
    seen = array("q")

    def note(_session, _cpu, address, *_):
        seen.append(address - process.base)

    def note_target(*arguments):
        seen.append(arguments[-1] - process.base)

    status = process.resume(
        lin_access=note, cnear_branch_taken=note_target, ucnear_branch=note_target
    )
    print(len(seen), hashlib.sha256(seen).hexdigest(), file=sys.stderr, flush=True)
    return status


def calls(process):
    """Prints the functions that were entered."""
    seen = set()
    status = process.resume(ucnear_branch=lambda *jump: seen.add(jump[-1] - process.base))
    names = [name for name, offset in symbols(process.program) if offset in seen]
    print(*names, file=sys.stderr, flush=True)
    return status


class Process:
    _processor = None  # Shared, since starting one takes longer than most calls.

    def __init__(self, command, environment, disguise=None):
        self._disguise, self._parents, self._cpuids = disguise, [], set()
        self.program = Path(command[0])
        entry, auxiliary = self._load(self.program.read_bytes())
        if disguise:
            self._cpuids = self._trap("cpuid")
            if not disguise.leaves.get(7, [0, 0])[1] >> 29 & 1:
                self._trap("sha256rnds2")
            Process._processor = Processor(int, disguise.xcr0)
        self.cpu.rip, self.cpu.rsp, self.cpu.rdx = (
            entry,
            self._stack(command, environment, auxiliary),
            0,
        )

    @property
    def cpu(self):
        if not (Process._processor and Process._processor.is_open):
            Process._processor = Processor(int, ALL_STATE)
        return Process._processor.cpu

    def resume(self, **hooks):
        """Run until the program exits, and give its status."""
        cpu = self.cpu
        while True:
            exception = Process._processor.run(**hooks)
            cpu.rip = end = cpu.rip  # Else Bochs would go back to the instruction's start.
            if exception != INVALID_OPCODE:
                signal.raise_signal(signal.SIGSEGV)
            elif end in self._cpuids:
                leaf = cpu.rax % 2**32 if cpu.rcx % 2**32 == 0 or cpu.rax % 2**32 != 7 else None
                cpu.rax, cpu.rbx, cpu.rcx, cpu.rdx = self._disguise.leaves.get(leaf, [0] * 4)
            elif ctypes.string_at(end - len(SYSCALL), len(SYSCALL)) != SYSCALL:
                signal.raise_signal(signal.SIGILL)
            elif cpu.rax == _EXIT_GROUP:
                return cpu.rdi % 256
            else:
                result = self.system_call(cpu.rax, *(getattr(cpu, name) for name in ARGUMENTS))
                cpu.rax = result % 2**64

    def system_call(self, number, *arguments):
        if number in _FORWARDED.values():
            result = _libc.syscall(*map(ctypes.c_ulong, (number, *arguments)))
            return -ctypes.get_errno() if result == -1 else result
        if number == _BRK:
            self._break = arguments[0] if arguments[0] in self._heap else self._break
            return self._break
        if number == _ARCH_PRCTL and arguments[0] == _SET_FS:
            return self._set_thread_pointer(arguments[1])
        if number == _CLONE:
            return self._start_thread(*arguments[1:5])
        if number == _EXIT:
            self.cpu.state, identity, running = self._parents.pop()
            ctypes.c_int.from_address(running).value = 0
            return identity
        if number == _SET_TID_ADDRESS:
            return os.getpid()
        return 0 if number in _IGNORED.values() else -errno.ENOSYS

    def _start_thread(self, stack, identity_at, running, thread_pointer):
        identity = os.getpid() + 1 + len(self._parents)
        ctypes.c_int.from_address(identity_at).value = identity
        self._parents.append((self.cpu.state, identity, running))
        self.cpu.rsp = stack
        return self._set_thread_pointer(thread_pointer)

    def _set_thread_pointer(self, address):
        segment = self.cpu.fs
        segment.base = address
        self.cpu.fs = segment
        return 0

    def _load(self, elf):
        """The image, the heap and the stack are one mapping, so traces can be compared."""
        kind, entry, table, entry_size, count = struct.unpack_from("<16xH6xQQ14xHH", elf)
        assert kind == 3, "link it with -static-pie"
        headers = (
            struct.unpack_from("<I4xQQ8xQQ", elf, table + n * entry_size) for n in range(count)
        )
        segments = [rest for kind, *rest in headers if kind == 1]
        end = max(address + size for _, address, _, size in segments) + PAGE & -PAGE
        self._memory = mmap.mmap(-1, end + _HEAP_BYTES + _STACK_BYTES, flags=mmap.MAP_PRIVATE)
        self.base = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))
        for offset, address, size, _ in segments:
            self._memory[address : address + size] = elf[offset : offset + size]
        self._heap = range(self.base + end, self.base + end + _HEAP_BYTES)
        self._break = self._heap.start
        # AT_PHDR, AT_PHENT, AT_PHNUM, AT_PAGESZ, and AT_RANDOM, which is the same in each run.
        auxiliary = [3, self.base + table, 4, entry_size, 5, count, 6, PAGE, 25, self.base]
        return self.base + entry, auxiliary

    def _stack(self, command, environment, auxiliary):
        top, words = len(self._memory), [len(command)]
        for texts in (command, [f"{name}={value}" for name, value in environment.items()]):
            for text in map(os.fsencode, texts):
                top -= len(text) + 1
                self._memory[top : top + len(text)] = text
                words.append(self.base + top)
            words.append(0)
        words += [*auxiliary, 0, 0]
        top = top - 8 * len(words) & -16
        struct.pack_into(f"<{len(words)}Q", self._memory, top, *words)
        return self.base + top

    def _trap(self, mnemonic):
        """Overwrite each such instruction, and give where rip is after each trap."""
        starts, found = sorted({offset for _, offset in symbols(self.program)}), set()
        functions, at = set(), starts[0]
        while (at := self._memory.find(_OPCODES[mnemonic], at + 1, starts[-1])) > 0:
            functions.add(bisect(starts, at))
        decoder = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
        for start, end in (starts[each - 1 : each + 1] for each in functions):
            for at, _, name, _ in decoder.disasm_lite(self._memory[start:end], start):
                if name == mnemonic:
                    self._memory[at : at + len(TRAP)] = TRAP
                    found.add(self.base + at + len(TRAP))
        return found
