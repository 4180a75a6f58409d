"""The pipelining pass: times the plans for each loop, and keeps one only if it gains."""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Block, Kernel, Loop, Node
from lanesmith.passes.context import BlockPass, Context, Pass
from lanesmith.passes.order import renews_in_place
from lanesmith.passes.regalloc.recolor import leaving_room
from lanesmith.passes.sched import critical_path
from lanesmith.passes.sched.iterations import Time, assumed_count, loop_time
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
        blocks: list[Block] = []
        notes: list[str] = []
        for block in kernel.blocks:
            blocks.append(block)
            if block.loop:
                start = -2 if blocks[1:] and blocks[-2].leads_into_loop else -1
                choice = _Choice(kernel, blocks[start:], block.loop, trial, finish)
                blocks[start:], note = choice.make()
                notes.append(f"Loop {len(notes) + 1} {note}.")
        notes = notes or ["There is no loop to pipeline."]
        return replace(kernel, blocks=tuple(blocks), notes=(*kernel.notes, *notes))

    return run


def unless_slower(schedule: BlockPass) -> BlockPass:
    """A scheduler sees one iteration alone, so a pipelined body keeps its order if that wins."""

    def run(nodes: Sequence[Node], context: Context) -> Sequence[Node]:
        if not renews_in_place(nodes):
            return schedule(nodes, context)
        order = schedule(nodes, replace(context, spills=True))
        if set(order) != set(nodes):  # It spills.
            return nodes
        return min(order, nodes, key=lambda each: loop_time([Block(each, context.loop)], context))

    return run


class _Choice:
    def __init__(
        self,
        kernel: Kernel,
        plain: Sequence[Block],
        loop: Loop,
        context: Context,
        finish: Sequence[Pass],
    ) -> None:
        self.kernel, self.plain, self.loop = kernel, plain, loop
        self.context, self.finish = context, finish

    def make(self) -> tuple[Sequence[Block], str]:
        if obstacle := self._obstacle():
            return self.plain, f"is not pipelined: {obstacle}"
        found = list(plans(self.plain[-1].nodes, self.loop, self.context))
        plain = best = self._final_time(self.plain)
        chosen = None
        for plan, blocks in self._finalists(found):
            time = self._final_time(blocks)
            if not (time and best and plain and time < best):
                continue
            # Holding values only removes instructions, but overlap must gain in the simulator.
            if not plan.ahead or time.simulated < min(best.simulated, plain.simulated):
                chosen, best = (plan, blocks), time

        if any(plan.ahead for plan in found):
            reason = "the simulator shows no gain"
        else:
            reason = "its count, its registers or its order of loads and stores allow no overlap"
        if not (chosen and plain and best):
            return self.plain, f"is not pipelined: {reason}"
        plan, blocks = chosen
        held = f"Unchanging vectors held in registers: {len(plan.held)}"
        if not plan.ahead:
            return blocks, f"is not pipelined: {reason}. {held}"
        return blocks, (
            f"is pipelined in {plan.ahead + 1} stages. {held}. "
            f"Simulated cycles for {assumed_count(self.loop):,} iterations: "
            f"{round(plain.simulated):,} before, {round(best.simulated):,} after"
        )

    def _obstacle(self) -> str | None:
        nodes = self.plain[-1].nodes
        if self.plain[-1].carries:
            return "it already carries values in registers"
        if any(node.shape.is_scalar for node in self.kernel.nodes()):
            return "the kernel computes in general registers"
        if len(nodes) > MAX_INSTRUCTIONS:
            return f"it has {len(nodes):,} instructions, and the limit is {MAX_INSTRUCTIONS}"
        return None

    def _finalists(self, found: Sequence[Stages]) -> list[tuple[Stages, list[Block]]]:
        """The best plan without overlap, and then the best few with it, by a quick schedule."""
        context = replace(self.context, loop=self.loop)
        timed = []
        for plan in found:
            body = plan.body()
            inside = replace(context, loop=body.loop)
            order = unless_slower(leaving_room(critical_path.quick))(body.nodes, inside)
            prologue = plan.prologue()
            hoisted = [node for block in self.plain[:-1] for node in block.nodes]
            blocks = [
                replace(prologue, nodes=[*hoisted, *prologue.nodes]),
                replace(body, nodes=order),
            ]
            blocks += [plan.epilogue()] if plan.ahead else []
            timed.append((loop_time(blocks, context), plan, blocks))
        ranked = [(plan, blocks) for _, plan, blocks in sorted(timed, key=lambda each: each[0])]
        holding = [each for each in ranked if not each[0].ahead]
        return [*holding[:1], *[each for each in ranked if each[0].ahead][:_FINALISTS]]

    def _final_time(self, blocks: Sequence[Block]) -> Time | None:
        """None if the target cannot write them, as when an offset is out of its range."""
        kernel = replace(self.kernel, blocks=tuple(blocks))
        try:
            for run in self.finish:
                kernel = run(kernel, self.context)
            self.context.target.frame(kernel)
        except LanesmithError:
            return None
        return loop_time(kernel.blocks, self.context)
