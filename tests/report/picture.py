"""Takes the manual's picture of the report. `make report-picture` runs this."""

import sys
from pathlib import Path

from report.pages import report
from support.browser import chromium

WIDTH = 1100


def picture(folder):
    """The timeline, with the cursor on an instruction, and the schedules below it."""
    page = report(folder)
    with chromium() as browser, browser.open(page.path, WIDTH) as tab:
        tab.resize(WIDTH, round(tab.box("#bounds")["bottom"]) + 12)
        tab.of("#pipes", "focus()")
        tab.press(*["ArrowRight"] * 12)
        while "is idle" in tab.of("#tip", "textContent"):
            tab.press("ArrowRight")
        tab.of("#pipes", "style.outline = 'none'")
        return tab.screenshot()


if __name__ == "__main__":
    scratch, output = map(Path, sys.argv[1:])
    output.write_bytes(picture(scratch))
