"""`lanesmith bench`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lanesmith.cli.options import core_option, json_option, mca_option

if TYPE_CHECKING:
    from lanesmith.analysis.trace.costs import Model
    from lanesmith.analysis.trace.qemu import Command
    from lanesmith.bench.boards import Board

_DEFAULT_INSTANCE = "SLH-DSA-SHA2-128f"
_WITHOUT_PLUGINS = (
    "This qemu cannot load our plugin, so the run is followed through qemu's log. "
    "That gives the same counts, but is slower."
)


@click.command()
@click.option(
    "--params",
    "names",
    multiple=True,
    metavar="NAME",
    help="An instance, or sha2 or shake for a whole family. May be repeated.  "
    f"[default: {_DEFAULT_INSTANCE}]",
)
@core_option
@click.option(
    "--backend",
    metavar="NAME",
    help="The library's back end.  [default: the one that the core's usual board runs]",
)
@click.option(
    "--threads",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Also run on N threads, and give each one's share.",
)
@click.option(
    "--native",
    is_flag=True,
    help="Also time this machine's own build. On AArch64 that is always done, unless the "
    "back end needs an extension.",
)
@click.option(
    "--program",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="Run this AArch64 program instead, with the ARGS after --.",
)
@click.option(
    "--function",
    metavar="NAME",
    help="With --program: count only this function and what it calls.",
)
@click.option("--quick", is_flag=True, help="Leave out llvm-mca.")
@mca_option
@json_option
@click.argument("arguments", metavar="[-- ARGS]", nargs=-1, type=click.UNPROCESSED)
def bench(
    *,
    names: tuple[str, ...],
    core_name: str,
    backend: str | None,
    threads: int | None,
    native: bool,
    program: Path | None,
    function: str | None,
    quick: bool,
    mca_program: str | None,
    as_json: bool,
    arguments: tuple[str, ...],
) -> None:
    """Model the cycles of whole programs.

    Follows keygen, sign and verify under qemu, in our library and in its peers; or any program
    of your own.

    \b
    Examples:
      lanesmith bench
      lanesmith bench --core neoverse-n1 --params SLH-DSA-SHAKE-128f
      lanesmith bench --params sphincs-sha2-192s-robust --quick --threads 4
      lanesmith bench --program ./mine --function sign --json -- input.bin
    """
    if program is None and (function is not None or arguments):
        raise click.UsageError("--function and ARGS need --program; name instances with --params")
    if program is not None and (names or threads or native or backend is not None):
        raise click.UsageError(
            "--params, --backend, --threads and --native do not go with --program"
        )
    if quick and mca_program is not None:
        raise click.UsageError("--quick leaves out llvm-mca, so it does not go with --llvm-mca")

    from lanesmith.analysis.analyze import mca_for
    from lanesmith.analysis.trace import qemu
    from lanesmith.analysis.trace.costs import Model
    from lanesmith.bench.boards import board_for
    from lanesmith.cores import load_core
    from lanesmith.isa.registry import guest_for

    core = load_core(core_name)
    board = board_for(core, backend)
    model = Model(core, None if quick else mca_for(core, mca_program))
    if not qemu.has_plugins(guest_for(core)):
        click.echo(_WITHOUT_PLUGINS, err=True)
    if program is None:
        _library(names or [_DEFAULT_INSTANCE], threads or 1, native, model, board, as_json)
    else:
        _program(qemu.Command(program, arguments, cpu=board.emulated_cpu), function, model, as_json)


def _program(command: "Command", function: str | None, model: "Model", as_json: bool) -> None:
    from lanesmith.analysis.trace import qemu
    from lanesmith.bench.records import program_record
    from lanesmith.cli import bench_text
    from lanesmith.cli.terminal import print_json

    functions = [] if function is None else [function]
    (region,), _ = qemu.count(command, functions, show_output=True)
    cost = model.cost(region)
    if as_json:
        print_json(program_record(cost, model))
    else:
        bench_text.show_program(function or str(command.program), cost, model)


def _library(
    names: Sequence[str], threads: int, native: bool, model: "Model", board: "Board", as_json: bool
) -> None:
    from lanesmith.bench.instances import choose
    from lanesmith.bench.records import benchmark_record
    from lanesmith.bench.suite import run_suite
    from lanesmith.cli import bench_text
    from lanesmith.cli.terminal import print_json, progress_bar

    results = run_suite(choose(names), model, board, progress_bar, threads=threads, native=native)
    if as_json:
        print_json(benchmark_record(*results, model))
    else:
        bench_text.show_benchmark(*results, model)
