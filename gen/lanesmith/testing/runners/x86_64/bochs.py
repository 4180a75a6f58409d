"""A bare x86-64 processor with AVX-512 and SHA-NI, in user mode.

Bochs keeps its state in globals, and an exception in a hook ends the process. So a new
`Processor` closes the last, and only a worker has any.
"""

import ctypes
import os
import struct
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any, ClassVar

from lanesmith.errors import LanesmithError

PAGE = 1 << 12
INVALID_OPCODE = 6
ALL_STATE = 0xE7  # The bits of XCR0 for x87, SSE, AVX and AVX-512.

_OSFXSR, _OSXSAVE = 1 << 9, 1 << 18  # Of CR4.
_SYSCALL = 1  # Of EFER. Without it, `syscall` is an invalid opcode, and so stops the run.
_USER_CODE, _USER_DATA = (0x33, 0x20FB), (0x2B, 0xCF3)  # A selector and its attributes.
_TABLE, _LARGE_PAGE = 0x27, 0xE7  # Of an entry: present, writable, for user mode, and used before.

# Physical addresses have only 40 bits. Each GiB of virtual memory gets a window in them when it is
# first touched, and the page tables are filled in as the processor asks for them.
_GIB = 1 << 30
_ROOT, _MIDDLE_TABLES, _LAST_TABLES, _WINDOWS = PAGE, 1 << 21, _GIB, 4 * _GIB


def _load_extension() -> None:
    """The wheel for Python 3.12 and later has the stable ABI, but a file name for 3.12 alone."""
    package, name = find_spec("bochscpu"), "bochscpu._bochscpu"
    folder = Path(package.origin).parent if package and package.origin else None
    for path in folder.glob("_bochscpu.cpython-312-*.so") if folder else ():
        spec = ModuleSpec(name, loader := ExtensionFileLoader(name, str(path)), origin=str(path))
        sys.modules[name] = module = module_from_spec(spec)
        loader.exec_module(module)
        import_module("bochscpu").__dict__["_bochscpu"] = module


@cache
def _bochs() -> Any:
    """Not imported before it is used, since it makes a Python print warnings as it exits."""
    if sys.platform == "linux":
        sys.setdlopenflags(os.RTLD_LAZY)  # 0.4 names functions of glibc 2.38, but never calls them.
    try:
        _load_extension()
        for part in ("cpu", "memory"):
            import_module(f"bochscpu.{part}")
    except ImportError as error:
        raise LanesmithError(f"bochscpu-python does not load: {error}") from None
    return import_module("bochscpu")


class Processor:
    """`locate` gives the address in this process of a page of the code's memory.

    `enabled` is XCR0, which says what registers the system saves, or 0 for a system without XSAVE.
    """

    _open: ClassVar["Processor | None"] = None

    def __init__(self, locate: Callable[[int], int], enabled: int = ALL_STATE) -> None:
        if Processor._open:
            Processor._open.close()
        self._locate = locate
        self._windows: list[int] = []
        self._pages: dict[int, object] = {}  # By physical address. It keeps the tables alive.
        self._session = _bochs().Session()
        self._session.missing_page_handler = self._supply
        self.cpu: Any = self._session.cpu
        self.cpu.state = _user_mode(enabled)
        Processor._open = self

    @property
    def is_open(self) -> bool:
        return Processor._open is self

    def run(self, **hooks: Callable[..., None]) -> int | None:
        """Go on until `stop`, or until an exception, whose number it gives.

        `hooks` are those of `bochscpu.Hook`. After an exception, rip is past the instruction.
        """
        exceptions = []

        def on_exception(_session: object, _cpu: int, number: int, _code: int) -> None:
            exceptions.append(number)
            self.stop()

        hook = _bochs().Hook()
        for name, function in {**hooks, "exception": on_exception}.items():
            setattr(hook, name, function)
        self._session.run([hook])
        return exceptions[0] if exceptions else None

    def set_vectors(self, numbers: Sequence[int]) -> None:
        state, vectors = self.cpu.state, [_bochs()._bochscpu.Zmm() for _ in numbers]
        for vector, number in zip(vectors, numbers, strict=True):
            vector.q = struct.unpack("<8Q", number.to_bytes(64, "little"))
        state.zmm = vectors
        self.cpu.state = state

    def stop(self) -> None:
        self._session.stop()

    def close(self) -> None:
        Processor._open = None
        for physical in self._pages:
            _bochs().memory.page_remove(physical)
        vars(self).clear()  # The session goes now, since its end would damage a later one.

    def _supply(self, physical: int) -> None:
        physical &= -PAGE
        if physical >= _WINDOWS:
            window, offset = divmod(physical - _WINDOWS, _GIB)
            table, here = None, self._locate(self._windows[window] + offset)
        else:
            table = ctypes.create_string_buffer(2 * PAGE)
            here = ctypes.addressof(table) + PAGE & -PAGE
            ctypes.memmove(here, struct.pack("<512Q", *self._entries(physical)), PAGE)
        self._pages[physical] = table
        _bochs().memory.page_insert(physical, here)

    def _entries(self, table: int) -> range:
        if table == _ROOT:
            first, step = _MIDDLE_TABLES | _TABLE, PAGE
        elif table < _LAST_TABLES:
            first, step = _LAST_TABLES + 512 * (table - _MIDDLE_TABLES) | _TABLE, PAGE
        else:
            first, step = _WINDOWS + len(self._windows) * _GIB | _LARGE_PAGE, _GIB // 512
            self._windows.append((table - _LAST_TABLES) // PAGE * _GIB)
        return range(first, first + 512 * step, step)


def _user_mode(enabled: int) -> Any:
    state = _bochs().State()
    _bochs().cpu.set_long_mode(state)
    state.cr3, state.xcr0 = _ROOT, enabled or 1
    state.cr4 |= _OSFXSR | (_OSXSAVE if enabled else 0)
    state.efer &= ~_SYSCALL
    state.rflags, state.mxcsr, state.fpcw = 0x2, 0x1F80, 0x37F  # As a process starts.
    state.mxcsr_mask = 0xFFFF
    for name in ("cs", "ss", "ds", "es", "fs", "gs"):
        segment = _bochs().Segment()
        segment.selector, segment.attr = _USER_CODE if name == "cs" else _USER_DATA
        segment.present, segment.limit = True, 0xFFFFFFFF
        setattr(state, name, segment)
    return state
