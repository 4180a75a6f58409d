"""Finding an llvm-mca, and which scheduling model it uses for a core."""

import os
import re
import shutil
from pathlib import Path

from lanesmith.analysis.mca.runner import Line, Mca, input_rows, run, summary_figure
from lanesmith.errors import LanesmithError
from lanesmith.isa.decoder import McaTarget
from lanesmith.toolchain import limits

OLDEST_VERSION = 14

_PROBE_LATENCY = 50
_INSTALL = "install it with: sudo apt-get install llvm (on macOS: brew install llvm)"


def find_mca(
    target: McaTarget, cpu: str, program: str | None = None, extensions: tuple[str, ...] = ()
) -> Mca:
    """The named llvm-mca, or else the newest on PATH, with the model that it uses for `cpu`."""
    path, version = _named(program) if program is not None else _newest()
    if version[0] < OLDEST_VERSION:
        raise LanesmithError(
            f"{path} is LLVM {version[0]}, and {OLDEST_VERSION} or later is needed; {_INSTALL}"
        )
    probe = list(input_rows([Line(target.probe, _PROBE_LATENCY)], overrides_latency=True))
    outcome = run(path, target, cpu, probe, 1, "-resource-pressure")
    if "not a recognized processor" in outcome.errors:
        raise LanesmithError(
            f"{path} does not know the processor {cpu!r}; "
            "correct llvm.cpu in the core file, or use a newer llvm-mca"
        )
    overrides_latency = summary_figure(path, outcome, "Total Cycles") >= _PROBE_LATENCY
    return Mca(
        path,
        ".".join(map(str, version)),
        target,
        cpu,
        _model(outcome.output),
        overrides_latency,
        extensions,
    )


def _named(program: str) -> tuple[str, tuple[int, ...]]:
    path = shutil.which(program)
    if path is None:
        raise LanesmithError(f"cannot find the program {program!r}; {_INSTALL}")
    version = _version(path)
    if not version:
        raise LanesmithError(f"{path} is not llvm-mca: its --version gives no LLVM version")
    return path, version


def installed() -> list[tuple[tuple[int, ...], str]]:
    """The version and path of each llvm-mca on PATH, oldest first."""
    names = ["llvm-mca"]
    for folder in os.get_exec_path():
        try:
            names += (path.name for path in Path(folder).glob("llvm-mca-[0-9]*"))
        except OSError:
            continue
    paths = {os.path.realpath(path): path for path in map(shutil.which, sorted(names)) if path}
    return sorted((version, path) for path in paths.values() if (version := _version(path)))


def _newest() -> tuple[str, tuple[int, ...]]:
    if not (working := installed()):
        raise LanesmithError(f"llvm-mca was not found; {_INSTALL}")
    version, path = working[-1]
    return path, version


def _version(path: str) -> tuple[int, ...]:
    found = re.search(r"LLVM version (\d+(?:\.\d+)*)", limits.run([path, "--version"]).output)
    return tuple(map(int, found[1].split("."))) if found else ()


def _model(report: str) -> str:
    """llvm-mca never names its model, but the model's resources carry the name."""
    resource = re.search(r"^\[[\d.]+\]\s+- (\w+?)(?:Unit\w*)?$", report, re.MULTILINE)
    prefix = resource[1] if resource else ""
    if found := re.fullmatch(r"(?:Cortex)?(A\d+)", prefix):
        return f"Cortex-{found[1]}"
    if found := re.match(r"Zn(\d)|SKX", prefix):
        return f"Zen {found[1]}" if found[1] else "Skylake server"
    if prefix == "Cy":
        return "Cyclone"
    return f"Neoverse {prefix}" if re.fullmatch(r"[NV]\d\w*", prefix) else prefix or "unnamed"
