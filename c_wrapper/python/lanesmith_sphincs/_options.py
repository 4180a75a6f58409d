"""The options of one call, checked and laid out for C."""

import hashlib
import operator
import re
from collections.abc import Iterable

from lanesmith_sphincs._buffers import Buffer, borrow_copy
from lanesmith_sphincs._native import ffi
from lanesmith_sphincs._params import ParameterSet, is_fips_205

MAX_CONTEXT_BYTES = 255
MAX_THREADS = 32  # The C library never uses more.

# FIPS 205's names, and hashlib's.
PREHASHES = {
    "SHA2-224": "sha224",
    "SHA2-256": "sha256",
    "SHA2-384": "sha384",
    "SHA2-512": "sha512",
    "SHA2-512/224": "sha512_224",
    "SHA2-512/256": "sha512_256",
    "SHA3-224": "sha3_224",
    "SHA3-256": "sha3_256",
    "SHA3-384": "sha3_384",
    "SHA3-512": "sha3_512",
    "SHAKE-128": "shake_128",
    "SHAKE-256": "shake_256",
}


def _plain(name: str) -> str:
    return re.sub("[-_/]", "", name.lower())


_SPELLINGS = {_plain(spelling): pair[0] for pair in PREHASHES.items() for spelling in pair}


class Options:
    """Owns `struct`, a lanesmith_options, and keeps alive what that points to."""

    def __init__(
        self,
        params: ParameterSet,
        *,
        context: Buffer = b"",
        prehash: str | None = None,
        prehashed: bool = False,
        deterministic: bool = False,
        threads: int = 1,
    ) -> None:
        self.prehash = None if prehash is None else _standard_name(prehash)
        self._prehash = ffi.new("char[]", self.prehash.encode()) if self.prehash else ffi.NULL
        self._context = borrow_copy(context, "the context")
        if len(self._context) > MAX_CONTEXT_BYTES:
            raise ValueError(
                f"the context has {len(self._context):,} bytes; the limit is {MAX_CONTEXT_BYTES}"
            )
        if not is_fips_205(params) and (len(self._context) or self.prehash):
            raise ValueError(
                f"{params.name} is SPHINCS+ 3.1, which takes no context or pre-hash; "
                "use an SLH-DSA set"
            )
        if operator.index(threads) < 1:
            raise ValueError("threads must be 1 or more")
        fields = {
            "context": self._context,
            "context_len": len(self._context),
            "prehash": self._prehash,
            "prehashed": prehashed and self.prehash is not None,
            "deterministic": bool(deterministic),
            "threads": min(threads, MAX_THREADS),
        }
        self.struct = ffi.new("lanesmith_options *", fields)


def _standard_name(prehash: str) -> str:
    if not isinstance(prehash, str):
        raise TypeError(f"prehash must be a hash's name, not {type(prehash).__name__}")
    if _plain(prehash) not in _SPELLINGS:
        raise ValueError(f"unknown pre-hash; use one of {', '.join(PREHASHES)}")
    return _SPELLINGS[_plain(prehash)]


def digest_of(pieces: Iterable[bytes], prehash: str) -> bytes:
    """hashlib uses the processor's hash instructions, which matters for a large file."""
    if prehash.startswith("SHAKE"):
        shake, size = (hashlib.shake_128(), 32) if "128" in prehash else (hashlib.shake_256(), 64)
        for piece in pieces:
            shake.update(piece)
        return shake.digest(size)
    state = hashlib.new(PREHASHES[prehash])
    for piece in pieces:
        state.update(piece)
    return state.digest()
