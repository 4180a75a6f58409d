"""The bound of section 4.2 of Lehmann's thesis on four-way SHA-256 for the Cortex-A72 (2021).

It adds up count / throughput over the kinds of operation, and ignores loads, stores and latency.
No kind overlaps another in it, so a good schedule runs faster than this "bound".
"""

from collections.abc import Iterable

from lanesmith.analysis.pricing import Priced, Work, work_of
from lanesmith.cores import load_core
from lanesmith.targets.aarch64.classify import Step

# The thesis's table 4.4, for one block.
_OPERATIONS = {
    "xor": Step("vector_alu", 1184),
    "add": Step("vector_alu", 464),
    "and": Step("vector_alu", 320),
    "shift left": Step("vector_shift", 672),
    "shift right": Step("vector_shift", 480),
    "transpose": Step("vector_permute", 64),
    "zip": Step("vector_permute", 64),
    "reverse": Step("vector_permute", 64),
}


def thesis_reference() -> float:
    """The thesis's own result, which is for the Cortex-A72 whatever core is being analysed."""
    core = load_core("cortex-a72")
    return _one_after_another(work_of(step, core) for step in _OPERATIONS.values())


def thesis_bound(code: Iterable[Priced]) -> float:
    return _one_after_another(
        work
        for priced in code
        if not (priced.instruction.accesses_memory or priced.instruction.is_branch)
        for work in priced.work
    )


def _one_after_another(work: Iterable[Work]) -> float:
    return sum((cycles / len(pipes) for pipes, cycles in work), 0.0)
