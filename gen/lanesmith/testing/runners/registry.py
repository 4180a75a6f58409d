"""The runner for each instruction set. Its emulator is optional, so it is imported when needed."""

from importlib import import_module
from importlib.util import find_spec

from lanesmith.errors import LanesmithError
from lanesmith.testing.runners.interface import Runner

_PACKAGES = {"aarch64": "unicorn", "x86_64": "bochscpu-python"}  # Of each target's emulator.


def find_runner(target: str) -> Runner:
    package = _PACKAGES[target]
    if find_spec(package.removesuffix("-python")) is None:
        raise LanesmithError(
            f"calling this kernel needs {package}; install it with: "
            "pip install 'lanesmith[testing]'"
        )
    runner: Runner = import_module(f"{__package__}.{target}.emulator").RUNNER
    return runner
