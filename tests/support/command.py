"""`lanesmith` inside the test's own process, which saves the time that its imports take."""

import shlex

import pytest
from click.testing import CliRunner

from lanesmith.cli.main import main


def lanesmith(*arguments, status=0):
    """As `tools.run`: expect the exit `status` (None for any), and return stdout and stderr."""
    words = [str(argument) for argument in arguments]
    result = CliRunner().invoke(main, words, prog_name="lanesmith", catch_exceptions=False)
    if status is not None and result.exit_code != status:
        pytest.fail(
            f"lanesmith {shlex.join(words)}\nexited with {result.exit_code}, not {status}\n"
            f"{result.output}",
            pytrace=False,
        )
    return result
