"""How many SHA-256 compressions a run computed, useful or not, told from its instructions.

Nearly all of a compression's shifts to the right survive folding and any choice of instructions,
so they identify one in any kernel, and no list of kernels has to be kept.
"""

from collections import Counter

from lanesmith.analysis.program.costs import Model
from lanesmith.analysis.program.trace import Region
from lanesmith.targets.aarch64.decode import Decoded

_GENERATED = "lanesmith_"
_ROTATES = 6 * 64 + 4 * 48  # In the rounds and in the message schedule.
# Of the 672 rotates and shifts, a kernel keeps 384 or more. One loop may hold four compressions.
_SHIFTS_WHEN_FOLDED = 600


def lanes_run(region: Region, model: Model) -> float:
    """For the mean call. A four-way compression counts four, and a scalar one counts one."""
    stretches: Counter[tuple[str, int, int]] = Counter()
    rotates = 0
    for site, runs in region.runs.items():
        instruction = model.priced(site.word).instruction
        lanes = _lanes_shifted(instruction)
        if lanes and site.function.startswith(_GENERATED):
            # Kernels are unrolled, and a loop's body runs more often than what is hoisted from it.
            stretches[site.function, lanes, runs] += 1
        elif lanes and "ror" in instruction.text:
            rotates += runs
    unrolled = sum(
        lanes * runs * round(shifts / _SHIFTS_WHEN_FOLDED)
        for (_, lanes, runs), shifts in stretches.items()
    )
    return (unrolled + rotates / _ROTATES) / region.calls


def _lanes_shifted(instruction: Decoded) -> int:
    """The 32-bit words that an instruction shifts or rotates to the right."""
    if not instruction.operands:
        return 0
    result, last = instruction.operands[0].text, instruction.operands[-1].text
    if instruction.mnemonic in ("ushr", "usra", "sri"):
        return 4 if result.endswith(".4s") else 0
    shifts = instruction.mnemonic in ("ror", "lsr") or last.startswith(("ror", "lsr"))
    return int(shifts and result.startswith("w"))
