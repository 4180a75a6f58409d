"""One kernel in every schedule and rotate form, analysed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lanesmith.analysis.analyze import FunctionReport, analyze
from lanesmith.analysis.figures import Figures
from lanesmith.analysis.mca.runner import Mca
from lanesmith.analysis.records import Record, function_record, models_record
from lanesmith.cores import Core
from lanesmith.pipeline.generate import generate, prepare, with_fastest_split
from lanesmith.pipeline.recipe import Recipe
from lanesmith.pipeline.registry import EVERY_SCHEDULE, SCHEDULES, rotate_forms
from lanesmith.pipeline.settings import main_rules
from lanesmith.toolchain.assembler import Source


@dataclass(frozen=True)
class Variant:
    schedule: str
    rotate: str
    function: FunctionReport

    @property
    def figures(self) -> Figures:
        """Those of a call; or, if its loops' counts are unknown, of the largest one's iteration."""
        if self.function.whole_call:
            return self.function.whole_call
        iterations = (loop.iteration for loop in self.function.loops)
        return max(iterations, key=lambda each: each.instructions, default=self.function.call)


@dataclass(frozen=True)
class Comparison:
    kernel: str
    variants: Sequence[Variant]
    split: str | None  # Of a Keccak kernel: the fastest on the core.

    @property
    def per_iteration(self) -> bool:
        return any(each.function.loops and not each.function.whole_call for each in self.variants)

    @property
    def best(self) -> Variant:
        return min(self.variants, key=lambda v: (v.figures.board_estimate, v.figures.pinned or 0))


def compare(
    kernel: str,
    core: Core,
    mca: Mca | None,
    seed: int | None,
    steps: int | None,
    progress: Callable[[float, float], None],
    *,
    exact: bool = False,
) -> Comparison:
    # All are checked first, so that a wrong option does not wait for its turn to be refused.
    schedules = EVERY_SCHEDULE if exact else SCHEDULES
    scheduled = [_recipe(kernel, core, schedule, seed, steps) for schedule in schedules]
    fastest, description, settings = with_fastest_split(prepare(scheduled[0]))
    forms = [
        form
        for form in rotate_forms(core)
        if form in main_rules(description, settings.target).rotate_forms
    ]
    recipes = [
        (rotate, replace(recipe, rotate=rotate, split=fastest.split))
        for rotate in forms or [settings.rotate]  # Scalar code has a form of its own.
        for recipe in scheduled
    ]

    def advance(finished: int, done: int, total: int) -> None:
        progress(finished + done / max(total, 1), len(recipes))

    variants = []
    for index, (rotate, recipe) in enumerate(recipes):
        progress(index, len(recipes))
        source = Source(
            generate(recipe, partial(advance, index)),
            Path(f"{recipe.kernel}.S"),
            target=core.target,
        )
        (function,) = analyze(source, core, mca)
        variants.append(Variant(recipe.schedule, rotate, function))
    return Comparison(fastest.kernel, variants, fastest.split)


def _recipe(kernel: str, core: Core, schedule: str, seed: int | None, steps: int | None) -> Recipe:
    options = EVERY_SCHEDULE[schedule].options
    return Recipe(
        kernel,
        core=core.origin,
        schedule=schedule,
        seed=seed if "seed" in options else None,
        steps=steps if "steps" in options else None,
    ).checked()


def comparison_record(comparison: Comparison, core: Core, mca: Mca | None) -> Record:
    """Programs read these keys: add, never rename."""
    return {
        **models_record(core, mca),
        "kernel": comparison.kernel,
        "split": comparison.split,
        "best": {"schedule": comparison.best.schedule, "rotate": comparison.best.rotate},
        "variants": [
            {"schedule": each.schedule, "rotate": each.rotate, **function_record(each.function)}
            for each in comparison.variants
        ],
    }
