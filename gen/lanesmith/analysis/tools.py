"""Running the assembler and llvm-mca within limits of time and space."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from lanesmith.errors import LanesmithError

TIME_LIMIT_SECONDS = 60
MEMORY_LIMIT_GIB = 2
FILE_LIMIT_MIB = 64

_MAX_OUTPUT_BYTES = 4 << 20
# A short `.rept` can ask for any amount of either. macOS refuses the memory limit.
_WITH_LIMITS = (
    f"ulimit -v {MEMORY_LIMIT_GIB << 20} 2>/dev/null; "
    f'ulimit -f {FILE_LIMIT_MIB << 11} 2>/dev/null; exec "$@"'
)


class Outcome(NamedTuple):
    succeeded: bool
    output: str
    errors: str


def run(command: Sequence[str], text: str = "", directory: Path | None = None) -> Outcome:
    """Run `command` with `text` as its standard input."""
    with TemporaryFile() as output, TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                ["/bin/sh", "-c", _WITH_LIMITS, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
                cwd=directory,
                env={**os.environ, "LC_ALL": "C"},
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
        return Outcome(process.returncode == 0, _contents(output), _contents(errors))


def _contents(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MAX_OUTPUT_BYTES).decode(errors="replace")
