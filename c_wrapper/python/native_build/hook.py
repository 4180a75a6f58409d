"""Hatchling's build hook: puts the compiled C library into the wheel."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class NativeLibrary(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            _build()
            return
        self._folder = TemporaryDirectory(prefix="lanesmith-")
        _build(self._folder.name)
        for name in ("liblanesmith.so", "declarations.py"):
            built = str(Path(self._folder.name, name))
            build_data["force_include"][built] = f"lanesmith_sphincs/_native/{name}"
        build_data["pure_python"] = False
        # The library uses nothing of Python's, so one wheel serves every version.
        build_data["tag"] = f"py3-none-{_platform()}"


def _build(*arguments: str) -> None:
    command = [sys.executable, str(Path(__file__).with_name("library.py")), *arguments]
    status = subprocess.run(command, check=False).returncode
    if status != 0:
        sys.exit(status)  # It has said why.


def _platform() -> str:
    """Only an audit of the finished wheel may claim manylinux or musllinux."""
    return next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
