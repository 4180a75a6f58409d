"""Running the toolchain. A missing or failing tool fails the test; it never skips it."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# Debian and Ubuntu give the native compiler this name too, so it serves on AArch64 hosts.
AARCH64_GCC = "aarch64-linux-gnu-gcc"
LANESMITH = Path(sys.executable).with_name("lanesmith")


def run(program, *arguments, status=0, timeout=600, **options):
    """Run a program, expect the exit `status` (None for any), and return the finished process."""
    found = shutil.which(program)
    if found is None:
        pytest.fail(f"{program} is missing; run: make setup", pytrace=False)
    command = [str(found), *map(str, arguments)]
    process = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
        **options,
    )
    if status is not None and process.returncode != status:
        pytest.fail(
            f"{shlex.join(command)}\nexited with {process.returncode}, not {status}\n"
            f"{process.stdout}{process.stderr}",
            pytrace=False,
        )
    return process
