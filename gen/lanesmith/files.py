"""Reading text as people save it, and writing files whole or not at all."""

import codecs
import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lanesmith.errors import LanesmithError


def read_text(path: Path, max_bytes: int) -> str:
    """Read UTF-8 or UTF-16, with or without a byte-order mark, with any line ending."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise LanesmithError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > max_bytes:
        raise LanesmithError(f"{path} is larger than the limit of {max_bytes:,} bytes")
    text = _decode(data)
    if "\0" in text:
        raise LanesmithError(f"{path} is not a text file")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        # Our formats are ASCII outside comments and notes, so a legacy code page does no harm.
        return data.decode("cp1252", errors="replace")


def check_destination(path: Path, sources: Iterable[Path] = ()) -> None:
    """Refuse an output that plainly cannot be written, or that is one of the inputs."""
    if os.path.isdir(path):  # noqa: PTH112 - unlike pathlib's, it never raises
        raise LanesmithError(f"cannot write {path}: it is a folder")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise LanesmithError(f"cannot write {path}: there is no folder {path.parent}")
    for source in sources:
        with suppress(OSError):
            if path.samefile(source):
                raise LanesmithError(f"cannot write {path}: it is also an input")


def write_text(path: Path, text: str) -> None:
    """Replace `path` in one step, so that a failure leaves the old file or none."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(text.encode())  # A device or a pipe must not be renamed over.
        else:
            _replace(Path(os.path.realpath(path)), text.encode())
    except OSError as error:
        raise LanesmithError(f"cannot write {path}: {error.strerror}") from None


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".lanesmith-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            file.write(data)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
