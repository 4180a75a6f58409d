"""Text as editors, shells and mail leave it, and bytes written as hex or base64."""

import base64
import re

import webencodings

UNREADABLE = "\ufffd"
# Byte-order marks turn up in mid-file too, where files were joined.
_INVISIBLE = re.compile("[\0\x1a\xad\u200b-\u200f\u2060\ufeff]")
_HEX = re.compile("(?:0[xX])?([0-9a-fA-F]+)")
_BASE64 = re.compile("([A-Za-z0-9+/_-]+)={0,2}")


def decode(data: bytes) -> str:
    """A byte that is not UTF-8 becomes UNREADABLE. Dropping it would make base64 of raw keys."""
    text: str = webencodings.decode(data, "utf-8")[0]
    # Dropping NULs reads UTF-32, and UTF-16 that has no mark or was appended to other text.
    return _INVISIBLE.sub("", text).lstrip(UNREADABLE)


def from_base64(text: str) -> bytes | None:
    match = _BASE64.fullmatch("".join(text.split()))
    if match is None or len(match[1]) % 4 == 1:
        return None
    return base64.urlsafe_b64decode(match[1] + "==")


def from_hex_or_base64(data: bytes) -> bytes | None:
    """None if `data` is neither. Hex may have the colons that OpenSSL prints."""
    text = "".join(decode(data).split())
    if match := _HEX.fullmatch(text.replace(":", "")):
        return None if len(match[1]) % 2 else bytes.fromhex(match[1])
    return from_base64(text)
