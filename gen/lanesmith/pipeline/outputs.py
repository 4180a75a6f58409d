"""Writes one generated file, and beside a user's kernel its C header."""

from collections.abc import Mapping
from pathlib import Path

from lanesmith.algorithms.sources import source_file
from lanesmith.errors import LanesmithError
from lanesmith.files import check_destination, is_stream, write_texts
from lanesmith.passes.context import Progress
from lanesmith.pipeline.emit import emit_header
from lanesmith.pipeline.generate import Job, prepare, run_job
from lanesmith.pipeline.manifest import is_generated
from lanesmith.pipeline.recipe import Recipe


def generate_file(recipe: Recipe, output: str, progress: Progress | None = None) -> None:
    """All that can refuse comes before the search, which may be long."""
    path, source = Path(output), source_file(recipe.kernel)
    check_destination(output, sources=[Path(recipe.core), *filter(None, [source])])
    header = path.with_suffix(".h") if source and not is_stream(path) else None
    if header:
        if path.suffix.lower() in (".h", ".py"):
            raise LanesmithError(f"the output is assembly, so name it {path.with_suffix('.S')}")
        if header.exists() and not is_generated(header):
            raise LanesmithError(
                f"{header} is not a generated file; move it, or name another output"
            )
    job = prepare(recipe)
    texts = {header: _header_text(job)} if header else {}
    write_texts({**texts, path: run_job(job, progress)})


def headers_of(recipes: Mapping[Path, Recipe]) -> dict[Path, str]:
    """Beside each output that is a user's kernel."""
    users = {path: recipe for path, recipe in recipes.items() if source_file(recipe.kernel)}
    return {path.with_suffix(".h"): _header_text(prepare(recipe)) for path, recipe in users.items()}


def _header_text(job: Job) -> str:
    recipe, kernel, settings = job
    return emit_header(
        {recipe.symbol or f"lanesmith_{kernel.name}": kernel}, settings.target, recipe
    )
