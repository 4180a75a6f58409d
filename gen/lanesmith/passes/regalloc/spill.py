"""Makes an order fit the registers, evicting the value that is needed furthest ahead."""

from bisect import bisect_left
from collections.abc import Sequence

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Node, uses
from lanesmith.passes.accesses import Stores
from lanesmith.passes.context import Context
from lanesmith.passes.order import pressure


class OutOfRegistersError(LanesmithError):
    """The order needs spills, and the user ruled them out."""


def spill(nodes: Sequence[Node], context: Context) -> list[Node]:
    in_use = pressure(nodes)
    peak = max(in_use, default=0)
    if peak <= context.capacity:
        return list(nodes)
    if not context.may_spill:
        label = nodes[in_use.index(peak)].label
        where = label.step or label.origin or "its busiest point"
        kind = nodes[0].shape.reg_class.name.lower()
        raise OutOfRegistersError(
            f"needs {peak} {kind} registers at {where} "
            f"and {context.target_name} has {context.capacity}"
        )
    return _Spiller(nodes, context).run()


class _Spiller:
    def __init__(self, nodes: Sequence[Node], context: Context) -> None:
        self.nodes = nodes
        self.context = context
        self.position = {node: i for i, node in enumerate(nodes)}
        self.used_at = {
            value: [self.position[user] for user in users] for value, users in uses(nodes).items()
        }
        self.stores = Stores(nodes)
        self.resident: dict[Node, Node] = {}  # A value, and the node that has it in a register now.
        self.sources: dict[Node, Node] = {}  # A value, and a node to copy to fetch it again.
        self.output: list[Node] = []

    def run(self) -> list[Node]:
        for now, node in enumerate(self.nodes):
            for arg in node.args:
                if arg not in self.resident:
                    self._make_room(now, keep=node.args)
                    self._emit(arg, self.sources[arg].with_args(self.sources[arg].args))
            rewritten = node.with_args(self.resident[arg] for arg in node.args)
            for arg in node.args:
                if self.used_at[arg][-1] == now:
                    self.resident.pop(arg, None)
            if node.in_register:
                self._make_room(now + 1, keep=())
            self._emit(node, rewritten)
        read = {arg for node in self.output for arg in node.args}
        return [node for node in self.output if node in read or node.is_result]

    def _emit(self, value: Node, node: Node) -> None:
        self.output.append(node)
        if node.in_register:
            self.resident[value] = node

    def _make_room(self, now: int, keep: Sequence[Node]) -> None:
        if len(self.resident) < self.context.capacity:
            return

        def next_use(value: Node) -> int:
            positions = self.used_at[value]
            return positions[bisect_left(positions, now)]

        value = max((value for value in self.resident if value not in keep), key=next_use)
        resident = self.resident.pop(value)
        if value in self.sources:
            return
        if self.stores.can_reload(value, self.position[value], self.used_at[value][-1]):
            self.sources[value] = value
            return
        rules = self.context.rules
        self.output.append(Node(rules.spill, value.shape, (resident,), label=value.label))
        self.sources[value] = Node(rules.fill, value.shape, (self.output[-1],), label=value.label)
