"""Runs one linked function in unicorn, and notes what it does that a caller would not allow."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any

import unicorn
from unicorn import arm64_const as arm

from lanesmith.testing.runners import machine
from lanesmith.testing.runners.aarch64.relocations import RELOCATIONS
from lanesmith.testing.runners.copying import CopyingRunner
from lanesmith.testing.runners.image import Image
from lanesmith.testing.runners.machine import CALLER, CHANGES_A_REGISTER, endless, out_of_bounds

X = [getattr(arm, f"UC_ARM64_REG_X{n}") for n in range(31)]
Q = [getattr(arm, f"UC_ARM64_REG_Q{n}") for n in range(32)]
STACK_TOP = 0x20000000

_STACK_BYTES = 1 << 14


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


class Machine(machine.Machine):
    def __init__(self, cpu: Any, image: Image) -> None:
        self.cpu = cpu
        self.cpu.ctl_set_cpu_model(arm.UC_CPU_ARM64_MAX)  # For the SHA-3 extension.
        self.cpu.reg_write(arm.UC_ARM64_REG_CPACR_EL1, 3 << 20)  # Turns Advanced SIMD on.
        super().__init__(image)
        random = Random(0)
        self._map(STACK_TOP - _STACK_BYTES, random.randbytes(_STACK_BYTES))
        for registers, bits in ((X, 64), (Q, 128)):
            for register in registers:
                self.cpu.reg_write(register, random.getrandbits(bits))

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.cpu.mem_read(address, size))

    def write(self, address: int, data: bytes) -> None:
        self.cpu.mem_write(address, data)

    def run(self, arguments: Sequence[int], max_steps: int) -> list[str]:
        cpu, strays = self.cpu, list[str]()
        for register, value in (
            *zip(X, arguments, strict=False),
            (X[30], CALLER),
            (arm.UC_ARM64_REG_SP, STACK_TOP),
        ):
            cpu.reg_write(register, value)

        def on_access(_: Any, kind: int, address: int, size: int, *__: Any) -> None:
            writing = kind == unicorn.UC_MEM_WRITE
            if not (strays or self._is_allowed(address, size, writing=writing)):
                strays.append(out_of_bounds(writing=writing))

        before = self._callee_saved()
        cpu.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, on_access)
        try:
            cpu.emu_start(self._entry, CALLER, count=max_steps)
        except unicorn.UcError as error:
            return [*strays, f"crashes: {error}"]
        if cpu.reg_read(arm.UC_ARM64_REG_PC) != CALLER:
            return [*strays, endless(max_steps)]
        if self._callee_saved() != before:
            return [*strays, CHANGES_A_REGISTER]
        return strays

    def _add_pages(self, start: int, size: int) -> None:
        self.cpu.mem_map(start, size)

    def _is_allowed(self, address: int, size: int, *, writing: bool) -> bool:
        return super()._is_allowed(address, size, writing=writing) or (
            self.cpu.reg_read(arm.UC_ARM64_REG_SP) <= address <= STACK_TOP - size
        )

    def _callee_saved(self) -> list[int]:
        general = [self.cpu.reg_read(each) for each in (*X[18:30], arm.UC_ARM64_REG_SP)]
        return general + [self.cpu.reg_read(each) % 2**64 for each in Q[8:16]]


RUNNER = CopyingRunner(RELOCATIONS, emulating)
