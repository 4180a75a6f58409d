"""What to time on this machine, by which core file to judge it, and the table of the results."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lanesmith.bench.x86_64 import machine
from lanesmith.cores import Core, built_in_cores, load_core
from lanesmith.errors import LanesmithError
from tools.estimates import kernels, probes
from tools.estimates.kernels import Row
from tools.paths import KERNELS
from tools.tables.markdown import table_lines

TOLERANCE = 0.1

_FLAGS = {"avx512": "avx512f", "sha2": "sha_ni"}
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


def rows(files: Sequence[Path], core: Core, *, of_probes: bool) -> Iterator[Row]:
    """Of `files`, or else of every committed kernel for x86-64."""
    flags = machine.this_processor().flags
    has = frozenset(name for name, flag in _FLAGS.items() if flag in flags)
    if of_probes:
        yield from probes.rows(core, has)
        return
    folders = [KERNELS / name for name in built_in_cores(machine.TARGET)]
    for file in files or [each for folder in folders for each in sorted(folder.glob("*.S"))]:
        yield from kernels.rows_of(file, f"{file.parent.name}/{file.stem}", core, has)


def lines(found: Iterator[Row], core: Core) -> Iterator[str]:
    """Each as soon as it is known."""
    errors = []

    def cells() -> Iterator[list[str]]:
        for row in found:
            errors.append(abs(row.error))
            figures = (f"{n:,.0f}" if n >= 20 else f"{n:.2f}" for n in (row.measured, row.estimate))
            yield [f"`{row.name}`", row.unit, *figures, f"{row.error:+.1%}"]

    yield from table_lines(["Code", "Cycles of", "Measured", "Estimate", "Error"], cells(), 2)
    if not errors:
        raise LanesmithError("this machine can run none of that code")
    yield ""
    yield f"Measured on {machine.this_processor().name}, and modelled for `{core.name}`."
    yield (
        f"{sum(each <= TOLERANCE for each in errors)} of the {len(errors)} estimates are within "
        f"{TOLERANCE:.0%}. The mean error is {sum(errors) / len(errors):.1%}, and the largest is "
        f"{max(errors):.1%}."
    )
