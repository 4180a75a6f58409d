"""Printing reports. Users' names pass through here, so nothing is read as markup."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler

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
def showing_notes() -> Iterator[None]:
    """What the generator logs goes to standard error afterwards, clear of any progress bar."""
    logger, kept = logging.getLogger("lanesmith"), BufferingHandler(capacity=sys.maxsize)
    logger.setLevel(logging.INFO)
    logger.addHandler(kept)
    try:
        yield
    finally:
        logger.removeHandler(kept)
    for record in kept.buffer:
        click.echo(record.getMessage(), err=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, float], None]]:
    """Yields a function of (done, total). The bar shows only if standard error is a terminal."""
    errors = Console(stderr=True)
    if not errors.is_terminal:  # In older versions of rich, even a disabled bar ends a line.
        yield lambda *_: None
        return
    with Progress(console=errors, transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
