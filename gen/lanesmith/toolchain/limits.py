"""Running the assembler and llvm-mca within limits of time and space."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import IO, NamedTuple

from lanesmith.errors import LanesmithError

TIME_LIMIT_SECONDS = 60
MEMORY_LIMIT_GIB = 2
FILE_LIMIT_MIB = 64

_MAX_OUTPUT_BYTES = 4 << 20
_LEAST_ROOM_BYTES = 1 << 20
# A short `.rept` can ask for any amount of either. macOS refuses the memory limit.
_WITH_LIMITS = (
    f"ulimit -v {MEMORY_LIMIT_GIB << 20} 2>/dev/null; "
    f'ulimit -f {FILE_LIMIT_MIB << 11} 2>/dev/null; exec "$@"'
)


class Outcome(NamedTuple):
    succeeded: bool
    output: str
    errors: str


def temporary_folder() -> str:
    """Python passes over a TMPDIR that it cannot write in. Compilers do not, so they get this."""
    try:
        return gettempdir()
    except OSError:
        raise LanesmithError("no temporary folder can be written in; set TMPDIR to one") from None


def environment() -> dict[str, str]:
    return {**os.environ, "TMPDIR": temporary_folder()}


def _require_room(errors: str) -> None:
    """After a tool has failed, so that its input is not blamed for a full disk."""
    folder = temporary_folder()
    is_full = re.search(r"No space left on device|Disk quota exceeded", errors)
    if is_full or (not errors and shutil.disk_usage(folder).free < _LEAST_ROOM_BYTES):
        raise LanesmithError(f"no room is left in {folder}; free some, or set TMPDIR to another")


def run(command: Sequence[str], text: str = "", directory: Path | None = None) -> Outcome:
    """Run `command` with `text` as its standard input."""
    variables = {**environment(), "LC_ALL": "C"}
    with TemporaryFile() as output, TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                ["/bin/sh", "-c", _WITH_LIMITS, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
                cwd=directory,
                env=variables,
                start_new_session=True,
            )
        except OSError as error:
            raise LanesmithError(f"cannot run {command[0]}: {error.strerror}") from None
        with process:
            try:
                process.communicate(text.encode(), TIME_LIMIT_SECONDS)
            except subprocess.TimeoutExpired:
                raise LanesmithError(
                    f"{command[0]} did not finish within the limit of {TIME_LIMIT_SECONDS} seconds"
                ) from None
            finally:
                if process.returncode is None:
                    # The whole group, because a compiler driver leaves its children running.
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
        outcome = Outcome(process.returncode == 0, _contents(output), _contents(errors))
    if not outcome.succeeded:
        _require_room(outcome.errors)
    return outcome


def _contents(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MAX_OUTPUT_BYTES).decode(errors="replace")
