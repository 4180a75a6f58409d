"""PEM (RFC 7468): written strictly, and read as people really have it."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lanesmith_sphincs._errors import InvalidKey
from lanesmith_sphincs._keyfile import text

_WIDTH = 64
# Word processors turn runs of hyphens into dashes, and mail programs wrap at the spaces.
_DASHES = "[-\u2010-\u2015]{2,5}"
_MARKER = re.compile(rf"{_DASHES} ?(BEGIN|END)\s([A-Z0-9#\s]{{1,48}}){_DASHES}")
# Line ends as JSON and .env files write them, and the marks of quoted mail.
_CLUTTER = re.compile(r"\\[rn]|\\(?=/)|>")


@dataclass(frozen=True)
class Block:
    label: str
    body: str = field(repr=False)

    def der(self) -> bytes:
        if "Proc-Type" in self.body:
            raise InvalidKey(
                "the key has the old PEM encryption; convert it with `openssl pkcs8 -topk8`"
            )
        data = text.from_base64(_CLUTTER.sub("", self.body))
        if data is None:
            raise InvalidKey(f"the {self.label} block is cut off or damaged: it is not base64")
        return data


def write(label: str, der: bytes) -> bytes:
    body = base64.b64encode(der)
    lines = [body[start : start + _WIDTH] for start in range(0, len(body), _WIDTH)]
    begin, end = (f"-----{word} {label}-----".encode() for word in ("BEGIN", "END"))
    return b"\n".join([begin, *lines, end, b""])


def blocks(data: bytes) -> Iterator[Block]:
    whole = text.decode(data).replace(text.UNREADABLE, " ")  # As a legacy no-break space is.
    markers = _MARKER.finditer(whole)
    for begin in markers:
        label = _label(begin)
        if begin[1] == "END":
            raise InvalidKey(f"the {label} block is cut off: it has no BEGIN line")
        end = next(markers, None)
        if end is None or end[1] != "END" or _label(end) != label:
            raise InvalidKey(f"the {label} block is cut off: it has no END line")
        yield Block(label, whole[begin.end() : end.start()])


def _label(marker: re.Match[str]) -> str:
    return " ".join(marker[2].split())
