"""Writes an allocated kernel as an AAPCS64 function: addresses, loops and the register map."""

import re
from collections.abc import Iterable, Iterator

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import (
    LOCALS,
    Block,
    Buffer,
    Kernel,
    Loop,
    Node,
    Region,
    Role,
    place_of,
    walk,
)
from lanesmith.targets.aarch64.pool import MAX_SCALED_OFFSET, Pool
from lanesmith.targets.aarch64.registers import (
    GENERAL,
    VECTOR,
    carries_scalars,
    file_of,
    has_constants,
)
from lanesmith.targets.aarch64.stack import Stack
from lanesmith.targets.aarch64.timed import line
from lanesmith.targets.base import Line, Listing, instruction_of

_ARGUMENT_REGISTERS = 8
_MAX_ADD = 4095
_MAX_MOVE = 65535
_ARRANGEMENT = {8: "16b", 16: "8h", 32: "4s", 64: "2d"}


def frame(kernel: Kernel) -> Listing:
    return _listing(kernel, with_code=True)


def require_frame(kernel: Kernel) -> None:
    _listing(kernel, with_code=False)


def _listing(kernel: Kernel, *, with_code: bool) -> Listing:
    is_crowded = any(map(carries_scalars, kernel.blocks))
    function = (_CrowdedFunction if is_crowded else _Function)(kernel, with_code=with_code)
    lines = [*function.enter()]
    number = 0
    for region in kernel.regions:
        lines += function.region(region, number)
        number += len(list(walk([region])))
    lines += [*function.stack.close(), line("ret", "", "frame")]
    return Listing(lines, function.pool.lines, function.register_map())


def _point_at_pool(register: str, offset: int, purpose: str) -> Iterator[Line]:
    yield line("adrp", f"{register}, LANESMITH_PAGE(LANESMITH_TABLE)", purpose)
    yield line("add", f"{register}, {register}, LANESMITH_PAGE_OFFSET(LANESMITH_TABLE)", purpose)
    pages, rest = divmod(offset, _MAX_ADD + 1)
    if pages:
        yield line("add", f"{register}, {register}, #{pages}, lsl #12", purpose)
    if rest:
        yield line("add", f"{register}, {register}, #{rest}", purpose)


def _set_count(register: str, count: int) -> Line:
    if count > _MAX_MOVE:
        raise LanesmithError(f"a loop of fixed count can run at most {_MAX_MOVE:,} times")
    return line("mov", f"{register}, #{count}", "loop")


def _narrowed(operands: str) -> str:
    """The 64-bit form of a vector instruction."""
    operands = re.sub(r"\bv(\d+)\.2d\b|\bq(\d+)\b", r"d\1\2", operands)
    return operands.replace(".16b", ".8b")


def _ranges(prefix: str, numbers: Iterable[int]) -> str:
    present = set(numbers)
    starts = sorted(n for n in present if n - 1 not in present)
    ends = sorted(n for n in present if n + 1 not in present)
    return ", ".join(
        f"{prefix}{start}" + (f"-{prefix}{end}" if end > start else "")
        for start, end in zip(starts, ends, strict=True)
    )


class _Function:
    """Each argument, pointer and counter has a general register of its own."""

    def __init__(self, kernel: Kernel, *, with_code: bool, stack_words: int = 0) -> None:
        self.most_pointers = min(
            (file_of(n).pointers for n in kernel.nodes()), default=VECTOR.pointers
        )
        if len(kernel.parameters) > (most := min(_ARGUMENT_REGISTERS, self.most_pointers)):
            raise LanesmithError(f"the kernel can take at most {most} parameters")
        self.kernel, self.with_code = kernel, with_code
        self.pool = Pool(kernel)
        self.stack = Stack(kernel, stack_words)
        self.scalars = [parameter.name for parameter in kernel.parameters]  # By register number.
        self.bases: dict[Buffer, str] = {}
        numbered = list(enumerate(walk(kernel.regions)))
        epilogues = {i + 1 for i, (_, loop) in numbered if loop and loop.epilogue}
        self.last_use = {
            buffer: i
            for i, (block, _) in numbered
            if i not in epilogues
            for buffer in block.buffers()
        }
        self.last_loop = max((i for i, (_, loop) in numbered if loop), default=0)
        self.constants = ""  # The register that points at the pool.
        self.place = ""  # The user's line that is in hand.

    def _claim(self, purpose: str) -> str:
        """One block's purpose gets the register that it had in an earlier block."""
        if purpose not in self.scalars[len(self.kernel.parameters) :]:
            if len(self.scalars) == self.most_pointers:
                raise LanesmithError(
                    f"{self.place}the kernel needs over {self.most_pointers} general registers for "
                    "its arguments, tables and loops; use fewer arrays, or join tables into one"
                )
            self.scalars.append(purpose)
        return f"x{self.scalars.index(purpose, len(self.kernel.parameters))}"

    def enter(self) -> Iterator[Line]:
        if self.pool.has_constants:
            self.constants = self._claim("the table of constants")
            yield from _point_at_pool(self.constants, 0, "constants")
        yield from self.stack.open()

    def region(self, region: Region, number: int) -> Iterator[Line]:
        """`number` is that of its first block."""
        if isinstance(region, Loop):
            yield from self._loop(region, number + bool(region.preheader))
        else:
            yield from self._find_buffers(region, None, number)
            yield from self._code(region)

    def _code(self, block: Block) -> Iterator[Line]:
        nodes = block.nodes if self.with_code else ()
        return (self._instruction(node) for node in nodes if not _does_nothing(node))

    def _loop(self, loop: Loop, number: int) -> Iterator[Line]:
        """`number` is that of its body, and gives the labels."""
        top, end, epilogue = (2 * number + i for i in (1, 2, 3))
        if not isinstance(loop.count, int):
            count = self.kernel.parameters.index(loop.count)
            yield line("cbz", f"x{count}, {end}f", "loop")
        if loop.preheader:
            yield from self.region(loop.preheader, number - 1)
        yield from self._find_buffers(loop.body, loop, number)
        start, count_down = self._counting(loop, number, epilogue)
        yield from start
        yield Line(".p2align", "4")
        yield Line(f"{top}:")
        yield from self._code(loop.body)
        for buffer, stride in loop.strides.items():
            if not 0 <= stride <= _MAX_ADD:
                raise LanesmithError(f"{buffer.name} can advance by 0 to {_MAX_ADD} bytes")
            if base := self.bases.get(buffer):
                yield line("add", f"{base}, {base}, #{stride}", f"advance {buffer.name}")
        yield from count_down
        yield line("b.ne", f"{top}b", "loop")
        may_skip = not isinstance(loop.count, int)
        if loop.epilogue:
            yield from [Line(f"{epilogue}:")] * may_skip
            yield from self._code(loop.epilogue)
        if may_skip:
            yield Line(f"{end}:")

    def _counting(self, loop: Loop, number: int, epilogue: int) -> tuple[list[Line], list[Line]]:
        """What comes before the loop, and what sets the flags for its branch."""
        if isinstance(loop.count, int):
            count = self._claim("iterations left")
            start = [_set_count(count, loop.count - loop.ahead)]
        else:
            count, start = f"x{self.kernel.parameters.index(loop.count)}", []
            if self.last_loop > number:
                original, count = count, self._claim("iterations left")
                start = [line("mov", f"{count}, {original}", "loop")]
            if loop.ahead:
                start.append(line("subs", f"{count}, {count}, #{loop.ahead}", "loop"))
                start.append(line("b.eq", f"{epilogue}f", "loop"))
        return start, [line("subs", f"{count}, {count}, #1", "loop")]

    def _find_buffers(self, block: Block, loop: Loop | None, number: int) -> Iterator[Line]:
        """Give each buffer of the block a base register. One that advances must keep its
        argument for later blocks."""
        self.place = place_of(block.nodes)
        self.bases = {}
        tables = 0
        for buffer in _pointed_at(block):
            self.place = place_of(node for node in block.nodes if node.buffer == buffer)
            if buffer.parameter.contents:
                tables += 1
                self.bases[buffer] = base = self._claim(f"a block's table {tables}")
                yield from _point_at_pool(base, self.pool.offset_of_table(buffer), buffer.name)
                continue
            argument = f"x{self.kernel.parameters.index(buffer.parameter)}"
            if buffer.index is not None:
                base = self._claim(buffer.name)
                address = f"[{argument}, #{8 * buffer.index}]"
                yield line("ldr", f"{base}, {address}", buffer.name)
            elif loop and buffer in loop.strides and self.last_use[buffer] > number:
                base = self._claim(f"{buffer.name}, advancing")
                yield line("mov", f"{base}, {argument}", buffer.name)
            else:
                base = argument
            self.bases[buffer] = base

    def _instruction(self, node: Node) -> Line:
        instruction = instruction_of(node)
        operands = instruction.operands.format(
            *(arg.location.number for arg in node.args if arg.location),
            d=node.location and node.location.number,
            r="x" if node.shape.bits == 64 else "w",
            t=_ARRANGEMENT[node.shape.bits],
            g=_ARRANGEMENT.get(node.immediate),
            i=node.immediate,
            address=self._address(node),
        )
        operands = _narrowed(operands) if node.shape.is_partial_vector else operands
        return Line(instruction.name, operands, instruction.timing_class, node=node)

    def _address(self, node: Node) -> str:
        if node.buffer == LOCALS:
            base, offset = "sp", self.stack.locals + node.immediate
        elif node.buffer:
            base, offset = self.bases[node.buffer], node.immediate
        elif node.op.role is Role.CONSTANT:
            base, offset = self.constants, self.pool.offset_of_constant(node)
        elif (slot := self.stack.spill(node)) is not None:
            base, offset = "sp", slot
        else:
            return ""
        if not 0 <= offset <= (most := MAX_SCALED_OFFSET * node.shape.size):
            where = node.label.origin or node.label.step
            raise LanesmithError(f"{where}: this reaches offset {offset}; the range is 0 to {most}")
        return f"[{base}, #{offset}]"

    def register_map(self) -> list[tuple[str, str]]:
        rows = [(f"x{number}", purpose) for number, purpose in enumerate(self.scalars)]
        stack = self.stack
        for file in (file for file in (GENERAL, VECTOR) if stack.working[file]):
            names = _ranges(file.prefix, stack.working[file])
            rows.append((names, "working values, not cleared on return"))
        if stack.size:
            files = (file for file in (GENERAL, VECTOR) if stack.saved(file))
            saved = ", ".join(_ranges(file.saved_prefix, stack.saved(file)) for file in files)
            uses = [f"{saved} saved"] if saved else []
            if stack.size > stack.working_start:
                uses.append(
                    f"{stack.size - stack.working_start} of working values, wiped on return"
                )
            rows.append(("stack", f"{stack.size} bytes: {'; '.join(uses)}"))
        return rows


def _does_nothing(node: Node) -> bool:
    is_copy = node.op.role is Role.COMPUTE and node.op.meaning is None
    return node.is_carry or (is_copy and node.location == node.args[0].location)


def _pointed_at(block: Block) -> list[Buffer]:
    return sorted(set(block.buffers()) - {LOCALS}, key=lambda buffer: buffer.name)


class _CrowdedFunction(_Function):
    """Arguments and the counter live on the stack. See `CARRIERS`."""

    def __init__(self, kernel: Kernel, *, with_code: bool) -> None:
        super().__init__(kernel, with_code=with_code, stack_words=len(kernel.parameters) + 1)
        self.scalars = [f"{name}, until it is put on the stack" for name in self.scalars]

    def enter(self) -> Iterator[Line]:
        yield from self.stack.open()
        for i, parameter in enumerate(self.kernel.parameters):
            yield line("str", f"x{i}, {self.stack.word(i)}", parameter.name)

    def _find_buffers(self, block: Block, loop: Loop | None, number: int) -> Iterator[Line]:
        self.bases = {buffer: f"x{i}" for i, buffer in enumerate(_pointed_at(block))}
        needed = len(self.bases) + has_constants(block) + bool(loop)
        if needed > self.most_pointers or any(b.index is not None for b in self.bases):
            raise LanesmithError("a block that carries scalars has too many pointers")
        for buffer, base in self.bases.items():
            if buffer.parameter.contents:
                yield from _point_at_pool(base, self.pool.offset_of_table(buffer), buffer.name)
            else:
                address = self.stack.word(self.kernel.parameters.index(buffer.parameter))
                yield line("ldr", f"{base}, {address}", buffer.name)
        if has_constants(block):
            self.constants = f"x{len(self.bases)}"
            yield from _point_at_pool(self.constants, 0, "constants")

    def _counting(self, loop: Loop, number: int, epilogue: int) -> tuple[list[Line], list[Line]]:
        if not isinstance(loop.count, int):
            raise LanesmithError("a kernel that carries scalars can have only loops of fixed count")
        count = f"x{self.most_pointers - 1}"  # Free between iterations.
        operands = f"{count}, {self.stack.word(len(self.kernel.parameters))}"
        store = line("str", operands, "loop")
        fetch = line("ldr", operands, "loop")
        count_down = line("subs", f"{count}, {count}, #1", "loop")
        return [_set_count(count, loop.count), store], [fetch, count_down, store]
