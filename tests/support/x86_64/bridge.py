"""Makes a library inside an emulated program look like one that cffi has loaded."""

import ctypes
import struct
from functools import cache
from pathlib import Path
from typing import NamedTuple

from support.x86_64.process import SYSCALL, Process, symbols

_IN_REGISTERS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
_EXIT_GROUP, _CALL_BACK = 231, 0xFFFF
# `mov %rax, %rbx` keeps the result, and an exit hands control back.
_RETURN = b"\x48\x89\xc3\xb8" + struct.pack("<I", _EXIT_GROUP) + SYSCALL
_CALLBACK = b"\xb8" + struct.pack("<I", _CALL_BACK) + SYSCALL + b"\xc3"


class Emulated(NamedTuple):
    """Stands for a library's path, in a function that `isolated` runs."""

    program: Path  # It holds the whole library, and only exits.
    shared_object: Path  # The same, from which cffi takes the functions' types.
    backend: str

    def opened_by(self, ffi):
        return _Functions(_started(self), ffi, ffi.dlopen(str(self.shared_object)))


class _Exited(Process):
    """A program that has run to its end, after which its C library still works."""

    def __init__(self, library):
        super().__init__([str(library.program)], {"LANESMITH_BACKEND": library.backend})
        assert self.resume() == 0
        self._state, self._offsets = self.cpu.state, dict(symbols(library.program))
        self._stubs = [ctypes.create_string_buffer(code) for code in (_RETURN, _CALLBACK)]
        self._return, self.callback_stub = map(ctypes.addressof, self._stubs)
        self.callback = None

    def call(self, name, arguments):
        cpu, pushed = self.cpu, [self._return, *arguments[len(_IN_REGISTERS) :]]
        cpu.state = self._state
        for register, value in zip(_IN_REGISTERS, arguments, strict=False):
            setattr(cpu, register, value)
        cpu.rip, cpu.rsp = self.base + self._offsets[name], (cpu.rsp - 256 & -16) - 8
        ctypes.memmove(cpu.rsp, struct.pack(f"<{len(pushed)}Q", *pushed), 8 * len(pushed))
        self.resume()
        return cpu.rbx

    def system_call(self, number, *arguments):
        if number == _CALL_BACK:
            return self.callback(*arguments[:3])
        return super().system_call(number, *arguments)


_started = cache(_Exited)


class _Functions:
    def __init__(self, process, ffi, declared):
        self._process, self._ffi, self._declared = process, ffi, declared

    def __getattr__(self, name):
        ffi, errors = self._ffi, []
        kind = ffi.typeof(getattr(self._declared, name))

        def emulate(*arguments):
            result = self._process.call(name, [*map(self._number, arguments)])
            return None if kind.result.kind == "void" else ffi.cast(kind.result, result)

        # By way of a callback, so that cffi converts the arguments as it does for real code.
        converting = ffi.callback(kind, emulate, onerror=lambda _, error, __: errors.append(error))

        def call(*arguments):
            result = converting(*arguments)
            if errors:
                raise errors.pop()
            return result

        setattr(self, name, call)
        return call

    def _number(self, value):
        ffi = self._ffi
        if not isinstance(value, int) and value and ffi.typeof(value).kind == "function":
            kinds = ffi.typeof(value).args
            self._process.callback = lambda *numbers: value(*map(ffi.cast, kinds, numbers))
            return self._process.callback_stub
        return int(ffi.cast("uintptr_t", value))
