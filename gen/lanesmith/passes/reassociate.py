"""Regroups sums and other associative chains, so that the slowest operand joins last.

This shortens the critical path, merges constants, and uses up old values early, which lets
destructive instructions overwrite them.
"""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.ir.graph import Node, Role, readers, without_dead
from lanesmith.ir.interpreter import evaluate
from lanesmith.passes.context import Context
from lanesmith.targets.base import instruction_of


def reassociate(nodes: Sequence[Node], context: Context) -> list[Node]:
    read_by = readers(nodes)
    rebuilt: dict[Node, Node] = {}
    terms: dict[Node, list[Node]] = {}  # Of the chains that their one reader will continue.
    depth: dict[Node, int] = {}  # Cycles from the block's start.
    effort: dict[Node, int] = {}  # Cycles from the nearest value that others share.

    def add(node: Node) -> Node:
        latency = context.core.timing(instruction_of(node).timing_class).latency
        depth[node] = max((depth[arg] + latency for arg in node.args), default=0)
        effort[node] = max((effort[arg] + latency for arg in node.args), default=0)
        return node

    def readiness(node: Node) -> tuple[bool, int, int]:
        return node.op.role is not Role.CONSTANT, effort[node], depth[node]

    for node in nodes:
        if instruction_of(node).associative:
            chain = [term for arg in node.args for term in terms.pop(arg, None) or [rebuilt[arg]]]
            if [reader.op for reader in read_by[node]] == [node.op]:
                terms[node] = chain
                continue
            result, *rest = sorted(chain, key=readiness)
            for term in rest:
                result = add(_join(node, result, term))
        else:
            result = add(node.with_args(rebuilt[arg] for arg in node.args))
        rebuilt[node] = result
        if len(read_by[node]) > 1:
            effort[result] = 0
    return without_dead(list(depth))


def _join(chain: Node, left: Node, right: Node) -> Node:
    if left.op.role is right.op.role is Role.CONSTANT:
        value = evaluate(chain, [left.immediate, right.immediate])
        return replace(left, immediate=value, label=chain.label)
    return chain.with_args((left, right))
