"""Finds a kernel's description: a built-in one by its name, or a user's as `FILE.py:name`."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from pathlib import Path
from types import ModuleType

from lanesmith.algorithms.catalogue import Describer, describer
from lanesmith.api.definition import KernelDefinition, describe_once
from lanesmith.errors import LanesmithError, unknown
from lanesmith.files import read_text
from lanesmith.ir.graph import Kernel

MAX_SOURCE_BYTES = 16 << 20

_PACKAGE = str(Path(__file__).parents[1])
_MODULE = "_lanesmith_kernel_file"


def is_user_kernel(kernel: str) -> bool:
    return ":" in kernel or kernel.strip().lower().endswith(".py")


def source_file(kernel: str, folder: Path = Path()) -> Path | None:
    return folder / _split(kernel)[0] if is_user_kernel(kernel) else None


def describer_of(kernel: str, folder: Path = Path()) -> Describer:
    """A user's file is run, as an import would run it. Its path starts from `folder`."""
    if not is_user_kernel(kernel):
        return describer(kernel)
    file, name = _split(kernel)
    path = folder / file
    definitions, neighbours = _load(path, path.resolve(), read_text(path, MAX_SOURCE_BYTES))
    if not definitions:
        raise LanesmithError(f"{path} has no function marked @kernel")
    if not name:
        raise LanesmithError(f"name the kernel too, as in {file}:{next(iter(definitions))}")
    if name not in definitions:
        raise unknown(f"kernel of {path}", name, definitions)

    def described(vector_bits: int) -> Kernel:
        with _running(path, neighbours):
            return describe_once(definitions[name], vector_bits)

    return described


def _split(kernel: str) -> tuple[str, str]:
    kernel = kernel.strip()
    file, _, name = (kernel, "", "") if kernel.lower().endswith(".py") else kernel.rpartition(":")
    if not file.lower().endswith(".py"):
        raise LanesmithError(f"{kernel!r:.100} is not of the form FILE.py:name")
    return file, name


@lru_cache(maxsize=8)
def _load(
    path: Path, _resolved: Path, text: str
) -> tuple[dict[str, KernelDefinition], dict[str, ModuleType]]:
    """The file's kernels, and the neighbours that it has imported."""
    neighbours: dict[str, ModuleType] = {}
    module = sys.modules[_MODULE] = ModuleType(_MODULE)  # Dataclasses look their module up.
    module.__file__ = str(path)
    with _running(path, neighbours):
        exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))
    found = vars(module).items()
    return {name: each for name, each in found if isinstance(each, KernelDefinition)}, neighbours


@contextmanager
def _importing_from(folder: Path, neighbours: dict[str, ModuleType]) -> Iterator[None]:
    """Each file keeps its own neighbours, since another folder may have some of the same names.

    No bytecode is written: Python would trust it after an edit within the same second.
    """
    known, search_path, no_bytecode = set(sys.modules), sys.path, sys.dont_write_bytecode
    sys.path, sys.dont_write_bytecode = [str(folder), *search_path], True
    sys.modules.update(neighbours)
    try:
        yield
    finally:
        roots = {Path(entry).resolve() for entry in sys.path if entry not in search_path} | {folder}
        names = [name for name in sys.modules.keys() - known if _is_found_in(roots, name)]
        neighbours.update({name: sys.modules.pop(name) for name in names})
        sys.path, sys.dont_write_bytecode = search_path, no_bytecode


def _is_found_in(roots: set[Path], name: str) -> bool:
    top = name.partition(".")[0]
    spec = getattr(sys.modules.get(top), "__spec__", None)
    if spec is None or top == "lanesmith":
        return False
    places = spec.submodule_search_locations or [spec.origin] * spec.has_location
    return any(Path(place).parent.resolve() in roots for place in places)


@contextmanager
def _running(path: Path, neighbours: dict[str, ModuleType]) -> Iterator[None]:
    """The file can import its neighbours. What it prints stays out of the assembly."""
    folder, here = path.resolve().parent, Path.cwd()
    try:
        with _importing_from(folder, neighbours), redirect_stdout(sys.stderr):
            yield
    except SyntaxError as error:
        raise LanesmithError(f"{error.filename or path}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever the user's code raises
        raise LanesmithError(_at_users_line(error, path, str(folder))) from None
    finally:
        os.chdir(here)  # The command's relative paths must mean what they did.


def _at_users_line(error: BaseException, path: Path, folder: str) -> str:
    def is_users(file: str) -> bool:
        is_near = file.startswith(folder) and "site-packages" not in file[len(folder) :]
        return file == str(path) or (is_near and not file.startswith(_PACKAGE))

    text = str(error) if isinstance(error, LanesmithError) else f"{type(error).__name__}: {error}"
    frames = [each for each in traceback.extract_tb(error.__traceback__) if is_users(each.filename)]
    if not frames or is_users(text.split(":")[0]):
        return text
    where = frames[-1]
    return f"{where.filename}:{where.lineno}: {text}" + (
        f"\n    {where.line}" if where.line else ""
    )
