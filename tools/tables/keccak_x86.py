"""Keccak on x86-64: against AWS-LC's by the clock, OpenSSL's by the model, and the paper's."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lanesmith.analysis.analyze import FunctionReport, analyze, mca_for
from lanesmith.analysis.trace.costs import Model
from lanesmith.bench import peers
from lanesmith.bench.published import CABRAL_LOPEZ_CYCLES
from lanesmith.bench.signing import OURS, Progress
from lanesmith.bench.x86_64.contest import AWS_LC, PERMUTATIONS, prepare
from lanesmith.bench.x86_64.machine import Extensions, this_processor
from lanesmith.cores import load_core
from lanesmith.toolchain.assembler import read_source
from lanesmith.toolchain.cache import cached
from lanesmith.toolchain.commands import find, output_of
from tools.llvm import documented_mca
from tools.paths import KERNELS, PERFORMANCE_PAGE
from tools.tables.markdown import count, table
from tools.tables.measured import Pages, gain, machine_name, require_peers

CORES = ("zen4", "zen5", "skylake-x")
PAPERS_CORE = "skylake-x"

_ROUNDS = 24
_CRATE = ("openssl-src", "400.1.0")
_CRATE_SHA256 = "beb32669a3bd9a4c093f25e7a91a39e6ccc8cf66f60e5acc3c6e1dbd5140ee0e"


class Rival(NamedTuple):
    script: str
    symbol: str
    iterations: int
    ours: tuple[str, ...]  # The files that do the same work.


_OPENSSL = (
    Rival(
        "keccak1600-avx512",
        "__KeccakF1600",
        12,
        ("skylake-x/keccakf1600", "zen5/keccakf1600x1_words"),
    ),
    Rival("keccak1600x4-avx512vl", "keccak_1600_permute", 24, ("zen5/keccakf1600x4",)),
)


def _model(name: str) -> Model:
    core = load_core(name)
    return Model(core, mca_for(core, documented_mca()))


def against_aws_lc() -> str:
    contest = prepare("avx2")
    contest.effort = 2
    race = contest.permutations()
    require_peers(contest)
    rows = (
        [
            f"`{name}`",
            *(count(race.cycles(each, name)) for each in (OURS, AWS_LC)),
            gain(race.lead(name)),
        ]
        for name in PERMUTATIONS
    )
    figures = table(["Function", "Our cycles", "AWS-LC's", "Speed-up"], rows)
    return f"{figures}\n\nMeasured on {machine_name(contest, race)}."


def _openssl_file(script: str) -> Path:
    def write(folder: Path) -> None:
        scripts = peers.crate(*_CRATE, _CRATE_SHA256, "openssl/crypto") / "sha/asm"
        perl, program = find("perl", "sudo apt-get install perl"), scripts / f"{script}.pl"
        command = [perl, str(program), "elf", str(folder / "keccak.s")]
        output_of(f"run {program.name}", command, environment={"CC": "gcc"})

    return cached(f"{'-'.join(_CRATE)}-{script}", write) / "keccak.s"


def all_rounds(report: FunctionReport) -> float:
    """At the pace of our kernel's loop, which may leave the first and last rounds outside."""
    (loop,) = report.loops
    assert report.whole_call
    rounds = round(_ROUNDS * loop.iteration.instructions / report.whole_call.instructions)
    return loop.iteration.board_estimate * _ROUNDS / rounds


def _rows_against_openssl(core: str) -> Iterator[list[str]]:
    model = _model(core)
    for rival in _OPENSSL:
        source = read_source(_openssl_file(rival.script), target=model.core.target)
        (theirs,) = analyze(source, model.core, model.mca, [rival.symbol])
        their_cycles = theirs.loops[0].iteration.board_estimate * rival.iterations
        for path in (KERNELS / f"{file}.S" for file in rival.ours):
            ours = all_rounds(*analyze(read_source(path), model.core, model.mca))
            file = f"`{path.parent.name}/{path.stem}`"
            yield [core, file, count(ours), count(their_cycles), gain(their_cycles / ours)]


def against_openssl() -> str:
    rows = (row for core in CORES for row in _rows_against_openssl(core))
    return table(["Core", "Our file", "Our cycles", "OpenSSL's", "Speed-up"], rows, labels=2)


def against_the_paper() -> str:
    modelled = replace(prepare("avx512", _model(PAPERS_CORE)), effort=0.01).shake().modelled
    contest = prepare()
    race = contest.shake()
    rows = (
        [
            name.upper(),
            str(states),
            f"{theirs:.2f}",
            f"{modelled[operation]:.2f}",
            f"{race.cycles(OURS, operation):.2f}",
        ]
        for name, published in CABRAL_LOPEZ_CYCLES.items()
        for states, theirs in zip((1, 2, 4, 8), published, strict=True)
        for operation in [f"{name}x{states}"]
    )
    ours = ["Our kernels, modelled for Skylake-X", "Ours, measured"]
    figures = table(["Function", "States", "The paper's, on Skylake-X", *ours], rows)
    return f"{figures}\n\nMeasured on {machine_name(contest, race)}."


def tables(progress: Progress) -> Pages:
    """A processor without AVX-512 leaves the paper's table as it is."""
    writers = {"keccak-aws-lc": against_aws_lc, "keccak-openssl": against_openssl}
    if Extensions.AVX512 in this_processor().extensions:
        writers["keccak-paper"] = against_the_paper
    found: dict[str, str] = {}
    for name, write in writers.items():
        progress(len(found), len(writers))
        found[name] = write()
    return {PERFORMANCE_PAGE: found}
