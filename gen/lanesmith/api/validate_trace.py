"""Runs a kernel's loops as plain Python loops, and compares the results.

The runs of a body show what it computes from then on, but not what its variables hold afterwards
when the count is smaller than the runs, or zero.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from random import Random

from lanesmith.api.iterations import Iterations
from lanesmith.api.tracing import Unrolling, tracing
from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Kernel, Node
from lanesmith.ir.interpreter import evaluate, run
from lanesmith.ir.labels import Origin

_MOST_ITERATIONS = 65
_OPERATIONS = 2_000  # Roughly, in the longest unrolled run.
_MOST_COMBINATIONS = 81


def require_faithful(
    kernel: Kernel,
    write: Callable[[], object],
    loops: Sequence[Iterations],
    origin: Origin,
    vector_bits: int,
) -> None:
    """`loops` has the trace of each of the kernel's loops."""
    for arguments, most in _trial_counts(kernel, loops):
        # A loop whose state never came to repeat ends rightly only if it runs whole.
        fixed = [
            min(each.loop.count, max(most, each.runs))
            for each in loops
            if isinstance(each.loop.count, int)
        ]
        with tracing(vector_bits) as k:
            k.unrolling = Unrolling(arguments, fixed)
            write()
        if not _agree(k.finish("", ""), _with_counts(kernel, fixed), arguments, vector_bits):
            raise LanesmithError(
                f"{origin}: this kernel's loops would not do what they do in Python; look for a "
                "body that swaps or copies variables, or that counts in Python, and for an "
                "iterator or list outside the function that it uses up or changes"
            )


def _trial_counts(
    kernel: Kernel, loops: Sequence[Iterations]
) -> Iterator[tuple[dict[str, int], int]]:
    """The counts that are arguments, and where fixed ones are cut short."""
    names = [each.name for each in kernel.parameters if not each.declared.is_pointer]
    runs = max((each.runs for each in loops if not isinstance(each.loop.count, int)), default=0)
    # Up to `runs`, each count can leave something else behind, for a later loop to meet or miss.
    counts = range(runs + 1)
    if len(counts) ** len(names) <= _MOST_COMBINATIONS:
        combinations = set(product(counts, repeat=len(names)))
    else:
        combinations = {(count,) * len(names) for count in counts} | {
            tuple(count if name == varied else others for name in names)
            for varied, count, others in product(names, counts, (0, runs))
        }
    for combination in sorted(combinations):
        yield dict(zip(names, combination, strict=True)), 0

    # A second line of defence, for state that the watch has missed.
    most = min(_OPERATIONS // max(1, sum(len(each.body) for each in loops)), _MOST_ITERATIONS)
    if most > max(runs, 2):
        yield dict.fromkeys(names, most), most


def _with_counts(kernel: Kernel, fixed: Sequence[int]) -> Kernel:
    counts = iter(fixed)
    return kernel.with_loops(
        lambda loop: replace(loop, count=next(counts)) if isinstance(loop.count, int) else loop
    )


def _agree(unrolled: Kernel, looping: Kernel, counts: Mapping[str, int], vector_bits: int) -> bool:
    random = Random(0)
    tokens: dict[object, int] = defaultdict(lambda: random.getrandbits(vector_bits))

    def token(node: Node, args: Sequence[int]) -> int:
        """One for each expression, since a mask or shift can hide a difference in true values."""
        if node.op.meaning is None:
            return evaluate(node, args)
        return tokens[node.computation, tuple(args)]

    buffers = (buffer for block in unrolled.blocks for buffer in block.buffers())
    first = {
        buffer.name: bytearray(random.randbytes(unrolled.size_of(buffer))) for buffer in buffers
    }
    second = {name: data.copy() for name, data in first.items()}
    run(unrolled, first, {}, token)
    try:
        run(looping, second, counts, token)
    except LookupError:
        return False
    return first == second
