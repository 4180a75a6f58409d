"""`lanesmith regenerate`."""

import signal
from contextlib import closing
from pathlib import Path

import click


@click.command()
@click.argument("recipe_file", metavar="RECIPES")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if a file is out of date.")
def regenerate(*, recipe_file: str, check: bool) -> None:
    """Write every kernel that a recipe file lists.

    \b
    Examples:
      lanesmith regenerate kernels/kernels.toml
      lanesmith regenerate --check kernels/kernels.toml
    """
    from lanesmith.cli.terminal import progress_bar
    from lanesmith.pipeline import manifest
    from lanesmith.pipeline.outputs import headers_of

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the workers end too.
    recipes = manifest.read_recipes(Path(recipe_file))
    texts: dict[Path, str] = {}
    with progress_bar("Generating") as progress, closing(manifest.generate_all(recipes)) as made:
        for path, text in made:
            texts[path] = text
            progress(len(texts), len(recipes))
    texts |= headers_of(recipes)
    outdated, strays = manifest.outdated(texts), manifest.strays(recipes)
    if not check:
        manifest.write_all({path: texts[path] for path in outdated})
    for path in outdated:
        state = "stale" if path.exists() else "missing"
        click.echo(f"{path} is {state}" if check else f"wrote {path}")
    for path in strays:
        click.echo(f"{path} has no recipe")
    if check and (outdated or strays):
        raise SystemExit(1)
    if not outdated:
        click.echo(f"up to date: {len(recipes)} of {len(recipes)}")
