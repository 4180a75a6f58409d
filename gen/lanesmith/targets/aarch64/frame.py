"""Writes an allocated kernel as an AAPCS64 function: frame, addresses, loops and constants."""

from collections.abc import Iterable, Iterator

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import LOCALS, Block, Buffer, Kernel, Node, Role
from lanesmith.targets.aarch64.registers import RegisterFile
from lanesmith.targets.base import Line, Listing, instruction_of

_ARGUMENT_REGISTERS = 8
_STACK_ALIGNMENT = 16
_MAX_SCALED_OFFSET = 4095
_MAX_ADD = 4095
_MAX_STACK = 4080  # Under one page, so that the frame cannot jump over a guard page.
_ARRANGEMENT = {8: "16b", 16: "8h", 32: "4s", 64: "2d"}
_DATA_DIRECTIVE = {32: ".long", 64: ".quad"}


def frame(kernel: Kernel, file: RegisterFile) -> Listing:
    function = _Function(kernel, file)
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
    def __init__(self, kernel: Kernel, file: RegisterFile) -> None:
        if len(kernel.parameters) > (most := min(_ARGUMENT_REGISTERS, file.pointers)):
            raise LanesmithError(f"the kernel can take at most {most} parameters")
        self.kernel = kernel
        self.file = file
        self.size = max((node.shape.size for node in kernel.nodes()), default=1)  # Of a value.
        self.scalars = [parameter.name for parameter in kernel.parameters]  # By register number.
        self.bases: dict[Buffer, str] = {}

        self.constants: dict[int, Node] = {}
        for node in kernel.nodes():
            if node.op.role is Role.CONSTANT:
                self.constants.setdefault(node.immediate, node)
        self.constant_offsets = {value: i * self.size for i, value in enumerate(self.constants)}
        self.table = self._claim("the table of constants") if self.constants else ""

        homes = {node.home for node in kernel.nodes() if node.home}
        self.working = sorted(home.number for home in homes if not home.on_stack)
        self.spill_slots = sum(home.on_stack for home in homes)
        self.saved_pairs = [n for n in file.callee_saved[::2] if {n, n + 1} & set(self.working)]
        self.spill_start = len(self.saved_pairs) * 16
        self.locals_start = self.spill_start + self.spill_slots * self.size
        self.stack = self.locals_start + kernel.size_of(LOCALS)
        self.stack += -self.stack % _STACK_ALIGNMENT
        if self.stack > _MAX_STACK:
            raise LanesmithError(
                f"the kernel needs {self.stack} bytes of stack and the limit is {_MAX_STACK}; "
                "use a schedule that spills less"
            )

    def _claim(self, purpose: str) -> str:
        if len(self.scalars) == self.file.pointers:
            raise LanesmithError(f"the kernel needs over {self.file.pointers} scalar registers")
        self.scalars.append(purpose)
        return f"x{len(self.scalars) - 1}"

    def enter(self) -> Iterator[Line]:
        r = self.file.saved_prefix
        if self.table:
            yield _alu("adrp", f"{self.table}, LANESMITH_PAGE(LANESMITH_TABLE)", "constants")
            offset = "LANESMITH_PAGE_OFFSET(LANESMITH_TABLE)"
            yield _alu("add", f"{self.table}, {self.table}, {offset}", "constants")
        if self.stack:
            yield _alu("sub", f"sp, sp, #{self.stack}", "frame")
            yield Line(".cfi_def_cfa_offset", str(self.stack))
        for i, low in enumerate(self.saved_pairs):
            yield Line(
                "stp",
                f"{r}{low}, {r}{low + 1}, [sp, #{16 * i}]",
                f"{self.file.kind}_store",
                "frame",
            )
            yield Line(".cfi_offset", f"{r}{low}, {16 * i - self.stack}")
            yield Line(".cfi_offset", f"{r}{low + 1}, {16 * i + 8 - self.stack}")

    def leave(self) -> Iterator[Line]:
        r = self.file.saved_prefix
        yield from self._wipe_stack()
        for i, low in enumerate(self.saved_pairs):
            yield Line(
                "ldp", f"{r}{low}, {r}{low + 1}, [sp, #{16 * i}]", f"{self.file.kind}_load", "frame"
            )
        if self.stack:
            yield _alu("add", f"sp, sp, #{self.stack}", "frame")
            yield Line(".cfi_def_cfa_offset", "0")
        for low in self.saved_pairs:
            yield Line(".cfi_restore", f"{r}{low}")
            yield Line(".cfi_restore", f"{r}{low + 1}")
        yield Line("ret", "", "branch", "frame")

    def _wipe_stack(self) -> Iterator[Line]:
        """Spilled and hoisted values may be secret."""
        if self.stack > self.spill_start:
            yield Line("movi", "v0.16b, #0", "vector_alu", "wipe the stack")
        for offset in range(self.spill_start, self.stack, _STACK_ALIGNMENT):
            yield Line("str", f"q0, [sp, #{offset}]", "vector_store", "wipe the stack")

    def block(self, block: Block, number: int) -> Iterator[Line]:
        if block.leads_into_loop:
            yield self._skip_if_none(number + 1)
        if block.loop is None:
            yield from self._find_buffers(number)
            yield from map(self._instruction, block.nodes)
            return
        top, end = f"{2 * number + 1}", f"{2 * number + 2}"
        count = f"x{self.kernel.parameters.index(block.loop.count)}"
        if not self.kernel.blocks[number - 1].leads_into_loop:
            yield self._skip_if_none(number)
        yield from self._find_buffers(number)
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

    def _skip_if_none(self, number: int) -> Line:
        """Jump past the loop that is block `number` if its count is zero."""
        loop = self.kernel.blocks[number].loop
        count = self.kernel.parameters.index(loop.count) if loop else 0
        return Line("cbz", f"x{count}, {2 * number + 2}f", "branch", "loop")

    def _find_buffers(self, number: int) -> Iterator[Line]:
        """Give each buffer of the block a base register. One that advances must keep its
        argument for later blocks."""
        block, *later = self.kernel.blocks[number:]
        needed_later = {buffer for each in later for buffer in each.buffers()}
        self.bases = {}
        for buffer in sorted(set(block.buffers()) - {LOCALS}, key=lambda buffer: buffer.name):
            argument = f"x{self.kernel.parameters.index(buffer.parameter)}"
            if buffer.index is not None:
                base = self._claim(buffer.name)
                address = f"[{argument}, #{8 * buffer.index}]"
                yield Line("ldr", f"{base}, {address}", "scalar_load", buffer.name)
            elif block.loop and buffer in block.loop.strides and buffer in needed_later:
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
            r="x" if node.shape.bits == 64 else "w",
            t=_ARRANGEMENT[node.shape.bits],
            g=_ARRANGEMENT.get(node.immediate),
            i=node.immediate,
            address=self._address(node),
        )
        return Line(instruction.name, operands, instruction.timing_class, node=node)

    def _address(self, node: Node) -> str:
        if node.buffer == LOCALS:
            base, offset = "sp", self.locals_start + node.immediate
        elif node.buffer:
            base, offset = self.bases[node.buffer], node.immediate
        elif node.op.role is Role.CONSTANT:
            base, offset = self.table, self.constant_offsets[node.immediate]
        elif slot := next((n.home for n in (node, *node.args) if n.home and n.home.on_stack), None):
            base, offset = "sp", self.spill_start + slot.number * self.size
        else:
            return ""
        if not 0 <= offset <= (most := _MAX_SCALED_OFFSET * self.size):
            raise LanesmithError(
                f"{node.label.step} reaches offset {offset}; the range is 0 to {most}"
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
        if self.working:
            rows.append(
                (_ranges(self.file.prefix, self.working), "working values, not cleared on return")
            )
        if self.stack:
            saved = _ranges(
                self.file.saved_prefix, (low + half for low in self.saved_pairs for half in (0, 1))
            )
            uses = [f"{saved} saved"] if saved else []
            if self.stack > self.spill_start:
                uses.append(f"{self.stack - self.spill_start} of working values, wiped on return")
            rows.append(("stack", f"{self.stack} bytes: {'; '.join(uses)}"))
        return rows
