"""The list of passes, from a recipe to the text of an assembly file."""

from dataclasses import replace

from lanesmith.cores import load_core
from lanesmith.errors import LanesmithError, lookup
from lanesmith.ir.graph import Kernel
from lanesmith.passes.allocate import allocate
from lanesmith.passes.context import Context, Progress
from lanesmith.passes.fold import fold
from lanesmith.passes.overwrite import choose_overwritten
from lanesmith.passes.reassociate import reassociate
from lanesmith.passes.refetch import refetch
from lanesmith.passes.select import cheapest_rotate, select
from lanesmith.passes.spill import OutOfRegistersError, spill
from lanesmith.pipeline.emit import emit
from lanesmith.pipeline.recipe import Recipe, blaming
from lanesmith.pipeline.registry import KERNELS, SCHEDULES, Pass, target_of
from lanesmith.pipeline.selfcheck import SelfCheck


def passes(schedule: str) -> dict[str, Pass]:
    return {
        "fold": fold,
        "select": select,
        "reassociate": reassociate,
        "refetch": refetch,
        "overwrite": choose_overwritten,
        "schedule": SCHEDULES[schedule].run,
        "spill": spill,
        "allocate": allocate,
    }


def lower(kernel: Kernel, schedule: str, context: Context) -> Kernel:
    """Run every pass, and the interpreter after each."""
    check = SelfCheck(kernel)
    for name, run in passes(schedule).items():
        try:
            kernel = kernel.map_blocks(run, context)
        except OutOfRegistersError as error:
            way_out = "" if schedule in ("list", "search") else " or use --schedule list"
            raise LanesmithError(f'schedule "{schedule}" {error}; allow spills{way_out}') from None
        check.after(name, kernel)
    return kernel


def prepare(recipe: Recipe) -> tuple[Recipe, Context]:
    """Check a recipe, spell it as the file's header will, and load what it names."""
    recipe = recipe.checked()
    with blaming("core"):
        core = load_core(recipe.core, recipe.folder)
        target = target_of(core)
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
    return replace(recipe, core=core.origin), context


def generate(recipe: Recipe, progress: Progress | None = None) -> str:
    recipe, context = prepare(recipe)
    description = KERNELS[recipe.kernel](context.target.vector_bits)
    kernel = lower(description, recipe.schedule, replace(context, progress=progress))
    return emit(kernel, recipe, context)
