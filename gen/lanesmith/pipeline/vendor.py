"""A folder of kernels that another project can take whole: assembly, a header and the licences."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import distribution
from pathlib import Path

from lanesmith.errors import LanesmithError
from lanesmith.files import write_texts
from lanesmith.ir.graph import Kernel
from lanesmith.passes.context import Progress
from lanesmith.pipeline.emit import emit_header
from lanesmith.pipeline.generate import prepare, run_job
from lanesmith.pipeline.manifest import current_text, is_generated
from lanesmith.pipeline.recipe import Recipe

HEADER = "lanesmith_kernels.h"
_LICENCES = ("LICENSE-MIT", "LICENSE-APACHE")


def vendor(recipes: Sequence[Recipe], folder: Path, progress: Progress | None = None) -> None:
    jobs = {job.recipe.kernel: job for job in map(prepare, recipes)}.values()
    kernels = {r.symbol or f"lanesmith_{k.name}": _declared(r, k) for r, k, _ in jobs}
    if len(kernels) < len(jobs):
        if recipes[0].symbol:
            raise LanesmithError("--symbol can name only one kernel")
        raise LanesmithError("two of these kernels have one name")
    sources = {folder / f"{job.description.name}.S": job for job in jobs}
    texts = {folder / name: _licence(name) for name in _LICENCES}
    texts[folder / HEADER] = emit_header(kernels, next(iter(jobs)).settings.target)
    _require_room(folder, list(sources), texts)  # Not after a long search.
    texts |= {path: run_job(job, progress) for path, job in sources.items()}
    is_new = not folder.exists()
    folder.mkdir(exist_ok=True)
    try:
        write_texts(texts)
    except BaseException:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise


def _declared(recipe: Recipe, kernel: Kernel) -> Kernel:
    """Whoever reads only the header must learn that a call can end in SIGILL."""
    if recipe.extension is None:
        return kernel
    return replace(kernel, summary=f"{kernel.summary} Needs the {recipe.extension} extension.")


def _licence(name: str) -> str:
    if (text := distribution("lanesmith").read_text(f"licenses/{name}")) is None:
        raise LanesmithError(f"this installation of lanesmith lacks {name}; install it again")
    return text


def _require_room(folder: Path, sources: Sequence[Path], texts: Mapping[Path, str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise LanesmithError(f"cannot write into {folder}: it is not a folder")
    if not folder.parent.is_dir():
        raise LanesmithError(f"cannot make {folder}: there is no folder {folder.parent}")
    for path in (*sources, *texts):
        if path.exists() and not is_generated(path) and current_text(path) != texts.get(path):
            raise LanesmithError(f"{path} is not lanesmith's; move it, or choose another folder")
    for path in sorted(folder.glob("*.S")):
        if path not in sources and is_generated(path):
            raise LanesmithError(
                f"{HEADER} would no longer declare {path}; name that kernel too, or remove the file"
            )
