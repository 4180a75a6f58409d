"""Build attributes for assemblers that are older than their directives."""

import re

from lanesmith.check.isa.aarch64 import notes

_END = r"[ \t]*(?://.*)?$"
_TAGS = "|".join(notes.FEATURE_TAGS)
_ATTRIBUTE = rf"\n[ \t]*\.aeabi_attribute[ \t]+([0-2]|{_TAGS})[ \t]*,[ \t]*([01]){_END}"
_SUBSECTION = re.compile(
    rf"^[ \t]*\.aeabi_subsection[ \t]+{notes.FEATURE_SUBSECTION}[ \t]*,[ \t]*(?:optional|1)[ \t]*,"
    rf"[ \t]*(?:uleb128|ULEB128|0){_END}(?:\s*?{_ATTRIBUTE})*",
    re.MULTILINE,
)


def spelled_out(text: str) -> str:
    """With the bytes that a new assembler would write. Every line keeps its number."""

    def section(found: re.Match[str]) -> str:
        pairs = bytearray()
        for tag, value in re.findall(_ATTRIBUTE, found[0], re.MULTILINE):
            pairs += bytes(
                [int(tag) if tag.isdigit() else notes.FEATURE_TAGS.index(tag), int(value)]
            )
        data = ", ".join(map(str, notes.attribute_section(bytes(pairs))))
        start = f'.pushsection {notes.ATTRIBUTES}, "", %0x70000003'
        return f"{start}; .byte {data}; .popsection" + "\n" * found[0].count("\n")

    return _SUBSECTION.sub(section, text)
