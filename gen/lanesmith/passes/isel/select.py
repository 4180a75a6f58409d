"""Instruction selection: each abstract operation becomes the target's instructions."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from lanesmith.cores.model import Core
from lanesmith.errors import LanesmithError
from lanesmith.ir import ops
from lanesmith.ir.graph import Node, Role, without_dead
from lanesmith.ir.lanes import Shape
from lanesmith.passes.context import Context
from lanesmith.passes.isel.logic import Formula, cover_logic
from lanesmith.targets.base import (
    ClassRules,
    Instruction,
    Rule,
    Unsupported,
    directly,
    instruction_of,
)


class _Emitter:
    """Makes instructions that carry the shape, buffer and label of the node being lowered."""

    def __init__(
        self, origin: Node, output: list[Node], constants: dict[int, Node] | None = None
    ) -> None:
        self.constants = {} if constants is None else constants  # Those that rules bring in.
        self.origin = origin
        self.output = output

    def __call__(self, instruction: Instruction, *args: Node, immediate: int = 0) -> Node:
        origin = self.origin
        is_shared = instruction.role is Role.CONSTANT and origin.op is not ops.CONSTANT
        if is_shared and immediate in self.constants:
            return self.constants[immediate]
        buffer = origin.buffer if instruction.role in (Role.LOAD, Role.STORE) else None
        self.output.append(Node(instruction, origin.shape, args, immediate, buffer, origin.label))
        if is_shared:
            self.constants[immediate] = self.output[-1]
        return self.output[-1]

    def formula(self, formula: Formula | int, inputs: Sequence[Node]) -> Node:
        if isinstance(formula, int):
            return inputs[formula]
        return self(formula.instruction, *(self.formula(arg, inputs) for arg in formula.args))


def select(nodes: Sequence[Node], context: Context, *, rotate: str) -> list[Node]:
    """A register class that lacks the form `rotate` takes its default one."""
    rules, core = context.rules, context.core
    rotate_rule = rules.rotate_forms.get(rotate) or next(iter(rules.rotate_forms.values()))
    table = {**rules.by_operation, ops.ROTR: rotate_rule}
    logic = [entry for entry in rules.logic if entry[0].timing_class in core.timings]
    covers = cover_logic(nodes, logic, lambda instruction: _cost(instruction, core))
    output: list[Node] = []
    selected: dict[Node, Node] = {}
    constants: dict[int, Node] = {}
    rotates = Counter((node.shape, node.immediate) for node in nodes if node.op is ops.ROTR)

    def rule_for(node: Node) -> Rule:
        if isinstance(node.op, Instruction):
            return directly(node.op)
        if node.op is ops.ROTR and rules.special_rotate and "vector_permute" in core.timings:
            return rules.special_rotate(node, rotates[node.shape, node.immediate]) or table[node.op]
        if node.op not in table:
            raise Unsupported(node.op.name)
        return table[node.op]

    for node in nodes:
        emit = _Emitter(node, output, constants)
        if node.op is ops.CONSTANT:
            selected[node] = emit(rules.constant, immediate=node.immediate)
        elif cover := covers.get(node):
            selected[node] = emit.formula(cover.formula, [selected[v] for v in cover.inputs])
        else:
            try:
                selected[node] = rule_for(node)(emit, node, [selected[arg] for arg in node.args])
            except Unsupported as lack:
                where = node.label.origin or node.label.step
                raise LanesmithError(f"{where}: {context.target_name} cannot {lack}") from None
    return without_dead(output)


def _cost(instruction: Instruction, core: Core) -> int:
    return core.slots_per_vector + core.timing(instruction.timing_class).occupancy


def priced_rotates(rules: ClassRules, core: Core) -> list[str]:
    """The rotate forms whose instructions the core file describes, or all if there is none."""
    return [
        form
        for form in rules.rotate_forms
        if all(step.timing_class in core.timings for step in _sample_rotate(rules, form))
    ] or list(rules.rotate_forms)


def cheapest_rotate(rules: ClassRules, core: Core) -> str:
    """The form with the fewest slots and pipe cycles. Ties go to the least busy, then quickest."""

    def rank(form: str) -> tuple[int, Fraction, int]:
        instructions = _sample_rotate(rules, form)
        timings = [core.timing(instruction.timing_class) for instruction in instructions]
        return (
            sum(_cost(instruction, core) for instruction in instructions),
            sum((Fraction(t.occupancy, len(t.pipes)) for t in timings), Fraction()),
            sum(timing.latency for timing in timings),
        )

    return min(priced_rotates(rules, core), key=rank)


def _sample_rotate(rules: ClassRules, form: str) -> list[Instruction]:
    word = Node(ops.CONSTANT, Shape(32, 1))
    rotate = Node(ops.ROTR, word.shape, (word,), immediate=1)
    lowered: list[Node] = []
    rules.rotate_forms[form](_Emitter(rotate, lowered), rotate, [word])
    return [instruction_of(node) for node in lowered]
