"""Makes an order fit the registers, evicting the value that is needed furthest ahead."""

from bisect import bisect_left
from collections.abc import Sequence

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Node, Role, readers
from lanesmith.ir.lanes import RegClass
from lanesmith.passes.accesses import Stores
from lanesmith.passes.context import Context
from lanesmith.passes.order import pressure


class OutOfRegistersError(LanesmithError):
    """The order needs spills, and the user ruled them out."""


def spill(nodes: Sequence[Node], context: Context) -> list[Node]:
    in_use = pressure(nodes)
    peak = max(in_use, default=0)
    if peak <= context.registers:
        return list(nodes)
    if not context.spills:
        label = nodes[in_use.index(peak)].label
        where = label.step or label.origin or "its busiest point"
        kind = "general" if nodes[0].shape.reg_class is RegClass.GENERAL else "vector"
        raise OutOfRegistersError(
            f"needs {peak} {kind} registers at {where} "
            f"and {context.target.name} has {context.registers}"
        )
    return _Spiller(nodes, context).run()


class _Spiller:
    def __init__(self, nodes: Sequence[Node], context: Context) -> None:
        self.nodes = nodes
        self.context = context
        self.position = {node: i for i, node in enumerate(nodes)}
        self.uses = {
            value: [self.position[reader] for reader in read_by]
            for value, read_by in readers(nodes).items()
        }
        self.stores = Stores(nodes)
        self.held: dict[Node, Node] = {}  # A value, and the node that has it in a register now.
        self.sources: dict[Node, Node] = {}  # A value, and a node to copy to fetch it again.
        self.output: list[Node] = []

    def run(self) -> list[Node]:
        for now, node in enumerate(self.nodes):
            for arg in node.args:
                if arg not in self.held:
                    self._make_room(now, keep=node.args)
                    self._emit(arg, self.sources[arg].with_args(self.sources[arg].args))
            rewritten = node.with_args(self.held[arg] for arg in node.args)
            for arg in node.args:
                if self.uses[arg][-1] == now:
                    self.held.pop(arg, None)
            if node.in_register:
                self._make_room(now + 1, keep=())
            self._emit(node, rewritten)
        read = {arg for node in self.output for arg in node.args}
        return [node for node in self.output if node in read or node.is_result]

    def _emit(self, value: Node, node: Node) -> None:
        self.output.append(node)
        if node.in_register:
            self.held[value] = node

    def _make_room(self, now: int, keep: Sequence[Node]) -> None:
        if len(self.held) < self.context.registers:
            return

        def next_use(value: Node) -> int:
            uses = self.uses[value]
            return uses[bisect_left(uses, now)]

        value = max((value for value in self.held if value not in keep), key=next_use)
        holder = self.held.pop(value)
        if value in self.sources:
            return
        if self._can_fetch_again(value):
            self.sources[value] = value
            return
        target = self.context.target
        self.output.append(Node(target.spill, value.shape, (holder,), label=value.label))
        self.sources[value] = Node(target.fill, value.shape, (self.output[-1],), label=value.label)

    def _can_fetch_again(self, value: Node) -> bool:
        if value.op.role is not Role.LOAD:
            return value.op.role is Role.CONSTANT
        return not self.stores.may_change(value, self.position[value], self.uses[value][-1])
