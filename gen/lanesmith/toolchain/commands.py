"""Running compilers, package clients and emulators, which may take as long as they need."""

import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from lanesmith.errors import LanesmithError
from lanesmith.toolchain import limits

_LINES_SHOWN = 4


def find(program: str, install: str) -> str:
    if found := shutil.which(program):
        return found
    raise LanesmithError(f"{program} was not found; install it with: {install}")


def output_of(
    purpose: str,
    command: Sequence[str | Path],
    *,
    directory: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> str:
    """What `command` prints. If it fails, the error reads "cannot `purpose`" and says why."""
    try:
        process = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            cwd=directory,
            env={**limits.environment(), **(environment or {})},
            check=False,
        )
    except OSError as error:
        raise LanesmithError(f"cannot {purpose}: {command[0]}: {error.strerror}") from None
    if process.returncode != 0:
        words = last_words(process.stderr or process.stdout, process.returncode)
        if "No space left on device" in words:
            words += f"; temporary files go to {limits.temporary_folder()}, which TMPDIR can change"
        raise LanesmithError(f"cannot {purpose}: {words}")
    return process.stdout


def last_words(messages: str, status: int) -> str:
    lines = [line.strip()[:300] for line in messages.splitlines() if line.strip()]
    ending = f"exit status {status}" if status >= 0 else f"killed by signal {-status}"
    return "; ".join([*lines[-_LINES_SHOWN:], ending])
