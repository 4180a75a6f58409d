"""Measures the command's peak memory on a sparse file."""

import sys
from pathlib import Path

from signing.command import PROGRAM
from support import tools

LIMIT = 100_000_000

# A child starts with its parent's peak, so a small process has to be the parent.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else peak * 1024)
"""


def peaks(size):
    """Bytes, for signing and then verifying. The current folder is the `folder` fixture."""
    with Path("large").open("wb") as file:
        file.truncate(size)
    commands = (["sign", "--key", "key.pem"], ["verify", "--key", "key.pub.pem"])
    return [
        int(tools.run(sys.executable, "-c", _MEASURE, PROGRAM, *words, "large").stdout)
        for words in commands
    ]
