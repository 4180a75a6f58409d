"""Text as editors, shells and mail leave it, and bytes written as hex or base64."""

import base64
import json
import re

# Byte-order marks turn up in mid-file too, where files were joined. U+DCxx is the stray byte xx.
_INVISIBLE = re.compile("[\0\x1a\xad\u200b-\u200f\u2060\ufeff\udcad]|\udcff\udcfe|\udcfe\udcff")
_HEX = re.compile("(?:0[xX])?([0-9a-fA-F]+)")
_BASE64 = re.compile("([A-Za-z0-9+/_-]+)={0,2}")


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32. Of a legacy code page only ASCII and the no-break space matter."""
    encoding = json.detect_encoding(data)
    # Never "ignore": some raw keys would read as base64.
    text = data.decode(encoding, "surrogateescape" if "utf-8" in encoding else "replace")
    # Dropping NULs reads UTF-16 that was appended to other text.
    return _INVISIBLE.sub("", text).replace("\udca0", " ")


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
