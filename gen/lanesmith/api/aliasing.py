"""What a kernel's arguments may share, and whether a value can be loaded again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Block, Buffer, Kernel, Loop, Node, Region, Role, walk


class _Access(NamedTuple):
    node: Node
    buffer: Buffer
    block: Block
    loop: Loop | None

    @property
    def stride(self) -> int:
        return self.loop.strides.get(self.buffer, 0) if self.loop else 0

    @property
    def is_store(self) -> bool:
        return self.node.op.role is Role.STORE

    def may_reach(self, other: "_Access") -> bool:
        """In some iteration of each, were both buffers one array."""
        return self._first() <= other._last() and other._first() <= self._last()

    def _first(self) -> int:
        return self.node.immediate

    def _last(self) -> float:
        if not (self.loop and self.stride):
            return self._first()
        count = self.loop.count
        return self._first() + self.stride * (count - 1) if isinstance(count, int) else float("inf")


def _accesses(regions: Sequence[Region]) -> list[_Access]:
    return [
        _Access(node, node.buffer, block, loop)
        for block, loop in walk(regions)
        for node in block.nodes
        if node.buffer
    ]


class _Latest:
    """Of one buffer's accesses, the last one added at each place."""

    def __init__(self, accesses: Iterable[_Access] = ()) -> None:
        self._still: dict[int, _Access] = {}
        self._moving: dict[tuple[int, int], _Access] = {}
        self._last: list[_Access] = []
        for access in accesses:
            self.add(access)

    def add(self, access: _Access) -> None:
        self._last = [access]
        if access.stride:
            self._moving[id(access.block), access.node.immediate] = access
        else:
            self._still[access.node.immediate] = access

    def near(self, other: _Access) -> list[_Access]:
        """Those that may be at its offset, and the very last."""
        offsets = self._still if other.stride else self._still.keys() & {other.node.immediate}
        return [*map(self._still.__getitem__, offsets), *self._moving.values(), *self._last]


def _later_pairs(
    first: Sequence[_Access], second: Sequence[_Access], order: dict[Node, int]
) -> Iterator[tuple[_Access, _Access]]:
    """Each store of `first`, with the accesses of `second` that can run after it and matter."""
    latest = _Latest(second)
    in_loop = {id(access.block): access for access in second if access.loop}
    for store in (access for access in first if access.is_store):
        for access in (*latest.near(store), in_loop.get(id(store.block))):
            if access and (
                order[access.node] > order[store.node]
                or (store.block is access.block and store.loop)
            ):
                yield store, access


def _sees(store: _Access, access: _Access, order: dict[Node, int]) -> bool:
    """Whether an access that can follow the store would meet it, in one array."""
    if store.block is not access.block or not store.loop:
        return store.may_reach(access)
    if store.stride != access.stride or not store.stride:
        return store.stride != access.stride or store.may_reach(access)
    iterations, rest = divmod(store.node.immediate - access.node.immediate, store.stride)
    count = store.loop.count
    is_later = iterations > 0 or (iterations == 0 and order[access.node] > order[store.node])
    return not rest and is_later and (not isinstance(count, int) or iterations < count)


def resolve_aliasing(kernel: Kernel) -> Kernel:
    """Arrays without `restrict` may be one array. Any overlap is fine if all loads come first."""
    accesses = _accesses(kernel.regions)
    order = {access.node: i for i, access in enumerate(accesses)}
    by_buffer: dict[Buffer, list[_Access]] = {}
    for access in (access for access in accesses if not access.buffer.parameter.restrict):
        by_buffer.setdefault(access.buffer, []).append(access)
    exposed = False
    for first, second in permutations(by_buffer.values(), 2):
        for store, access in _later_pairs(first, second, order):
            exposed = True
            if _sees(store, access, order):
                raise LanesmithError(
                    f"{access.node.label.origin}: this would go wrong if {access.buffer.name} and "
                    f"{store.buffer.name} were one array; declare one of them restrict"
                )
    return _in_place(kernel, list(by_buffer)) if exposed else kernel


def _in_place(kernel: Kernel, buffers: Sequence[Buffer]) -> Kernel:
    changed = {}
    for parameter in (buffer.parameter for buffer in buffers):
        others = " or ".join(b.name for b in buffers if b.parameter != parameter)
        contract = f"{parameter.contract}; may be {others}, but not overlap in part"
        changed[parameter] = replace(parameter, contract=contract, in_place=True)
    new = {buffer: Buffer(changed[buffer.parameter]) for buffer in buffers}
    blocks = []
    for block in kernel.blocks:
        nodes: dict[Node, Node] = {}
        for node in block.nodes:
            buffer = new.get(node.buffer, node.buffer) if node.buffer else None
            nodes[node] = replace(node, args=tuple(nodes[a] for a in node.args), buffer=buffer)
        blocks.append(Block(list(nodes.values())))

    def with_new_strides(loop: Loop) -> Loop:
        return replace(loop, strides={new.get(b, b): by for b, by in loop.strides.items()})

    parameters = tuple(changed.get(parameter, parameter) for parameter in kernel.parameters)
    return replace(kernel.with_blocks(blocks).with_loops(with_new_strides), parameters=parameters)


def reloadable(regions: Sequence[Region]) -> set[Node]:
    """The loads of the first of these regions, a block, that give the same in the last."""
    strides = regions[-1].strides if isinstance(regions[-1], Loop) else {}
    stores: dict[Buffer, _Latest] = defaultdict(_Latest)
    found = set()
    for access in reversed(_accesses(regions)):
        if access.is_store:
            stores[access.buffer].add(access)
        elif access.block is regions[0] and not strides.get(access.buffer):
            others = (buffer for buffer in stores if buffer != access.buffer)
            if all(map(access.buffer.is_apart_from, others)) and not (
                access.buffer in stores
                and any(store.may_reach(access) for store in stores[access.buffer].near(access))
            ):
                found.add(access.node)
    return found
