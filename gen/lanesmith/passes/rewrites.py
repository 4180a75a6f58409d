"""Optional rewrites, which save an instruction but lengthen a chain or take a register."""

from typing import NamedTuple

from lanesmith.ir.graph import Node, Role


class OptionalRewrite(NamedTuple):
    """Names a group of like places, which are rewritten all together or not at all."""

    part: str
    parity: int | None = None  # Of the steps.

    def __str__(self) -> str:
        return self.part + ("" if self.parity is None else (" (even)", " (odd)")[self.parity])


CONSTANTS = OptionalRewrite("constants")


def rewrite_at(node: Node) -> OptionalRewrite:
    """Even and odd steps are apart, because a chain may have the slack for only half of them."""
    if node.op.role is Role.CONSTANT:
        return CONSTANTS
    return OptionalRewrite(node.label.part, node.label.index % 2)
