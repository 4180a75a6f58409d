"""Runs one linked function in unicorn, and notes what it does that a caller would not allow."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any

import unicorn
from unicorn import arm64_const as arm

from lanesmith.testing.runners.aarch64.image import Image

X = [getattr(arm, f"UC_ARM64_REG_X{n}") for n in range(31)]
Q = [getattr(arm, f"UC_ARM64_REG_Q{n}") for n in range(32)]
STACK_TOP = 0x20000000

_CALLER, _BUFFERS = 0x30000000, 0x40000000
_STACK_BYTES = 1 << 14
_MARGIN = 1 << 14  # Mapped on both sides of everything, so that a near miss is no crash.


@contextmanager
def emulating(image: Image) -> Iterator["Machine"]:
    """An emulator reserves 1 GiB, and its hooks refer to it, so it must not await the collector."""
    cpu = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
    try:
        yield Machine(cpu, image)
    finally:
        # unicorn has no `close`, and a traceback may keep the object, so its finalizer is run.
        for each in vars(cpu).values():
            if isinstance(each, weakref.finalize):
                each()
        vars(cpu).clear()  # A later use raises an error instead of touching freed memory.


class Machine:
    """Registers and stack start as noise, and buffers at odd addresses."""

    def __init__(self, cpu: Any, image: Image) -> None:
        self.cpu = cpu
        self.cpu.ctl_set_cpu_model(arm.UC_CPU_ARM64_MAX)  # For the SHA-3 extension.
        self.cpu.reg_write(arm.UC_ARM64_REG_CPACR_EL1, 3 << 20)  # Turns Advanced SIMD on.
        self._entry, self._free = image.entry, _BUFFERS
        self._readable = [image.constants]
        self._writable: list[range] = []
        random = Random(0)
        self._map(image.base, image.contents)
        self._map(_CALLER, b"")
        self._map(STACK_TOP - _STACK_BYTES, random.randbytes(_STACK_BYTES))
        for registers, bits in ((X, 64), (Q, 128)):
            for register in registers:
                self.cpu.reg_write(register, random.getrandbits(bits))

    def place(self, data: bytes) -> int:
        """The address of a copy, which the code may touch only as far as `allow` says."""
        address = self._free + _MARGIN + 1
        self._free = self._map(address, data)
        return address

    def allow(self, address: int, size: int, *, writing: bool) -> None:
        (self._writable if writing else self._readable).append(range(address, address + size))

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.cpu.mem_read(address, size))

    def run(self, arguments: Sequence[int], max_steps: int) -> list[str]:
        """The first fault of each kind."""
        cpu, strays = self.cpu, list[str]()
        for register, value in (
            *zip(X, arguments, strict=False),
            (X[30], _CALLER),
            (arm.UC_ARM64_REG_SP, STACK_TOP),
        ):
            cpu.reg_write(register, value)

        def on_access(_: Any, kind: int, address: int, size: int, *__: Any) -> None:
            writing = kind == unicorn.UC_MEM_WRITE
            if not (strays or self._is_allowed(address, size, writing=writing)):
                strays.append(f"{'writes' if writing else 'reads'} out of bounds")

        before = self._callee_saved()
        cpu.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, on_access)
        try:
            cpu.emu_start(self._entry, _CALLER, count=max_steps)
        except unicorn.UcError as error:
            return [*strays, f"crashes: {error}"]
        if cpu.reg_read(arm.UC_ARM64_REG_PC) != _CALLER:
            return [*strays, f"does not return within {max_steps:,} instructions"]
        if self._callee_saved() != before:
            return [*strays, "changes a register that belongs to its caller"]
        return strays

    def _map(self, address: int, data: bytes) -> int:
        """Gives the end of the mapping."""
        start, end = (address & -_MARGIN) - _MARGIN, (address + len(data) & -_MARGIN) + 2 * _MARGIN
        self.cpu.mem_map(start, end - start)
        self.cpu.mem_write(address, data)
        return end

    def _is_allowed(self, address: int, size: int, *, writing: bool) -> bool:
        spans = self._writable if writing else self._writable + self._readable
        return any(address in span and address + size <= span.stop for span in spans) or (
            self.cpu.reg_read(arm.UC_ARM64_REG_SP) <= address <= STACK_TOP - size
        )

    def _callee_saved(self) -> list[int]:
        general = [self.cpu.reg_read(each) for each in (*X[18:30], arm.UC_ARM64_REG_SP)]
        return general + [self.cpu.reg_read(each) % 2**64 for each in Q[8:16]]
