"""The pipelining pass: times the plans for each loop, and keeps one only if it gains."""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Block, Kernel, Loop, Node
from lanesmith.ir.lanes import RegClass
from lanesmith.passes.context import BlockPass, Context, Pass
from lanesmith.passes.order import renews_in_place
from lanesmith.passes.regalloc.recolor import leaving_room
from lanesmith.passes.sched import critical_path
from lanesmith.passes.sched.iterations import Time, assumed_count, body_time, loop_time
from lanesmith.passes.sched.software_pipeline.plans import plans
from lanesmith.passes.sched.software_pipeline.stages import Stages

MAX_INSTRUCTIONS = 600
_FINALISTS = 3


def overlapping(finish: Sequence[Pass]) -> Pass:
    """`finish` is the passes that follow, so that what is timed is what will be written."""

    def run(kernel: Kernel, context: Context) -> Kernel:
        if not context.pipeline:
            return kernel
        trial = replace(context, spills=True, progress=None)
        made = [_Choice(kernel, loop, trial, finish).make() for loop in kernel.loops]
        notes = [f"Loop {number} {note}." for number, (_, note) in enumerate(made, 1)]
        notes = notes or ["There is no loop to pipeline."]
        chosen = (loop for loop, _ in made)
        return replace(kernel.with_loops(lambda _: next(chosen)), notes=(*kernel.notes, *notes))

    return run


def unless_slower(schedule: BlockPass) -> BlockPass:
    """A scheduler sees one iteration alone, so a pipelined body keeps its order if that wins."""

    def run(nodes: Sequence[Node], context: Context) -> Sequence[Node]:
        if not ((loop := context.loop) and renews_in_place(nodes)):
            return schedule(nodes, context)
        order = schedule(nodes, replace(context, spills=True))
        if set(order) != set(nodes):  # It spills.
            return nodes
        return min(order, nodes, key=lambda each: body_time(each, loop, context))

    return run


class _Choice:
    def __init__(
        self, kernel: Kernel, loop: Loop, context: Context, finish: Sequence[Pass]
    ) -> None:
        self.kernel, self.loop = kernel, loop
        self.context, self.finish = context, finish

    def make(self) -> tuple[Loop, str]:
        if obstacle := self._obstacle():
            return self.loop, f"is not pipelined: {obstacle}"
        found = list(plans(self.loop.body.nodes, self.loop, self.context))
        plain = best = self._final_time(self.loop)
        chosen = None
        for plan, loop in self._finalists(found):
            time = self._final_time(loop)
            if not (time and best and plain and time < best):
                continue
            # Holding values only removes instructions, but overlap must gain in the simulator.
            if not plan.ahead or time.simulated < min(best.simulated, plain.simulated):
                chosen, best = (plan, loop), time

        if any(plan.ahead for plan in found):
            reason = "the simulator shows no gain"
        else:
            reason = "its count, its registers or its order of loads and stores allow no overlap"
        if not (chosen and plain and best):
            return self.loop, f"is not pipelined: {reason}"
        plan, loop = chosen
        held = f"Unchanging vectors held in registers: {len(plan.held)}"
        if not plan.ahead:
            return loop, f"is not pipelined: {reason}. {held}"
        return loop, (
            f"is pipelined in {plan.ahead + 1} stages. {held}. "
            f"Simulated cycles for {assumed_count(self.loop):,} iterations: "
            f"{round(plain.simulated):,} before, {round(best.simulated):,} after"
        )

    def _obstacle(self) -> str | None:
        nodes = self.loop.body.nodes
        if self.loop.body.carries:
            return "it already carries values in registers"
        if any(node.shape.reg_class is RegClass.GENERAL for node in self.kernel.nodes()):
            return "the kernel computes in general registers"
        if len(nodes) > MAX_INSTRUCTIONS:
            return f"it has {len(nodes):,} instructions, and the limit is {MAX_INSTRUCTIONS}"
        return None

    def _finalists(self, found: Sequence[Stages]) -> list[tuple[Stages, Loop]]:
        """The best plan without overlap, and then the best few with it, by a quick schedule."""
        timed = []
        for plan in found:
            loop = plan.pipelined()
            inside = replace(self.context, loop=loop)
            order = unless_slower(leaving_room(critical_path.quick))(loop.body.nodes, inside)
            loop = replace(loop, body=Block(order))
            timed.append((loop_time([loop], self.context), plan, loop))
        ranked = [(plan, loop) for _, plan, loop in sorted(timed, key=lambda each: each[0])]
        holding = [each for each in ranked if not each[0].ahead]
        return [*holding[:1], *[each for each in ranked if each[0].ahead][:_FINALISTS]]

    def _final_time(self, loop: Loop) -> Time | None:
        """None if the target cannot write it, as when an offset is out of its range."""
        kernel = replace(self.kernel, regions=(loop,))
        try:
            for run in self.finish:
                kernel = run(kernel, self.context)
            self.context.target.frame(kernel)
        except LanesmithError:
            return None
        return loop_time(kernel.regions, self.context)
