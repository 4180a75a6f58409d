"""Text as editors, shells and mail leave it, and bytes written as hex or base64."""

import base64
import codecs
import re

# Byte-order marks turn up in mid-file too, where files were joined.
_INVISIBLE = re.compile("[\0\x1a\xad\u200b-\u200f\u2060\ufeff]")
_HEX = re.compile("(?:0[xX])?([0-9a-fA-F]+)")
_BASE64 = re.compile("([A-Za-z0-9+/_-]+)={0,2}")


def decode(data: bytes) -> str:
    """Everything that matters is ASCII, so a wrong guess at a legacy code page does no harm."""
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    # Dropping NULs reads UTF-16 that has no mark, or that was appended to other text.
    return _INVISIBLE.sub("", text)


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    return "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"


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
