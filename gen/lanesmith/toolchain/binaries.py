"""Says what a binary file is, and what to do with it, when it was given as assembly."""

GIVE_THE_SOURCE = "give the assembly source that it was made from"

_BINARIES = {
    (b"\x7fELF",): f"an ELF object or program; {GIVE_THE_SOURCE}",
    (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe"): (
        f"a Mach-O object or program; {GIVE_THE_SOURCE}"
    ),
    (b"MZ", b"\x64\xaa", b"\x64\x86"): f"a Windows object or program; {GIVE_THE_SOURCE}",
    (b"!<arch>\n",): f"a library of object files; {GIVE_THE_SOURCE}",
    (b"BC\xc0\xde", b"\xde\xc0\x17\x0b"): "LLVM bitcode; compile it to assembly first, with llc",
    (b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zXZ", b"BZh", b"\x28\xb5\x2f\xfd"): (
        "compressed; unpack it first"
    ),
}


def describe_binary(start: bytes) -> str | None:
    return next((text for magic, text in _BINARIES.items() if start.startswith(magic)), None)
