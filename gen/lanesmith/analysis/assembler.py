"""From assembly text to an ELF object, through a real preprocessor and assembler."""

import platform
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lanesmith.analysis import tools
from lanesmith.errors import LanesmithError
from lanesmith.files import read_text

MAX_SOURCE_BYTES = 16 << 20

_MAX_ERRORS_SHOWN = 10
# Every extension is let through, so that what a core lacks is reported instead of refused.
_GAS_FEATURES = "-Wa,-march=all"
_CLANG_FEATURES = "-Wa,-march=armv8.5-a+crypto+sha3+sm4+fp16+sve2"
_MACHO = "clang for Mach-O"
_DIRECTIVE = re.compile(
    r"""^[ \t]*\#(define\b|error\b|[ \t]*(include[ \t]*["<]|endif\b|define[ \t]+[A-Z_]))""",
    re.MULTILINE,
)
_OWN_INPUT = re.compile(r"<stdin>|\{standard input\}")
_EXHAUSTED = re.compile(
    r"out of memory|memory exhausted|size limit exceeded|can't allocate", re.IGNORECASE
)


@dataclass(frozen=True)
class Source:
    text: str
    path: Path  # Names it in messages. Its folder is searched for included files.
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE.


class Assembler(NamedTuple):
    name: str
    package: str
    command: tuple[str, ...]  # Empty if it is not installed.


@dataclass
class Rejected(Exception):
    complaint: str


def read_source(
    path: Path, include_dirs: tuple[Path, ...] = (), defines: tuple[str, ...] = ()
) -> Source:
    try:
        text = read_text(path, MAX_SOURCE_BYTES)
    except LanesmithError:
        if (text := _without_nul_comments(path)) == "":
            raise
    return Source(text, path, include_dirs, defines)


def _without_nul_comments(path: Path) -> str:
    """`clang -g` prints raw zero bytes in comments. Any other file that has one gives ""."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= MAX_SOURCE_BYTES:
            text = path.read_text("utf-8", errors="replace").replace("// \0", "//")
            return "" if "\0" in text else text
    return ""


def assemble(source: Source, *flags: str) -> bytes:
    """Try each installed assembler, since each has directives that the other refuses."""
    complaints = []
    for assembler in elf_assemblers():
        try:
            return assemble_with(assembler, source, *flags)
        except Rejected as rejection:
            complaints.append(rejection.complaint)
    raise LanesmithError(_explain(complaints[0], source.path))


def assemble_with(assembler: Assembler, source: Source, *flags: str) -> bytes:
    with TemporaryDirectory(prefix="lanesmith-") as folder:
        output = Path(folder, "code.o")
        command = [*assembler.command, *_options(source), *flags, "-c", "-o", str(output), "-"]
        outcome = tools.run(command, source.text + "\n", source.path.parent)
        if outcome.succeeded:
            return output.read_bytes()
    if _EXHAUSTED.search(outcome.errors):
        raise LanesmithError(
            f"{source.path} expands beyond the assembler's limits of "
            f"{tools.MEMORY_LIMIT_GIB} GiB of memory and {tools.FILE_LIMIT_MIB} MiB of output"
        )
    raise Rejected(outcome.errors)


def every_assembler() -> list[Assembler]:
    """Installed or not."""
    native = platform.system() == "Linux" and platform.machine() == "aarch64"
    gcc = shutil.which("aarch64-linux-gnu-gcc") or (shutil.which("gcc") if native else None)
    clang = shutil.which("clang")

    def command(program: str | None, *options: str) -> tuple[str, ...]:
        return (str(Path(program).absolute()), *options) if program else ()

    return [
        Assembler("gas", "gcc" if native else "gcc-aarch64-linux-gnu", command(gcc, _GAS_FEATURES)),
        Assembler("clang", "clang", command(clang, "--target=aarch64-linux-gnu", _CLANG_FEATURES)),
        Assembler(_MACHO, "clang", command(clang, "--target=arm64-apple-macos11", _CLANG_FEATURES)),
    ]


def elf_assemblers() -> list[Assembler]:
    """Those that are installed; at least one."""
    known = every_assembler()
    if found := [each for each in known if each.command and each.name != _MACHO]:
        return found
    raise LanesmithError(
        f"no AArch64 assembler found; install one with: sudo apt-get install {known[0].package} "
        "(clang works too)"
    )


def _options(source: Source) -> list[str]:
    for define in source.defines:
        if not re.match(r"[A-Za-z_]\w*($|=|\()", define):
            raise LanesmithError(f"cannot define {define!r}; write NAME or NAME=VALUE")
    # In a .s file, `# if it is zero` is a comment, so only clear signs call for the preprocessor.
    plain = source.path.suffix == ".s" and not source.defines and not _DIRECTIVE.search(source.text)
    return [
        *("-x", "assembler" if plain else "assembler-with-cpp"),
        *(f"-I{folder.absolute()}" for folder in (*source.include_dirs, Path())),
        *(f"-D{define}" for define in source.defines),
    ]


def errors_in(complaint: str, path: Path) -> list[str]:
    lines = [line for line in complaint.splitlines() if line.strip()]
    errors = [
        line for line in lines if re.search(r"\b(error|Info): ", line, re.IGNORECASE)
    ] or lines
    return [_OWN_INPUT.sub(lambda _: str(path), line[:300]) for line in errors]


def _explain(complaint: str, path: Path) -> str:
    errors = errors_in(complaint, path)
    shown = errors[:_MAX_ERRORS_SHOWN]
    if len(errors) > len(shown):
        shown.append(f"and {len(errors) - len(shown):,} more")
    return "\n".join([f"{path} does not assemble for AArch64:", *shown])
