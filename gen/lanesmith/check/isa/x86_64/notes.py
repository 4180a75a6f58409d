"""The note in which an ELF object tells the linker what protection its code allows."""

import re
import struct

IBT, SHSTK = 1, 2

# One NT_GNU_PROPERTY_TYPE_0 note, up to the value of its one GNU_PROPERTY_X86_FEATURE_1_AND.
_FEATURES = re.escape(struct.pack("<3I4s2I", 4, 16, 5, b"GNU", 0xC0000002, 4))
# Some builds of gas add one that lists the instruction sets and registers used. Nothing acts on it.
_USED = re.escape(struct.pack("<3I4s", 4, 32, 5, b"GNU"))
_USED += rb"(?:[\x01\x02]\x00\x01\xc0\x04\x00{3}.{4}\x00{4}){2}"
_NOTES = re.compile(rb"(?:%s([\x00-\x03])\x00{7})?(?:%s)?" % (_FEATURES, _USED), re.DOTALL)


def features(contents: bytes) -> int | None:
    """None if the section says anything else."""
    found = _NOTES.fullmatch(contents)
    return ord(found[1] or b"\0") if found else None
