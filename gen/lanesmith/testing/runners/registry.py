"""The runner in use."""

from importlib.util import find_spec

from lanesmith.errors import LanesmithError
from lanesmith.testing.runners.interface import Runner


def find_runner() -> Runner:
    if find_spec("unicorn") is None:
        raise LanesmithError(
            "calling a kernel needs unicorn; install it with: pip install 'lanesmith[testing]'"
        )
    from lanesmith.testing.runners.aarch64.runner import UnicornRunner

    return UnicornRunner()
