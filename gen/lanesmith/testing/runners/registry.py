"""The runner for each instruction set. Its emulator is optional, so it is imported when needed."""

from importlib import import_module
from importlib.util import find_spec

from lanesmith.errors import LanesmithError
from lanesmith.testing.runners.interface import Runner

# By target: the emulator's package, and the systems that it exists for if those are few.
_EMULATORS = {
    "aarch64": ("unicorn", ""),
    "x86_64": ("bochscpu-python", " (on x86-64 Linux, it needs glibc 2.35 or later)"),
}


def find_runner(target: str) -> Runner:
    package, limit = _EMULATORS[target]
    if find_spec(package.removesuffix("-python")) is None:
        raise LanesmithError(
            f"calling this kernel needs {package}; install it with: "
            f"pip install 'lanesmith[testing]'{limit}"
        )
    runner: Runner = import_module(f"{__package__}.{target}.emulator").RUNNER
    return runner
