"""Generated kernels: how to time them, and the estimates that `analyze` prints."""

import re
from collections.abc import Iterator
from pathlib import Path

from lanesmith.analysis.analyze import analyze
from lanesmith.cores import Core
from lanesmith.errors import LanesmithError
from lanesmith.toolchain.assembler import read_source
from tools.estimates.timing import BUFFER, POINTERS, Call, Case, link

_PROTOTYPE = re.compile(r"^// void (\w+)\((.*)\)$", re.MULTILINE)
_TITLES = {"avx512": "AVX-512 (", "sha2": "and SHA-NI."}  # As headers name them.
_FEW, _MANY = 1, 16  # Iterations. Their data stays in the first cache.


def cases(file: Path, core: Core, has: frozenset[str], library: Path) -> Iterator[Case]:
    """Nothing if it needs an extension that this machine does not have."""
    source = read_source(file, target=core.target)
    if (prototype := _PROTOTYPE.search(source.text)) is None:
        raise LanesmithError(f"{file} has no header with a prototype, as generated files do")
    needs = source.text[: source.text.find("#if")]
    if any(title in needs and each not in has for each, title in _TITLES.items()):
        return
    symbol, declarations = prototype[1], prototype[2].split(", ")
    (function,) = analyze(source, core, None, [symbol])
    link(source, library)

    def call(count: int) -> Call:
        return Call(library, symbol, tuple(_argument(each, count) for each in declarations))

    name = f"{file.parent.name}/{file.stem}"
    yield Case(name, "call", (function.whole_call or function.call).board_estimate, call(_FEW))
    if function.loops and not function.whole_call:
        estimate = sum(loop.iteration.board_estimate for loop in function.loops)
        yield Case(name, "iteration", estimate, call(_MANY), call(_FEW), _MANY - _FEW)


def _argument(declaration: str, count: int) -> str:
    if "*" in declaration and "[" in declaration:
        return POINTERS
    return BUFFER if "*" in declaration or "[" in declaration else str(count)
