"""What to time on this machine, by which core file to judge it, and the table of the results."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from lanesmith.bench.x86_64 import machine
from lanesmith.cores import Core, built_in_cores, load_core
from lanesmith.errors import LanesmithError
from tools.estimates import kernels, probes
from tools.estimates.timing import Case, measure
from tools.paths import KERNELS
from tools.tables.markdown import table

TOLERANCE = 0.1

# Sapphire Rapids, Emerald Rapids and Granite Rapids, which have no built-in core.
_GOLDEN_COVE_MODELS = (0x8F, 0xCF, 0xAD)


def host_core(name: str | None) -> Core:
    processor = machine.this_processor()
    if not machine.is_host() or "avx2" not in processor.flags:
        raise LanesmithError("the kernels can be timed only on x86-64 Linux with AVX2")
    if processor.vendor == "GenuineIntel" and processor.model in _GOLDEN_COVE_MODELS:
        name = name or str(Path(__file__).with_name("golden-cove.toml"))
    if (name := name or processor.core) is None:
        raise LanesmithError(f"no core file describes {processor.name}; give one with --core")
    if (core := load_core(name)).target != machine.TARGET:
        raise LanesmithError(f"{core.origin} is not an x86-64 core")
    return core


def compared(files: Sequence[Path], core: Core, *, of_probes: bool) -> str:
    """For `files`, or else for every committed kernel of x86-64 that this machine can run."""
    with TemporaryDirectory(prefix="lanesmith-") as folder:
        libraries = (Path(folder, f"{number}.so") for number in count())
        if not (cases := list(_cases(files, core, libraries, of_probes=of_probes))):
            raise LanesmithError("this machine can run none of that code")
        measured = measure(cases)
    rows, errors = [], []
    for case, cycles in zip(cases, measured, strict=True):
        error = case.estimate / cycles - 1
        figures = (f"{n:,.0f}" if n >= 20 else f"{n:.2f}" for n in (cycles, case.estimate))
        rows.append([f"`{case.name}`", case.unit, *figures, f"{error:+.1%}"])
        errors.append(abs(error))
    return (
        f"{table(['Code', 'Cycles of', 'Measured', 'Estimate', 'Error'], rows, labels=2)}\n\n"
        f"Measured on {machine.this_processor().name}, and modelled for `{core.name}`.\n"
        f"{sum(each <= TOLERANCE for each in errors)} of the {len(errors)} estimates are within "
        f"{TOLERANCE:.0%}. The mean error is {sum(errors) / len(errors):.1%}, and the largest is "
        f"{max(errors):.1%}."
    )


def _cases(
    files: Sequence[Path], core: Core, libraries: Iterator[Path], *, of_probes: bool
) -> Iterator[Case]:
    has = machine.this_processor().extension_names
    if of_probes:
        yield from probes.cases(core, has, libraries)
        return
    folders = [KERNELS / name for name in built_in_cores(machine.TARGET)]
    for file in files or [each for folder in folders for each in sorted(folder.glob("*.S"))]:
        yield from kernels.cases(file, core, has, next(libraries))
