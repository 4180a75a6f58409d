"""From a recipe to the text of an assembly file."""

import logging
from dataclasses import replace

from lanesmith.algorithms.catalogue import EXTENSIONS
from lanesmith.cores import load_core
from lanesmith.errors import LanesmithError, lookup
from lanesmith.ir.graph import Kernel
from lanesmith.ir.lanes import RegClass
from lanesmith.passes.context import Context, Progress
from lanesmith.passes.isel.select import cheapest_rotate
from lanesmith.passes.regalloc.spill import OutOfRegistersError
from lanesmith.pipeline.emit import emit
from lanesmith.pipeline.lowering import passes
from lanesmith.pipeline.recipe import Recipe, blaming
from lanesmith.pipeline.registry import EVERY_SCHEDULE, target_of
from lanesmith.pipeline.selection import SELECTIONS, fastest
from lanesmith.pipeline.selfcheck import require_same


def lower(kernel: Kernel, schedule: str, context: Context) -> Kernel:
    """Run every pass, and then the interpreter on each result, so that no refusal waits for it."""
    description, chosen, results = kernel, EVERY_SCHEDULE[schedule], {}
    try:
        for name, run in passes(chosen.run, start=chosen.start, solves=chosen.solves).items():
            earlier, kernel = kernel, run(kernel, context)
            if kernel is not earlier:
                results[name] = kernel
    except OutOfRegistersError as error:
        way_out = "" if schedule in ("list", "search", "exact") else " or use --schedule list"
        raise LanesmithError(f'schedule "{schedule}" {error}; allow spills{way_out}') from None
    except (LookupError, ValueError, StopIteration):  # Perhaps an earlier pass is at fault.
        require_same(description, results)
        raise
    require_same(description, results)
    return kernel


def prepare(recipe: Recipe) -> tuple[Recipe, Kernel, Context]:
    """Check a recipe, spell it as the file's header will, and load what it names."""
    recipe = recipe.checked()
    with blaming("core"):
        core = load_core(recipe.core, recipe.folder)
        target = target_of(core)
    split = recipe.split or next(iter(recipe.splits(only_usual=True)), "")
    describe = recipe.splits().get(split) or recipe.describer()
    if recipe.extension:
        target = target.extensions[recipe.extension](target)
        describe = EXTENSIONS[recipe.extension][recipe.kernel] or describe
    with blaming("kernel"):
        description = describe(target.vector_bits)
    if target.scalar and all(
        node.shape.reg_class is RegClass.GENERAL for node in description.nodes()
    ):
        target = target.scalar
    with blaming("rotate"):
        rotate = cheapest_rotate(target, core) if recipe.rotate is None else recipe.rotate
        lookup("rotate form", rotate, target.rotate_forms)
    context = Context(
        target,
        core,
        rotate,
        spills=recipe.spills,
        distance=recipe.distance or 0,
        seed=recipe.seed or 0,
        steps=recipe.steps or 0,
    )
    return replace(recipe, core=core.origin), description, context


def prepare_fastest(recipe: Recipe) -> tuple[Recipe, Kernel, Context]:
    """Like `prepare`, and where the recipe leaves the split open, the core's model settles it."""
    checked, description, context = prepare(recipe)
    if checked.split is not None or not checked.splits():
        return checked, description, context
    prepared = {s: prepare(replace(recipe, split=s)) for s in checked.splits(only_usual=True)}
    descriptions = {split: each[1] for split, each in prepared.items()}
    return prepared[fastest(descriptions, next(iter(prepared.values()))[2])]


def generate(recipe: Recipe, progress: Progress | None = None) -> str:
    recipe, description, context = prepare_fastest(recipe)
    trades = SELECTIONS[recipe.select or "direct"](description, context)
    context = replace(context, trades=trades, progress=progress, pipeline=recipe.pipeline)
    kernel = lower(description, recipe.schedule, context)
    for note in kernel.notes:
        logging.getLogger(__name__).info("%s", note)
    return emit(kernel, recipe, context)
