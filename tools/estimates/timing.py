"""The measured cycles of a function, from `stopwatch.c`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lanesmith.toolchain import compilers
from lanesmith.toolchain.assembler import Source, assemble
from lanesmith.toolchain.commands import output_of

BUFFER, POINTERS = "b", "p"


@contextmanager
def linked(source: Source) -> Iterator[Path]:
    with TemporaryDirectory(prefix="lanesmith-") as folder:
        code, library = Path(folder, "code.o"), Path(folder, "code.so")
        code.write_bytes(assemble(source))
        command: list[str | Path] = [compilers.host_gcc(), "-shared", "-nostdlib", code]
        output_of(f"link {source.path}", [*command, "-o", library])
        yield library


def cycles_of(library: Path, symbol: str, arguments: Sequence[str]) -> float:
    program = Path(__file__).with_name("stopwatch.c")
    stopwatch = compilers.build("stopwatch", compilers.host_gcc(), ["-O2", program, "-ldl"])
    return float(output_of(f"time {symbol}", [stopwatch, library, symbol, *arguments]))
