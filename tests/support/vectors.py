"""Published test vectors, which live outside the repository."""

import json
import os
from pathlib import Path

import pytest

from support.paths import ROOT

ABSENT = "the test vectors were absent"


def load(name):
    """Parse a JSON file of vectors, such as "acvp_keygen.json"; the suffix is optional."""
    directory = Path(os.environ.get("LANESMITH_VECTORS") or ROOT.parent / "shared" / "vectors")
    path = directory / f"{name.removesuffix('.json')}.json"
    if path.is_file():
        return json.loads(path.read_text(encoding="utf-8"))
    message = f"{ABSENT}: there is no {path}; set LANESMITH_VECTORS to their directory"
    if os.environ.get("CI"):
        pytest.fail(message, pytrace=False)
    pytest.skip(message, allow_module_level=True)
