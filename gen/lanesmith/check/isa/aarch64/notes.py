"""The two forms in which an ELF object tells the linker what protection its code allows."""

import struct

BTI, PAC, GCS = 1, 2, 4
ATTRIBUTES = ".ARM.attributes"
FEATURE_SUBSECTION = "aeabi_feature_and_bits"
FEATURE_TAGS = ("Tag_Feature_BTI", "Tag_Feature_PAC", "Tag_Feature_GCS")  # Tag n is bit n.

# One NT_GNU_PROPERTY_TYPE_0 note, up to the value of its one GNU_PROPERTY_AARCH64_FEATURE_1_AND.
_NOTE = struct.pack("<3I4s2I", 4, 16, 5, b"GNU", 0xC0000000, 4)


def note_features(contents: bytes) -> int | None:
    """None if the section says anything else."""
    features = int.from_bytes(contents[len(_NOTE) :], "little")
    is_known = contents == _NOTE + struct.pack("<Q", features & (BTI | PAC | GCS))
    return features if is_known else None


def attribute_section(pairs: bytes) -> bytes:
    """Build attributes with one subsection, which is optional and holds tags and their numbers."""
    subsection = FEATURE_SUBSECTION.encode() + b"\0\1\0" + pairs
    return b"A" + struct.pack("<I", 4 + len(subsection)) + subsection


def attribute_features(contents: bytes) -> int | None:
    """None if the section says anything else."""
    pairs = contents[len(attribute_section(b"")) :]
    values = dict(zip(pairs[::2], pairs[1::2], strict=False))
    if contents != attribute_section(pairs) or 2 * len(values) != len(pairs):
        return None
    if any(tag >= len(FEATURE_TAGS) or value > 1 for tag, value in values.items()):
        return None
    return sum(value << tag for tag, value in values.items())
