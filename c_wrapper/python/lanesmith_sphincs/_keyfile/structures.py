"""PKCS#8 (RFC 5958), SubjectPublicKeyInfo and certificates (RFC 5280), as RFC 9909 fills them."""

from dataclasses import dataclass, field
from enum import Enum, auto

from lanesmith_sphincs._errors import InvalidKey
from lanesmith_sphincs._keyfile import algorithms, der
from lanesmith_sphincs._params import ParameterSet

_CERTIFICATE_VERSION = _ATTRIBUTES = 0xA0
_PUBLIC_KEY = 0x81


class Kind(Enum):
    SECRET = auto()
    ENCRYPTED = auto()
    PUBLIC = auto()
    CERTIFICATE = auto()


@dataclass(frozen=True)
class Key:
    params: ParameterSet
    raw: bytes = field(repr=False)

    def public_half(self) -> "Key":
        return Key(self.params, self.raw[-self.params.public_key_size :])


@dataclass(frozen=True)
class Certificate:
    issuer: der.Node
    subject: der.Node
    key_info: der.Node


def kind_of(node: der.Node) -> Kind:
    """By shape, since DER has no label."""
    match [each.tag for each in node.fields(2)]:
        case [der.INTEGER, der.SEQUENCE, der.OCTET_STRING, *_]:
            return Kind.SECRET
        case [der.SEQUENCE, der.OCTET_STRING]:
            return Kind.ENCRYPTED
        case [der.SEQUENCE, der.BIT_STRING]:
            return Kind.PUBLIC
        case [der.SEQUENCE, der.SEQUENCE, der.BIT_STRING]:
            return Kind.CERTIFICATE
        case [der.INTEGER, der.INTEGER, *_]:
            raise algorithms.ForeignKey("an RSA or DSA key")
        case [der.INTEGER, der.OCTET_STRING, *_]:
            raise algorithms.ForeignKey("an elliptic-curve (EC) key")
        case [der.INTEGER, der.SEQUENCE, *_]:
            raise InvalidKey("this is a PKCS#12 file; extract its key with `openssl pkcs12`")
    raise der.Malformed


def write_secret(params: ParameterSet, raw: bytes) -> bytes:
    key = der.write(der.OCTET_STRING, raw)
    return der.write(der.SEQUENCE, der.write_integer(0), algorithms.write(params), key)


def write_public(params: ParameterSet, raw: bytes) -> bytes:
    return der.write(der.SEQUENCE, algorithms.write(params), der.write(der.BIT_STRING, b"\0", raw))


def read_secret(node: der.Node) -> Key:
    version, identifier, octets, *optional = node.fields(3, 5)
    key = Key(algorithms.read(identifier), octets.expect(der.OCTET_STRING))
    if version.integer() not in (0, 1):
        raise der.Malformed("its PKCS#8 version is unknown")
    if len(key.raw) != key.params.secret_key_size:
        raise InvalidKey(wrong_key_size(key.params, len(key.raw), secret=True))
    for extra in optional:
        if extra.tag != _ATTRIBUTES and extra.expect(_PUBLIC_KEY) != b"\0" + key.public_half().raw:
            raise der.Malformed("the public key that it carries is not its own")
    return key


def read_public(node: der.Node) -> Key:
    identifier, bits = node.fields(2, 2)
    params = algorithms.read(identifier)
    if not bits.expect(der.BIT_STRING).startswith(b"\0"):
        raise der.Malformed
    raw = bits.contents[1:]
    if len(raw) != params.public_key_size:
        raise InvalidKey(wrong_key_size(params, len(raw), secret=False))
    return Key(params, raw)


def read_certificate(node: der.Node) -> Certificate:
    fields = node.fields(3, 3)[0].fields(1)
    if fields[0].tag == _CERTIFICATE_VERSION:
        del fields[0]
    if len(fields) < 6:
        raise InvalidKey("this is signed, but is no certificate; it may be a request for one")
    _serial, _algorithm, issuer, _validity, subject, key_info = fields[:6]
    return Certificate(issuer, subject, key_info)


def wrong_key_size(params: ParameterSet, size: int, *, secret: bool) -> str:
    sizes = {"secret": params.secret_key_size, "public": params.public_key_size}
    wanted, other = ("secret", "public") if secret else ("public", "secret")
    problem = f"the key has {size:,} bytes, but a {wanted} key of {params.name} has {sizes[wanted]}"
    return f"{problem}; this is the size of its {other} key" if size == sizes[other] else problem
