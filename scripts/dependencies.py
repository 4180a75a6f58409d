"""Tries the requirements of pyproject.toml where the usual set-up does not."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import tomli
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]

# Debian 12 on AArch64. pip does not take one manylinux tag to imply the older ones.
BOARD = {"sys_platform": "linux", "platform_machine": "aarch64", "python_version": "3.11"}
BOARD_TAGS = ["manylinux2014_aarch64", *(f"manylinux_2_{minor}_aarch64" for minor in range(17, 37))]
NOT_FOR_TESTS = {"import-linter"}  # It would need a newer rich than we do.


def requirements() -> tuple[list[Requirement], list[Requirement]]:
    """What users need, with every extra; and the pinned tools."""
    project = tomli.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    pinned = extras.pop("dev")
    needed = [*project["dependencies"], *(each for extra in extras.values() for each in extra)]
    outside = [each for each in map(Requirement, needed) if each.name != project["name"]]
    return outside, list(map(Requirement, pinned))


def applying(wanted: Iterable[Requirement], system: dict[str, str]) -> list[str]:
    """pip would judge the markers by this machine."""
    kept = (each for each in wanted if each.marker is None or each.marker.evaluate(system))
    return [f"{each.name}{each.specifier}" for each in kept]


def oldest(needed: Iterable[Requirement], pinned: Iterable[Requirement]) -> list[str]:
    """Each requirement at its floor, and the tools that are none of them."""
    needed = list(map(Requirement, applying(needed, {})))
    floors = {
        each.name: f"{each.name}=={clause.version}"
        for each in needed
        for clause in each.specifier
        if clause.operator == ">="
    }
    for each in needed:
        if each.name not in floors:
            raise click.ClickException(f"pyproject.toml gives {each.name} no oldest version")
    left_out = NOT_FOR_TESTS | floors.keys()
    return [*floors.values(), *(str(each) for each in pinned if each.name not in left_out)]


def resolve(wanted: Iterable[str], *options: str) -> list[str]:
    """The versions of the wheels that pip would install for the board's Python."""
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        trial = ["install", "--dry-run", f"--target={folder}", f"--report={report}"]
        wheels = ["--only-binary=:all:", f"--python-version={BOARD['python_version']}"]
        pip(sys.executable, *trial, *wheels, *options, *wanted)
        found = [each["metadata"] for each in json.loads(report.read_bytes())["install"]]
    return [f"{each['name']}=={each['version']}" for each in found]


def run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT, check=False).returncode != 0:
        raise click.ClickException("pip or venv failed, as it says above")


def pip(python: str | Path, *arguments: str) -> None:
    run(python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=click.Path(path_type=Path, resolve_path=True))
def install_oldest(folder: Path) -> None:
    """Make FOLDER an environment with the oldest versions that are allowed."""
    python = folder / "bin/python"
    run(sys.executable, "-m", "venv", folder)
    pip(python, "install", "--editable", ".", *oldest(*requirements()))
    # Python's environments have lacked it since 3.12, so nothing may rely on it.
    pip(python, "uninstall", "--yes", "setuptools")


@main.command()
def find_wheels() -> None:
    """Fail unless Debian 12 on AArch64 can install everything without compiling it."""
    needed, pinned = requirements()
    for title, wanted in (("user's", needed), ("developer's", needed + pinned)):
        # pip takes the newest version even if it has to compile it, so an older wheel is no help.
        newest = resolve(applying(wanted, BOARD))
        resolve(newest, *(f"--platform={tag}" for tag in BOARD_TAGS))
        click.echo(f"All of a {title} {len(newest)} packages have wheels for Debian 12 on AArch64.")


if __name__ == "__main__":
    main()
