"""The code blocks of the manual."""

import re

from support.paths import ROOT


def blocks(page, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())
    assert found, f"{page} has no {language} example"
    return found
