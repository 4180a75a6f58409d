"""Signature files: raw, base64 or hex."""

import base64
from collections.abc import Callable, Sequence

from lanesmith_sphincs._cli.inputs import read_at_most
from lanesmith_sphincs._cli.reporting import Refusal, concerning, shown
from lanesmith_sphincs._errors import InvalidSignature
from lanesmith_sphincs._keyfile import text
from lanesmith_sphincs._params import ParameterSet

MAX_FILE_BYTES = 1_000_000

ENCODERS: dict[str, Callable[[bytes], bytes]] = {
    "raw": bytes,
    "base64": base64.encodebytes,
    "hex": lambda signature: signature.hex().encode() + b"\n",
}


def names_for(files: Sequence[str], named: str | None, option: str) -> list[str]:
    if named is not None:
        if len(files) > 1:
            raise Refusal(f"{option} needs a single FILE; with several, each has its FILE.sig")
        return [named]
    if "-" in files:
        raise Refusal(f"the standard input has no name to add .sig to; use {option}")
    return [f"{name}.sig" for name in files]


def read(name: str, params: ParameterSet) -> bytes:
    with concerning(f"cannot read the signature {shown(name)}"):
        data = read_at_most(name, MAX_FILE_BYTES)
    if len(data) > MAX_FILE_BYTES:
        raise InvalidSignature(f"{shown(name)} is over 1 MB, far larger than any signature")
    if len(data) == params.signature_size:
        return data
    decoded = text.from_hex_or_base64(data)
    if decoded is None and text.decode(data).strip() and _is_text(data):
        raise InvalidSignature(f"{shown(name)} is text, but not whole base64 or hex")
    return decoded or data


def _is_text(data: bytes) -> bool:
    characters = "".join(text.decode(data).split())
    return characters.isascii() and characters.isprintable()
