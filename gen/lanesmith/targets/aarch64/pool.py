"""A function's read-only data: single constants, and then the tables that it walks."""

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Buffer, Kernel, Node, Role, place_of
from lanesmith.targets.base import Line

MAX_SCALED_OFFSET = 4095  # Of a load, in its own size.
_MAX_START = (1 << 24) - 1  # What two `add` instructions reach.
_DIRECTIVE = {32: ".long", 64: ".quad"}
_ROW_BYTES = 16


def _row(bits: int, entries: list[int]) -> tuple[str, str]:
    return _DIRECTIVE[bits], ", ".join(f"0x{entry:0{bits // 4}x}" for entry in entries)


class Pool:
    def __init__(self, kernel: Kernel) -> None:
        self.lines: list[Line] = []
        self._offsets: dict[object, int] = {}
        size = 0
        constants = (node for node in kernel.nodes() if node.op.role is Role.CONSTANT)
        for node in sorted(constants, key=lambda node: -node.shape.size):  # To keep them aligned.
            if (key := (node.shape.size, node.immediate)) not in self._offsets:
                if size > MAX_SCALED_OFFSET * node.shape.size:
                    raise LanesmithError(
                        f"{place_of([node])}a kernel can have at most {MAX_SCALED_OFFSET + 1:,} "
                        "different constants; walk a table in a loop"
                    )
                self._offsets[key] = size
                size += node.shape.size
                entries = node.shape.split(node.immediate)
                self.lines.append(Line(*_row(node.shape.bits, entries), node=node))
        self.has_constants = size > 0

        starts: dict[object, int] = {}
        for table in kernel.tables():
            if (contents := table.parameter.contents) and contents not in starts:
                if size % _ROW_BYTES:
                    self.lines.append(Line(".p2align", "4"))
                starts[contents] = size = size + -size % _ROW_BYTES
                if size > _MAX_START:
                    where = place_of(node for node in kernel.nodes() if node.buffer == table)
                    raise LanesmithError(f"{where}a kernel's tables can take at most 16 MiB")
                bits, per_row = contents[0], 8 * _ROW_BYTES // contents[0]
                for first in range(0, len(contents[1]), per_row):
                    row = _row(bits, list(contents[1][first : first + per_row]))
                    self.lines.append(Line(*row, purpose="" if first else table.name))
                size += len(table.table or b"")
            self._offsets[table] = starts[contents]

    def offset_of_constant(self, node: Node) -> int:
        return self._offsets[node.shape.size, node.immediate]

    def offset_of_table(self, table: Buffer) -> int:
        return self._offsets[table]
