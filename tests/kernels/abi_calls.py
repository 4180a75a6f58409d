"""Runs in the AArch64 worker: calls any kernel through abi_probe.S."""

import cffi

REGISTERS = (*(f"x{n}" for n in range(19, 30)), *(f"d{n}" for n in range(8, 16)), "sp")

ffi = cffi.FFI()
ffi.cdef("""
    void abi_probe(void *function, uint64_t *arguments, uint64_t *before, uint64_t *after);
    void *dlopen(const char *path, int flags);
    void *dlsym(void *library, const char *symbol);
""")


def probe(probe_library, library, symbol, arguments):
    """Returns the callee-saved registers that changed, and the byte buffers after the call."""
    buffers, tables = [], []

    def as_word(argument):
        if isinstance(argument, int):
            return argument
        if isinstance(argument, bytes):
            memory = ffi.new("uint8_t[]", list(argument))
            buffers.append(memory)
        else:
            memory = ffi.new("uint64_t[]", [as_word(item) for item in argument])
            tables.append(memory)  # Keeps it alive.
        return int(ffi.cast("uintptr_t", memory))

    libc = ffi.dlopen(None)
    function = libc.dlsym(libc.dlopen(bytes(library), ffi.RTLD_NOW), symbol.encode())
    if function == ffi.NULL:
        raise LookupError(f"{library} does not export {symbol}")
    words = ffi.new("uint64_t[8]", [as_word(argument) for argument in arguments])
    before = ffi.new("uint64_t[]", [0x0101010101010101 * (n + 1) for n in range(len(REGISTERS))])
    after = ffi.new("uint64_t[]", len(REGISTERS))
    ffi.dlopen(str(probe_library)).abi_probe(function, words, before, after)
    changed = [name for name, old, new in zip(REGISTERS, before, after, strict=True) if old != new]
    return changed, [bytes(ffi.buffer(memory)) for memory in buffers]
