"""The bound of section 4.2 of Lehmann's thesis on four-way SHA-256 for the Cortex-A72 (2021).

It adds up count / throughput over the kinds of operation, and ignores loads, stores and latency.
No kind overlaps another in it, so a good schedule runs faster than this "bound".
"""

from collections.abc import Iterable

from lanesmith.analysis.static.pricing import Priced, Work, work_of
from lanesmith.cores import load_core
from lanesmith.isa.decoded import Decoded, Step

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
# Those of the rounds, or of the message schedule: fast code nests the rotations of one of them.
_SIGMAS = ({2, 13, 22, 6, 11, 25}, {7, 18, 3, 17, 19, 10})
_MOST_DISTANCES = 18  # SHA-256 has twelve. Code that packs bit fields has nearly all 31.


def is_sha256(instructions: Iterable[Decoded]) -> bool:
    """Whether the code has SHA-256's rounds. Beside other code, the thesis's result is noise."""
    distinct = set(instructions)
    shifts = filter(None, (each.right_shift for each in distinct))
    distances = {shift.distance for shift in shifts if shift.distance is not None}
    rotates = any(distances >= each for each in _SIGMAS) and len(distances) <= _MOST_DISTANCES
    return rotates or any(each.sha256_rounds for each in distinct)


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
    return sum((cycles / len(pipes) for pipes, cycles, *_ in work), 0.0)
