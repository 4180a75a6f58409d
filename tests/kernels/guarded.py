"""Runs in the AArch64 worker: memory between two pages that fault when touched."""

import mmap

import cffi

PROT_NONE = 0
FILLER = b"\xa5"

ffi = cffi.FFI()
ffi.cdef("int mprotect(void *address, size_t length, int protection);")
libc = ffi.dlopen(None)


class Guarded:
    """Room for one buffer of up to `capacity` bytes at a time."""

    def __init__(self, capacity):
        page = mmap.PAGESIZE
        self.start = page
        self.end = page * (capacity // page + 3)
        self.memory = mmap.mmap(-1, self.end + page)
        self.memory[self.start : self.end] = FILLER * (self.end - self.start)
        self.base = ffi.cast("uint8_t *", ffi.from_buffer(self.memory))
        for guard in (0, self.end):
            if libc.mprotect(self.base + guard, page, PROT_NONE) != 0:
                raise OSError(ffi.errno, "mprotect failed")
        self.span = slice(self.start, self.start)

    def place(self, data, offset=None):
        """Put `data` at `offset` past the first guard, or against the second; give its address."""
        self.memory[self.span] = FILLER * (self.span.stop - self.span.start)
        first = self.end - len(data) if offset is None else self.start + offset
        self.span = slice(first, first + len(data))
        self.memory[self.span] = data
        return self.base + first

    def read(self):
        """The buffer as it is now. Fails if anything around it has been written."""
        around = self.memory[self.start : self.span.start] + self.memory[self.span.stop : self.end]
        if around != FILLER * len(around):
            raise AssertionError("the kernel wrote outside a buffer")
        return self.memory[self.span]
