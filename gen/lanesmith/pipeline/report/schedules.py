"""What a report shows when it is given no file: one kernel in each schedule and rotate form."""

import re
from pathlib import Path

from lanesmith.analysis.analyze import Progress
from lanesmith.analysis.assembler import Source, read_source
from lanesmith.cores import Core
from lanesmith.pipeline.generate import generate
from lanesmith.pipeline.recipe import Recipe
from lanesmith.pipeline.registry import SCHEDULES, rotate_forms
from lanesmith.pipeline.report.tracks import Subject

KERNEL = "sha256x4_words"

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the kernels inside the package; a checkout has them at its top.
_KERNELS = (_PACKAGE / "kernels", _PACKAGE.parents[1] / "kernels")


def schedules(core: Core, progress: Progress) -> list[Subject]:
    """A search is too slow to wait for, so the committed kernel stands for that schedule."""
    quick = [name for name, schedule in SCHEDULES.items() if "steps" not in schedule.options]
    recipes = [
        Recipe(KERNEL, core=core.origin, schedule=schedule, rotate=rotate)
        for rotate in rotate_forms(core)
        for schedule in quick
    ]
    subjects = []
    for done, recipe in enumerate(recipes):
        progress(done, len(recipes))
        source = Source(generate(recipe), Path(f"{KERNEL}.S"))
        subjects.append(Subject(source, f"{recipe.schedule} schedule, {recipe.rotate} rotates"))
    return subjects + _committed(core)


def _committed(core: Core) -> list[Subject]:
    """Nothing for a core of the user's own."""
    name = Path(f"{KERNEL}.S")
    paths = (folder / core.name / name for folder in _KERNELS if core.origin == core.name)
    found = next((path for path in paths if path.is_file()), None)
    if found is None:
        return []
    text = read_source(found).text
    schedule = re.search(r"--schedule (\w+)", text)
    title = f"{schedule[1]} schedule, as committed" if schedule else "as committed"
    return [Subject(Source(text, name), title)]
