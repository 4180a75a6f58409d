"""Printing reports. Users' names pass through here, so nothing is read as markup."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import Progress
from rich.table import Table


def console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def table(*headers: str, numeric: tuple[int, ...] = ()) -> Table:
    """A table whose cells wrap on a narrow terminal instead of being cut off."""
    result = Table(box=None, pad_edge=False)
    for index, header in enumerate(headers):
        result.add_column(header, justify="right" if index in numeric else "left", overflow="fold")
    return result


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, float], None]]:
    """Yields a function of (done, total). The bar shows only if standard error is a terminal."""
    errors = Console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
