"""Tables in Markdown, and their places in a page."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lanesmith.bench.instances import OPERATIONS
from lanesmith.bench.signing import Comparison
from lanesmith.errors import LanesmithError
from lanesmith.files import read_text, write_text

TITLES = [operation.capitalize() for operation in OPERATIONS]

_MAX_PAGE_BYTES = 1 << 20


def read_page(page: Path) -> str:
    return read_text(page, _MAX_PAGE_BYTES)


def rewrite(page: Path, contents: Mapping[str, str]) -> None:
    write_text(page, fill(read_page(page), contents))


def fill(page: str, contents: Mapping[str, str]) -> str:
    for name, text in contents.items():
        begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
        found = re.search(f"{begin}(.*?){end}", page, re.DOTALL)
        if found is None:
            raise LanesmithError(f"the page lacks the markers {begin} and {end}")
        page = f"{page[: found.start(1)]}\n{text}\n{page[found.end(1) :]}"
    return page


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    return "\n".join(table_lines(headers, rows, labels))


def table_lines(
    headers: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1
) -> Iterator[str]:
    """The columns after the first `labels` are aligned to the right."""
    yield f"| {' | '.join(headers)} |"
    yield "|" + "---|" * labels + "--:|" * (len(headers) - labels)
    yield from (f"| {' | '.join(row)} |" for row in rows)


def count(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}"


def usage_table(comparisons: Sequence[Comparison]) -> str:
    rows = (
        [
            each.instance.name,
            *("-" if n is None else f"{n:.1%}" for n in map(each.useful_lanes, OPERATIONS)),
            *(f"{size / 1024:.1f}" for size in each.signing_code),
        ]
        for each in comparisons
    )
    lanes = [f"Lanes, {operation}" for operation in OPERATIONS]
    return table(["Instance", *lanes, "FORS, KB", "Hypertree, KB", "Peak, KB"], rows)
