"""The pipelining pass: times the plans for each loop, and keeps one only if it gains."""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Block, Kernel, Loop, Node, classes_of
from lanesmith.ir.lanes import RegClass
from lanesmith.passes.context import Context, Machine, PartitionPass, Pass, partitions_with_context
from lanesmith.passes.order import renews_in_place
from lanesmith.passes.regalloc.recolor import reserving_scratch
from lanesmith.passes.sched import critical_path
from lanesmith.passes.sched.iterations import Time, assumed_count, body_time, loop_time
from lanesmith.passes.sched.software_pipeline.plans import plans
from lanesmith.passes.sched.software_pipeline.stages import Stages

MAX_INSTRUCTIONS = 600
_FINALISTS = 3


def software_pipeline(kernel: Kernel, machine: Machine, finish: Sequence[Pass]) -> Kernel:
    """`finish` is the passes that follow, so that what is timed is what will be written."""
    made = [_Choice(kernel, loop, machine, finish).make() for loop in kernel.loops]
    notes = [f"Loop {number} {note}." for number, (_, note) in enumerate(made, 1)]
    notes = notes or ["There is no loop to pipeline."]
    chosen = (loop for loop, _ in made)
    return replace(kernel.with_loops(lambda _: next(chosen)), notes=(*kernel.notes, *notes))


def unless_slower(schedule: PartitionPass, machine: Machine) -> PartitionPass:
    """A scheduler sees one iteration alone, so a pipelined body keeps its order if that wins."""

    def run(nodes: Sequence[Node], context: Context) -> Sequence[Node]:
        if not ((loop := context.loop) and renews_in_place(nodes)):
            return schedule(nodes, context)
        order = schedule(nodes, replace(context, may_spill=True))
        if set(order) != set(nodes):  # It spills.
            return nodes
        return min(order, nodes, key=lambda each: body_time(each, loop, machine))

    return run


class _Choice:
    def __init__(
        self, kernel: Kernel, loop: Loop, machine: Machine, finish: Sequence[Pass]
    ) -> None:
        self.kernel, self.loop = kernel, loop
        self.machine, self.finish = machine, finish

    def make(self) -> tuple[Loop, str]:
        if obstacle := self._obstacle():
            return self.loop, f"is not pipelined: {obstacle}"
        body = partitions_with_context(self.loop.body, self.loop, self.machine)
        found = [plan for nodes, context in body for plan in plans(nodes, self.loop, context)]
        plain = best = self._final_time(self.loop)
        chosen = None
        for plan, loop in self._finalists(found):
            time = self._final_time(loop)
            if not (time and best and plain and time < best):
                continue
            # Invariants in registers only remove instructions; overlap must gain in simulation.
            if not plan.ahead or time.simulated < min(best.simulated, plain.simulated):
                chosen, best = (plan, loop), time

        if any(plan.ahead for plan in found):
            reason = "the simulator shows no gain"
        else:
            reason = "its count, its registers or its order of loads and stores allow no overlap"
        if not (chosen and plain and best):
            return self.loop, f"is not pipelined: {reason}"
        plan, loop = chosen
        kept = f"Unchanging vectors held in registers: {len(plan.invariants)}"
        if not plan.ahead:
            return loop, f"is not pipelined: {reason}. {kept}"
        return loop, (
            f"is pipelined in {plan.ahead + 1} stages. {kept}. "
            f"Simulated cycles for {assumed_count(self.loop):,} iterations: "
            f"{round(plain.simulated):,} before, {round(best.simulated):,} after"
        )

    def _obstacle(self) -> str | None:
        nodes = self.loop.body.nodes
        if self.loop.body.carries:
            return "it already carries values in registers"
        if RegClass.GENERAL in classes_of(self.kernel.nodes()):
            return "the kernel computes in general registers"
        if len(nodes) > MAX_INSTRUCTIONS:
            return f"it has {len(nodes):,} instructions, and the limit is {MAX_INSTRUCTIONS}"
        return None

    def _finalists(self, found: Sequence[Stages]) -> list[tuple[Stages, Loop]]:
        """The best plan without overlap, and then the best few with it, by a quick schedule."""
        timed = []
        for plan in found:
            loop = plan.pipelined()
            ((nodes, context),) = partitions_with_context(loop.body, loop, self.machine)
            order = unless_slower(reserving_scratch(critical_path.quick), self.machine)(
                nodes, context
            )
            loop = replace(loop, body=Block(order))
            timed.append((loop_time([loop], self.machine), plan, loop))
        ranked = [(plan, loop) for _, plan, loop in sorted(timed, key=lambda each: each[0])]
        unstaged = [each for each in ranked if not each[0].ahead]
        return [*unstaged[:1], *[each for each in ranked if each[0].ahead][:_FINALISTS]]

    def _final_time(self, loop: Loop) -> Time | None:
        """None if the target cannot write it, as when an offset is out of its range."""
        kernel = replace(self.kernel, regions=(loop,))
        try:
            for run in self.finish:
                kernel = run(kernel)
            self.machine.target.frame(kernel)
        except LanesmithError:
            return None
        return loop_time(kernel.regions, self.machine)
