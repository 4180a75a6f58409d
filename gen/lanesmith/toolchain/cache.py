"""A folder for what is slow to fetch, build or measure. Deleting any of it is safe."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from lanesmith.errors import LanesmithError

VARIABLE = "LANESMITH_CACHE"


def cache_folder() -> Path:
    if chosen := os.environ.get(VARIABLE):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lanesmith").absolute()


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """The entry `name`, which `fill` writes into an empty folder if it is not there yet.

    It appears in one rename, so an interrupted or a second process never sees half of it.
    """
    entry = cache_folder() / name
    try:
        if not entry.is_dir():
            entry.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".draft-", dir=entry.parent) as scratch:
                draft = Path(scratch, "entry")
                draft.mkdir()
                fill(draft)
                _publish(draft, entry)
    except OSError as error:
        raise LanesmithError(
            f"cannot write {entry}: {error.strerror or error}; set {VARIABLE} to another folder"
        ) from None
    return entry


def _publish(draft: Path, entry: Path) -> None:
    try:
        draft.rename(entry)
    except OSError:
        if not entry.is_dir():  # Otherwise another process was quicker.
            raise


def fingerprint(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return digest.hexdigest()[:24]
