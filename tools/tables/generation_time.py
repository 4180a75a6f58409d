"""How the time of `lanesmith generate` grows with the kernel."""

import os
import re
import resource
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from lanesmith.api import KernelDefinition
from tools.tables import sized_kernels
from tools.tables.markdown import table_lines

SIZES = (1_000, 5_000, 10_000, 50_000)
TENFOLD = ((1_000, 10_000), (5_000, 50_000))
SHAPES = [name for name, each in vars(sized_kernels).items() if isinstance(each, KernelDefinition)]

_LANESMITH = str(Path(sys.executable).with_name("lanesmith"))


def measure(shape: str, size: int) -> tuple[int, float]:
    """The instructions written, and the CPU seconds of the whole command."""
    command = [_LANESMITH, "generate", f"{sized_kernels.__file__}:{shape}"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    text = subprocess.check_output(command, env={**os.environ, "SIZE": str(size)}, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return len(re.findall(r"^    [a-z]", text, re.MULTILINE)), seconds


def _row(shape: str) -> list[str]:
    found = {size: measure(shape, size) for size in SIZES}
    times = (f"{seconds:.1f} s ({count:,})" for count, seconds in found.values())
    ratios = (f"{found[large][1] / found[small][1]:.1f}" for small, large in TENFOLD)
    return [f"`{shape}`", *times, *ratios]


def lines(shapes: Sequence[str]) -> Iterator[str]:
    """One at a time, since a row can take minutes."""
    titles = [f"About {size:,}" for size in SIZES] + [f"{b:,} ÷ {a:,}" for a, b in TENFOLD]
    return table_lines(["Kernel", *titles], map(_row, shapes))
