"""Writing files whole or not at all, and never over another without --force."""

import errno
import os
import re
import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lanesmith_sphincs._cli.reporting import Refusal, concerning, shown

_DESCRIPTORS = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}
_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)


def check_destinations(
    names: Iterable[str], inputs: Iterable[str], *, force: bool, binary: bool
) -> None:
    """Refuse, before any work, what plainly cannot or must not be written."""
    protected = {_identity(name) for name in inputs} - {None}
    for name in names:
        descriptor = _descriptor(name)
        if descriptor is not None and binary and os.isatty(descriptor):
            raise Refusal("binary output would garble the terminal; use --out FILE or --format")
        with concerning(f"cannot write {shown(name)}"):
            if name != "-" and _identity(name) in protected:
                raise ValueError("it is also an input")
            if descriptor is None:
                _check_path(name, force)


def _check_path(name: str, force: bool) -> None:
    path = Path(name)
    if path.is_dir() or name.endswith((os.sep, f"{os.sep}.")):
        raise ValueError("it is a folder")
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {shown(str(path.parent))}")
    if os.path.lexists(name) and not force and not _is_stream(path):
        raise _exists()


def write(name: str, data: bytes, *, force: bool, secret: bool = False) -> None:
    with concerning(f"cannot write {'the output' if name == '-' else shown(name)}"):
        if (descriptor := _descriptor(name)) is not None:
            if secret and stat.S_ISREG(os.fstat(descriptor).st_mode):
                os.fchmod(descriptor, 0o600)
            with os.fdopen(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif _is_stream(Path(name)):
            Path(name).write_bytes(data)
        else:
            path = Path(os.path.realpath(name) if force else name)  # A link's target is replaced.
            _write_atomically(path, data, 0o600 if secret else 0o666 & ~_umask(), force)


def _write_atomically(path: Path, data: bytes, mode: int, force: bool) -> None:
    descriptor, name = tempfile.mkstemp(prefix=".lanesmith-", dir=path.parent)
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            with suppress(PermissionError):  # FAT has no modes.
                os.fchmod(descriptor, mode)
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if force:
            draft.replace(path)
        else:
            _publish_as_new(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _publish_as_new(draft: Path, path: Path) -> None:
    """Unlike renaming, linking fails if the name was taken since it was checked."""
    try:
        try:
            os.link(draft, path)
        except OSError as error:
            if error.errno not in _NO_HARD_LINKS:
                raise
            path.touch(0o600, exist_ok=False)
            draft.replace(path)
    except FileExistsError:
        raise _exists() from None


def _exists() -> ValueError:
    return ValueError("it exists; use --force to replace it")


def _identity(name: str) -> tuple[int, int] | None:
    """What tells a regular file from all others, under any name. `-` is the standard input."""
    with suppress(OSError):
        status = os.fstat(0) if name == "-" else Path(name).stat()
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _descriptor(name: str) -> int | None:
    numbered = re.fullmatch(r"/dev/fd/([0-9]{1,6})", name)
    return int(numbered[1]) if numbered else _DESCRIPTORS.get(name)


def _is_stream(path: Path) -> bool:
    """A pipe or a device such as /dev/null must not be renamed over."""
    return path.is_fifo() or path.is_char_device()


def _umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask
