"""Sample sources, and a reader for the pages that are made from them."""

import json
from html.parser import HTMLParser

import pytest

from lanesmith.bench.records import RECORDED
from support.command import lanesmith

OWN = """\
#include "shifts.h"
    .global rotate, total
rotate:
    stp d8, d9, [sp, #-16]!
    ldr q1, [x0]
    .rept SHIFTS
    shl v0.4s, v1.4s, #BY
    .endr
    str q0, [x0]
    ldp d8, d9, [sp], #16
    dmb ish
    b elsewhere
total:
    cbz x1, 2f
again:
    ldr x3, [x0], #8
    madd x2, x3, x3, x2
    subs x1, x1, #1
    b.ne again
2:  mov x0, x2
    ret
"""
MARKUP = "</script><!--<img src=x onerror=alert(1)>&amp;'{{7*7}}"


def write_own(folder):
    """Returns the arguments that name it."""
    (folder / "include").mkdir()
    (folder / "include/shifts.h").write_text("#define BY 7\n")
    (folder / "own.S").write_text(OWN)
    return ["own.S", "-I", "include", "-D", "SHIFTS=120"]


def write_markup(folder):
    """Markup in a file's name, a symbol, comments and a benchmark's names."""
    name = MARKUP.replace("/", "") + '".S'
    lines = [f'"{MARKUP}":', f"add x0, x0, #1 // {MARKUP}", "ret // leave"]
    (folder / name).write_text("\n".join(lines))
    record = json.loads(RECORDED.read_text())
    record["compiler"] = record["core"]["name"] = record["instances"][0]["name"] = MARKUP
    (folder / "bench.json").write_text(json.dumps(record))
    return [name, "--bench", "bench.json"]


def run_in(folder, *arguments, status=0):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return lanesmith(*arguments, status=status)


def report(folder, *arguments):
    run_in(folder, "report", *arguments)
    return Page(folder / "report.html")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.path = path
        self.tags = []
        self.scripts = []
        self.rows = []  # The text of each table row's cells.
        self._text = []
        self._open = None
        self.feed(path.read_text())
        self.text = " ".join("".join(self._text).split())
        self.drawing = json.loads(self.scripts[0])
        self.tracks = {track["name"]: track for track in self.drawing["tracks"]}

    def row(self, name):
        return next(cells[1:] for cells in self.rows if cells[0] == name)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th", "script"):
            self._open = self.scripts if tag == "script" else self.rows[-1]
            self._open.append("")

    def handle_endtag(self, tag):
        if tag in ("td", "th", "script"):
            self._open = None

    def handle_data(self, data):
        if self._open is not None:
            self._open[-1] += data
        if self._open is not self.scripts:
            self._text.append(data)
