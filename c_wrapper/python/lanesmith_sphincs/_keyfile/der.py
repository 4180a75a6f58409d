"""DER, one level at a time, so that nesting costs nothing until a structure asks for it."""

from dataclasses import dataclass, field

from asn1crypto import parser

from lanesmith_sphincs._errors import InvalidKey

INTEGER, BIT_STRING, OCTET_STRING, NULL, OID, UTF8_STRING, SEQUENCE = 2, 3, 4, 5, 6, 12, 0x30

_MAX_FIELDS = 16
_MAX_OID_BYTES = 32
_MAX_INTEGER_BYTES = 16


class Malformed(InvalidKey):
    def __init__(self, problem: str = "its DER has an unexpected structure") -> None:
        super().__init__(f"the key is damaged: {problem}")


@dataclass(frozen=True)
class Node:
    tag: int
    contents: bytes = field(repr=False)

    def expect(self, tag: int) -> bytes:
        if self.tag != tag:
            raise Malformed
        return self.contents

    def fields(self, least: int, most: int = _MAX_FIELDS) -> list["Node"]:
        rest = self.expect(SEQUENCE)
        nodes: list[Node] = []
        while rest and len(nodes) < most:
            node, rest = split(rest)
            nodes.append(node)
        if rest or len(nodes) < least:
            raise Malformed
        return nodes

    def integer(self) -> int:
        if not 1 <= len(self.expect(INTEGER)) <= _MAX_INTEGER_BYTES:
            raise Malformed
        return int.from_bytes(self.contents, "big", signed=True)

    def oid(self) -> str:
        from asn1crypto.core import ObjectIdentifier  # Slow to import, and --help needs none.

        if not 1 <= len(self.expect(OID)) <= _MAX_OID_BYTES or self.contents[-1] & 0x80:
            raise Malformed
        return str(ObjectIdentifier.load(write(OID, self.contents)).dotted)


def split(data: bytes) -> tuple[Node, bytes]:
    """The first value, and what follows it."""
    # No key has a long tag or an indefinite length, and the parser is slow on hostile ones.
    if len(data) >= 2 and (data[0] & 0x1F == 0x1F or data[1] == 0x80):
        raise Malformed
    try:
        *_, header, contents, _ = parser.parse(data)
    except ValueError:
        raise Malformed("it is cut off") from None
    return Node(data[0], contents), data[len(header) + len(contents) :]


def read(data: bytes) -> Node:
    node, rest = split(data)
    if rest.strip(b"\r\n"):  # An editor or `echo` adds a line ending.
        raise Malformed("other data follows its DER")
    return node


def write(tag: int, *contents: bytes) -> bytes:
    return bytes(parser.emit(tag >> 6, tag >> 5 & 1, tag & 0x1F, b"".join(contents)))


def write_integer(value: int) -> bytes:
    return write(INTEGER, value.to_bytes(value.bit_length() // 8 + 1, "big"))


def write_oid(dotted: str) -> bytes:
    from asn1crypto.core import ObjectIdentifier

    return bytes(ObjectIdentifier(dotted).dump())
