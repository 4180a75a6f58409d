"""Takes the manual's picture of the report. `make report-picture` runs this."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from report.pages import report
from support.browser import chromium

WIDTH = 1100


def picture():
    """The timeline, with the pointer on an instruction, and the schedules below it."""
    with TemporaryDirectory() as folder, chromium() as browser:
        with browser.open(report(Path(folder)).path, WIDTH) as tab:
            tab.resize(WIDTH, round(tab.box("#bounds")["bottom"]) + 12)
            tab.of("#pipes", "focus()")
            tab.press(*["ArrowRight"] * 20)
            tab.of("#pipes", "style.outline = 'none'")
            return tab.screenshot()


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(picture())
