"""`make help` shows only a user's targets, so the development page must list the rest."""

import re

from support.paths import ROOT


def test_the_page_names_every_target_of_the_maintainers():
    declared = re.findall(r"(?m)^\.PHONY: (.*)", (ROOT / "tools/dev.mk").read_text())
    targets = set(" ".join(declared).split())
    named = re.findall(r"`([\w-]+)`", (ROOT / "docs/design/development.md").read_text())
    assert "test-kernels" in targets
    assert targets - set(named) == set()
