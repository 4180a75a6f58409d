"""Every relative link of the README and the manual leads to a file, and to a heading in it."""

import re

import pytest

from support.paths import ROOT

README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def links(page):
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\(([^)]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield ((page.parent / path).resolve() if path else page), anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    return [
        (path.name, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


@pytest.mark.parametrize(
    "page", [README, ROOT / "SECURITY.md", *MANUAL], ids=lambda page: str(page.relative_to(ROOT))
)
def test_the_links_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# qemu's `-d`\n[a](#qemus--d) [b](page.md#gone) [`c`](gone.md) `f[0](x)`\n")
    assert broken_links(page) == [("page.md", "gone"), ("gone.md", "")]


def test_the_readme_lists_every_page():
    assert set(MANUAL) - {path for path, _ in links(README)} == set()
