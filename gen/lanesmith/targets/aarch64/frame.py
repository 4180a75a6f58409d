"""Writes an allocated kernel as an AAPCS64 function: frame, addresses, loops and constants."""

from collections.abc import Iterable, Iterator

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Block, Buffer, Kernel, Node, Role
from lanesmith.targets.base import Line, Listing, instruction_of

CALLEE_SAVED = range(8, 16)  # Their low halves, d8 to d15.

_ARGUMENT_REGISTERS = 8
_SCRATCH_REGISTERS = 18  # x18 belongs to the platform.
_VECTOR_BYTES = 16
_MAX_VECTOR_OFFSET = 4095 * _VECTOR_BYTES
_MAX_ADD = 4095
_MAX_STACK = 4080  # Under one page, so that the frame cannot jump over a guard page.
_ARRANGEMENT = {8: "16b", 16: "8h", 32: "4s", 64: "2d"}
_DATA_DIRECTIVE = {32: ".long", 64: ".quad"}


def frame(kernel: Kernel) -> Listing:
    function = _Function(kernel)
    lines = [*function.enter()]
    for number, block in enumerate(kernel.blocks):
        lines += function.block(block, number)
    lines += function.leave()
    return Listing(lines, function.constant_table(), function.register_map())


def _alu(mnemonic: str, operands: str, purpose: str) -> Line:
    return Line(mnemonic, operands, "scalar_alu", purpose)


def _ranges(prefix: str, numbers: Iterable[int]) -> str:
    present = set(numbers)
    starts = sorted(n for n in present if n - 1 not in present)
    ends = sorted(n for n in present if n + 1 not in present)
    return ", ".join(
        f"{prefix}{start}" + (f"-{prefix}{end}" if end > start else "")
        for start, end in zip(starts, ends, strict=True)
    )


class _Function:
    def __init__(self, kernel: Kernel) -> None:
        if len(kernel.parameters) > _ARGUMENT_REGISTERS:
            raise LanesmithError(f"a kernel takes at most {_ARGUMENT_REGISTERS} parameters")
        self.kernel = kernel
        self.scalars = [parameter.name for parameter in kernel.parameters]  # By register number.
        self.bases: dict[Buffer, str] = {}

        self.constants: dict[int, Node] = {}
        for node in kernel.nodes():
            if node.op.role is Role.CONSTANT:
                self.constants.setdefault(node.immediate, node)
        self.constant_offsets = {value: i * _VECTOR_BYTES for i, value in enumerate(self.constants)}
        self.table = self._claim("the table of constants") if self.constants else ""

        homes = {node.home for node in kernel.nodes() if node.home}
        self.vectors = sorted(home.number for home in homes if not home.on_stack)
        self.spill_slots = sum(home.on_stack for home in homes)
        self.saved_pairs = [n for n in CALLEE_SAVED[::2] if {n, n + 1} & set(self.vectors)]
        self.spill_start = len(self.saved_pairs) * 16
        self.stack = self.spill_start + self.spill_slots * _VECTOR_BYTES
        if self.stack > _MAX_STACK:
            raise LanesmithError(
                f"the kernel needs {self.stack} bytes of stack and the limit is {_MAX_STACK}; "
                "use a schedule that spills less"
            )

    def _claim(self, purpose: str) -> str:
        if len(self.scalars) == _SCRATCH_REGISTERS:
            raise LanesmithError(f"the kernel needs over {_SCRATCH_REGISTERS} scalar registers")
        self.scalars.append(purpose)
        return f"x{len(self.scalars) - 1}"

    def enter(self) -> Iterator[Line]:
        if self.table:
            yield _alu("adrp", f"{self.table}, LANESMITH_PAGE(LANESMITH_TABLE)", "constants")
            offset = "LANESMITH_PAGE_OFFSET(LANESMITH_TABLE)"
            yield _alu("add", f"{self.table}, {self.table}, {offset}", "constants")
        if self.stack:
            yield _alu("sub", f"sp, sp, #{self.stack}", "frame")
            yield Line(".cfi_def_cfa_offset", str(self.stack))
        for i, low in enumerate(self.saved_pairs):
            yield Line("stp", f"d{low}, d{low + 1}, [sp, #{16 * i}]", "vector_store", "frame")
            yield Line(".cfi_offset", f"d{low}, {16 * i - self.stack}")
            yield Line(".cfi_offset", f"d{low + 1}, {16 * i + 8 - self.stack}")

    def leave(self) -> Iterator[Line]:
        yield from self._wipe_spills()
        for i, low in enumerate(self.saved_pairs):
            yield Line("ldp", f"d{low}, d{low + 1}, [sp, #{16 * i}]", "vector_load", "frame")
        if self.stack:
            yield _alu("add", f"sp, sp, #{self.stack}", "frame")
            yield Line(".cfi_def_cfa_offset", "0")
        for low in self.saved_pairs:
            yield Line(".cfi_restore", f"d{low}")
            yield Line(".cfi_restore", f"d{low + 1}")
        yield Line("ret", "", "branch", "frame")

    def _wipe_spills(self) -> Iterator[Line]:
        """Spilled values may be secret."""
        if self.spill_slots:
            yield Line("movi", "v0.16b, #0", "vector_alu", "wipe spills")
        for offset in range(self.spill_start, self.stack, _VECTOR_BYTES):
            yield Line("str", f"q0, [sp, #{offset}]", "vector_store", "wipe spills")

    def block(self, block: Block, number: int) -> Iterator[Line]:
        if block.loop is None:
            yield from self._find_buffers(block)
            yield from map(self._instruction, block.nodes)
            return
        top, end = f"{2 * number + 1}", f"{2 * number + 2}"
        count = f"x{self.kernel.parameters.index(block.loop.count)}"
        yield Line("cbz", f"{count}, {end}f", "branch", "loop")
        yield from self._find_buffers(block)
        if any(later.loop for later in self.kernel.blocks[number + 1 :]):
            original, count = count, self._claim("iterations left")
            yield _alu("mov", f"{count}, {original}", "loop")
        yield Line(".p2align", "4")
        yield Line(f"{top}:")
        yield from map(self._instruction, block.nodes)
        for buffer, stride in block.loop.strides.items():
            if not 0 <= stride <= _MAX_ADD:
                raise LanesmithError(f"{buffer.name} can advance by 0 to {_MAX_ADD} bytes")
            if base := self.bases.get(buffer):
                yield _alu("add", f"{base}, {base}, #{stride}", f"advance {buffer.name}")
        yield _alu("subs", f"{count}, {count}, #1", "loop")
        yield Line("b.ne", f"{top}b", "branch", "loop")
        yield Line(f"{end}:")

    def _find_buffers(self, block: Block) -> Iterator[Line]:
        """Give each buffer of the block a base register. One that advances gets its own."""
        self.bases = {}
        for buffer in sorted(block.buffers(), key=lambda buffer: buffer.name):
            argument = f"x{self.kernel.parameters.index(buffer.parameter)}"
            if buffer.index is not None:
                base = self._claim(buffer.name)
                address = f"[{argument}, #{8 * buffer.index}]"
                yield Line("ldr", f"{base}, {address}", "scalar_load", buffer.name)
            elif block.loop and buffer in block.loop.strides:
                base = self._claim(f"{buffer.name}, advancing")
                yield _alu("mov", f"{base}, {argument}", buffer.name)
            else:
                base = argument
            self.bases[buffer] = base

    def _instruction(self, node: Node) -> Line:
        instruction = instruction_of(node)
        operands = instruction.operands.format(
            *(arg.home.number for arg in node.args if arg.home),
            d=node.home and node.home.number,
            t=_ARRANGEMENT[node.shape.bits],
            g=_ARRANGEMENT.get(node.immediate),
            i=node.immediate,
            address=self._address(node),
        )
        return Line(instruction.name, operands, instruction.timing_class, node=node)

    def _address(self, node: Node) -> str:
        if node.buffer:
            base, offset = self.bases[node.buffer], node.immediate
        elif node.op.role is Role.CONSTANT:
            base, offset = self.table, self.constant_offsets[node.immediate]
        elif slot := next((n.home for n in (node, *node.args) if n.home and n.home.on_stack), None):
            base, offset = "sp", self.spill_start + slot.number * _VECTOR_BYTES
        else:
            return ""
        if not 0 <= offset <= _MAX_VECTOR_OFFSET:
            raise LanesmithError(
                f"{node.label.step} reaches offset {offset}; the range is 0 to {_MAX_VECTOR_OFFSET}"
            )
        return f"[{base}, #{offset}]"

    def constant_table(self) -> list[Line]:
        return [
            Line(
                _DATA_DIRECTIVE[node.shape.bits],
                ", ".join(f"0x{lane:0{node.shape.bits // 4}x}" for lane in node.shape.split(value)),
                node=node,
            )
            for value, node in self.constants.items()
        ]

    def register_map(self) -> list[tuple[str, str]]:
        rows = [(f"x{number}", purpose) for number, purpose in enumerate(self.scalars)]
        if self.vectors:
            rows.append((_ranges("v", self.vectors), "working values, not cleared on return"))
        if self.stack:
            saved = _ranges("d", (low + half for low in self.saved_pairs for half in (0, 1)))
            uses = [f"{saved} saved"] if saved else []
            if self.spill_slots:
                uses.append(f"{self.spill_slots} spill slots, wiped on return")
            rows.append(("stack", f"{self.stack} bytes: {'; '.join(uses)}"))
        return rows
