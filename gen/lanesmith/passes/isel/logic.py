"""Covers bitwise logic with the target's cheapest instructions, by truth table.

Any expression of up to three values is one function of three bits, however it was written. So
(x & y) ^ (~x & z) and z ^ (x & (y ^ z)) both become one select.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from lanesmith.ir import ops
from lanesmith.ir.graph import Node, Operation, uses
from lanesmith.ir.lanes import Shape
from lanesmith.targets.base import Instruction

_INPUT_TABLES = (0b10101010, 0b11001100, 0b11110000)
_TABLE = Shape(bits=8, lanes=1)
_MAX_CUTS = 12  # For each node; it keeps long chains linear.
_SHARE_UNIT = 720  # Whole numbers, so that every machine breaks ties alike.


class Formula(NamedTuple):
    instruction: Instruction
    args: tuple[Formula | int, ...]  # A number stands for that input.


class Cover(NamedTuple):
    formula: Formula
    inputs: tuple[Node, ...]


def cover_logic(
    nodes: Sequence[Node],
    instructions: Sequence[tuple[Instruction, int]],
    cost: Callable[[Instruction], int],
) -> dict[Node, Cover]:
    """The best formula for each bitwise node. Those that no cover reads become dead."""
    formulas = _cheapest_formulas(tuple((op, arity, cost(op)) for op, arity in instructions))
    users_of = uses(nodes)
    position = {node: i for i, node in enumerate(nodes)}
    depth: dict[Node, int] = {}
    share: dict[Node, int] = defaultdict(int)  # Of a node's cost, for each of its users.
    cuts: dict[Node, list[tuple[Node, ...]]] = {}
    covers: dict[Node, Cover] = {}
    for node in nodes:
        depth[node] = max((depth[arg] + 1 for arg in node.args), default=0)
        if node.op not in ops.BITWISE:
            continue
        cuts[node] = _cuts(node, cuts, position)
        options = [
            (price * _SHARE_UNIT + sum(share[value] for value in inputs), Cover(formula, inputs))
            for inputs in cuts[node]
            for price, formula in formulas.get((len(inputs), _table(node, inputs)), ())
        ]
        total = min(price for price, _ in options)
        cheapest = (cover for price, cover in options if price == total)
        covers[node] = min(cheapest, key=lambda cover: _finish(cover.formula, cover.inputs, depth))
        depth[node] = _finish(*covers[node], depth)
        share[node] = total // max(1, len(users_of[node]))
    return covers


def _cuts(
    node: Node, known: Mapping[Node, list[tuple[Node, ...]]], position: Mapping[Node, int]
) -> list[tuple[Node, ...]]:
    """Small sets of values that determine the node, its own arguments first."""
    choices = [[(arg,), *known.get(arg, ())] for arg in node.args]
    merged = ({value for cut in choice for value in cut} for choice in product(*choices))
    small = (cut for cut in merged if len(cut) <= len(_INPUT_TABLES))
    ordered = (tuple(sorted(cut, key=position.__getitem__)) for cut in small)
    return list(dict.fromkeys(ordered))[:_MAX_CUTS]


def _apply(op: Operation, tables: Sequence[int]) -> int:
    return op.apply(_TABLE, 0, *tables)


def _table(root: Node, inputs: Sequence[Node]) -> int:
    tables = dict(zip(inputs, _INPUT_TABLES, strict=False))

    def table(node: Node) -> int:
        if node not in tables:
            tables[node] = _apply(node.op, [table(arg) for arg in node.args])
        return tables[node]

    return table(root)


def _finish(formula: Formula | int, inputs: Sequence[Node], depth: Mapping[Node, int]) -> int:
    if isinstance(formula, int):
        return depth[inputs[formula]]
    return 1 + max(_finish(arg, inputs, depth) for arg in formula.args)


@lru_cache(maxsize=16)
def _cheapest_formulas(
    priced: tuple[tuple[Instruction, int, int], ...],
) -> dict[tuple[int, int], list[tuple[int, Formula]]]:
    """By input count and truth table: every cheapest formula of one or two instructions."""
    instructions = [(op, arity) for op, arity, _ in priced]
    cost = {op: price for op, _, price in priced}.__getitem__
    found: dict[tuple[int, int], list[tuple[int, Formula]]] = {}
    for count in range(1, len(_INPUT_TABLES) + 1):
        for price, table, formula in _formulas(count, instructions, cost):
            best = found.get((count, table))
            if best is None or price < best[0][0]:
                found[count, table] = [(price, formula)]
            elif price == best[0][0]:
                best.append((price, formula))
    return found


def _formulas(
    count: int, instructions: Sequence[tuple[Instruction, int]], cost: Callable[[Instruction], int]
) -> Iterator[tuple[int, int, Formula]]:
    single = [
        (cost(op), _apply(op, [_INPUT_TABLES[i] for i in inputs]), Formula(op, inputs))
        for op, arity in instructions
        for inputs in product(range(count), repeat=arity)
    ]
    yield from single
    for (inner_price, inner_table, inner), (op, arity) in product(single, instructions):
        for slot, inputs in product(range(arity), product(range(count), repeat=arity - 1)):
            tables = [_INPUT_TABLES[i] for i in inputs]
            tables.insert(slot, inner_table)
            args: tuple[Formula | int, ...] = (*inputs[:slot], inner, *inputs[slot:])
            yield inner_price + cost(op), _apply(op, tables), Formula(op, args)
