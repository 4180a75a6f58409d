"""Passing Python's bytes-like objects to C, and holding secrets where they can be wiped."""

from typing import TYPE_CHECKING, Any

from lanesmith_sphincs._native import ffi

if TYPE_CHECKING:
    from typing_extensions import Buffer
else:
    Buffer = bytes | bytearray | memoryview  # Python 3.10 has no name for the protocol.

__all__ = ["Buffer", "borrow", "borrow_copy", "secret_array", "to_bytes", "view", "wipe"]


def view(data: Buffer, what: str) -> memoryview:
    """The bytes of any bytes-like object. Only one with gaps or an odd layout is copied."""
    try:
        whole = memoryview(data)
    except TypeError:
        raise TypeError(f"{what} must be bytes-like, not {type(data).__name__}") from None
    return whole.cast("B") if whole.c_contiguous and whole.nbytes else memoryview(whole.tobytes())


def borrow(data: Buffer, what: str) -> Any:
    """A C array over `data`, which cannot be resized or freed while the array lives."""
    return ffi.from_buffer("uint8_t[]", view(data, what))


def borrow_copy(data: Buffer, what: str) -> Any:
    """A C array of what `data` holds now."""
    return borrow(data if isinstance(data, bytes) else bytes(view(data, what)), what)


def to_bytes(array: Any) -> bytes:
    return bytes(ffi.buffer(array))


def secret_array(size: int) -> Any:
    """A C array that is wiped when its last reference goes."""
    # The size is part of the type, since ffi.gc forgets the length of an open array.
    return ffi.gc(ffi.new(f"uint8_t[{size}]"), wipe)


def wipe(array: Any) -> None:
    ffi.memmove(array, bytes(len(array)), len(array))
