"""How each constant is kept: in an instruction, as one word to repeat, or whole. And the masks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from lanesmith.ir import ops
from lanesmith.ir.graph import Kernel, Node, Role
from lanesmith.ir.labels import Label
from lanesmith.ir.lanes import RegClass, Shape
from lanesmith.targets.base import Line
from lanesmith.targets.pool import Pool
from lanesmith.targets.x86_64.instruction import SUFFIX, line, width_of, x86

_MASKS = 7  # k0 cannot be one.
_MASK = Shape(32, 1)  # In memory. Only its low half is loaded.


def in_pool(offset: int) -> str:
    return f"LANESMITH_TABLE{f'+{offset}' * bool(offset)}(%rip)"


def number_of(constant: Node, user: Node | None) -> int | None:
    """As an immediate, if it can be one. `user` is the instruction whose operand it is."""
    if constant.shape.reg_class is RegClass.VECTOR or (user and not x86(user).takes_number):
        return None
    value = constant.shape.signed(constant.immediate)
    return value if -(1 << 31) <= value < 1 << 31 else None


def as_kept(constant: Node, user: Node | None) -> Node:
    """What the pool has for it: one word if the instruction can repeat that, or else all."""
    shape = constant.shape
    if shape.reg_class is RegClass.GENERAL:
        return constant
    sizes = x86(user).broadcast_bits if user else tuple(SUFFIX)
    for bits in sorted(sizes, key=lambda bits: bits != shape.bits):
        words = Shape(bits, -(-8 * shape.size // bits)).split(constant.immediate)
        if len(set(words)) == 1 and (shape.size == width_of(shape) or user):
            return replace(constant, shape=Shape(bits, 1), immediate=words[0])
    return replace(constant, shape=Shape(shape.bits, 8 * width_of(shape) // shape.bits))


def is_zero_vector(node: Node) -> bool:
    is_vector = node.shape.reg_class is RegClass.VECTOR
    return is_vector and node.op.role is Role.CONSTANT and node.in_register and not node.immediate


def mask_of(node: Node) -> int | None:
    """That of a blend, or of a load or a store that stops short of its register's end."""
    if "{mask}" in x86(node).operands:
        return node.immediate
    is_short = node.reach not in (4, 8, width_of(node.shape)) and not node.op.repeats_bytes
    if node.buffer and is_short and not node.op.is_operand:
        return (1 << node.reach // 4) - 1
    return None


class Constants:
    def __init__(self, kernel: Kernel) -> None:
        nodes = list(kernel.nodes())
        masks = Counter(mask for node in nodes if (mask := mask_of(node)) is not None)
        # Where there are too many, the last register serves the rarest by turns.
        held = masks.most_common(_MASKS if len(masks) <= _MASKS else _MASKS - 1)
        self._registers = {mask: number for number, (mask, _) in enumerate(held, 1)}
        self.mask_registers = range(1, 1 + min(len(masks), _MASKS))

        user_of = {arg: node for node in nodes for arg in node.args if arg.op.is_operand}
        kept = [
            as_kept(node, user_of.get(node))
            for node in nodes
            if node.op.role is Role.CONSTANT
            and number_of(node, user_of.get(node)) is None
            and not is_zero_vector(node)
        ]
        self.pool = Pool(kernel, [*kept, *map(_mask_constant, masks)])

    def address(self, kept: Node) -> str:
        return in_pool(self.pool.offset_of_constant(kept))

    def load_masks(self) -> Iterator[Line]:
        return (self._load_mask(mask, number) for mask, number in self._registers.items())

    def mask_register(self, mask: int) -> tuple[str, list[Line]]:
        """And what must come first to fill it."""
        if mask in self._registers:
            return f"%k{self._registers[mask]}", []
        return f"%k{_MASKS}", [self._load_mask(mask, _MASKS)]

    def _load_mask(self, mask: int, number: int) -> Line:
        operands = f"{self.address(_mask_constant(mask))}, %k{number}"
        return line("kmovw", operands, "mask", "vector_load")


def _mask_constant(mask: int) -> Node:
    return Node(ops.CONSTANT, _MASK, immediate=mask, label=Label("mask"))
