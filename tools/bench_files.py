"""Rewrites the committed files that hold the benchmark's figures. dev.mk runs this."""

from pathlib import Path

import click

from lanesmith.bench.records import RECORDED
from lanesmith.cli.terminal import progress_bar
from lanesmith.errors import LanesmithError
from tools import ntt_page
from tools.baseline import write_baseline
from tools.speed_page import PARTS, write_page


@click.command()
@click.argument("kind", type=click.Choice(["baseline", "docs", "ntt"]))
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(kind: str, file: Path, parts: tuple[str, ...]) -> None:
    """Example: python -m tools.bench_files docs docs/performance.md"""
    try:
        if kind == "baseline":
            write_baseline(file)
        elif kind == "ntt":
            click.echo(ntt_page.write_page(file))
        else:
            with progress_bar("Counting") as progress:
                write_page(file, RECORDED, parts or list(PARTS), progress)
    except LanesmithError as error:
        click.echo(f"Error: {error}", err=True)
        raise SystemExit(2) from None
    click.echo(f"wrote {file}")


if __name__ == "__main__":
    main()
