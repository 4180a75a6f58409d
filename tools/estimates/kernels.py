"""Generated kernels: their measured cycles beside the estimates that `analyze` prints."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lanesmith.analysis.analyze import analyze
from lanesmith.cores import Core
from lanesmith.errors import LanesmithError
from lanesmith.toolchain.assembler import read_source
from tools.estimates.timing import BUFFER, POINTERS, cycles_of, linked

_PROTOTYPE = re.compile(r"^// void (\w+)\((.*)\)$", re.MULTILINE)
_TITLES = {"avx512": "AVX-512 (", "sha2": "and SHA-NI."}  # As headers name them.
_FEW, _MANY = 8, 16  # Iterations. Their data stays in the first cache.


class Row(NamedTuple):
    name: str
    unit: str
    measured: float
    estimate: float

    @property
    def error(self) -> float:
        return self.estimate / self.measured - 1


def rows_of(file: Path, name: str, core: Core, has: frozenset[str]) -> Iterator[Row]:
    """Nothing if it needs an extension that this machine does not have."""
    source = read_source(file, target=core.target)
    if (prototype := _PROTOTYPE.search(source.text)) is None:
        raise LanesmithError(f"{file} has no header with a prototype, as generated files do")
    needs = source.text[: source.text.find("#if")]
    if any(title in needs and each not in has for each, title in _TITLES.items()):
        return
    symbol, declarations = prototype[1], prototype[2].split(", ")
    (function,) = analyze(source, core, None, [symbol])
    with linked(source) as library:

        def measured(count: int) -> float:
            return cycles_of(library, symbol, [_argument(each, count) for each in declarations])

        yield Row(name, "call", measured(1), (function.whole_call or function.call).board_estimate)
        if function.loops and not function.whole_call:
            each = (measured(_MANY) - measured(_FEW)) / (_MANY - _FEW)
            estimate = sum(loop.iteration.board_estimate for loop in function.loops)
            yield Row(name, "iteration", each, estimate)


def _argument(declaration: str, count: int) -> str:
    if "*" in declaration and "[" in declaration:
        return POINTERS
    return BUFFER if "*" in declaration or "[" in declaration else str(count)
