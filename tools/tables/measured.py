"""The tables that are measured on this x86-64 machine, for the manual and the README."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from lanesmith.bench.instances import FIPS, INSTANCES, OPERATIONS, Instance, choose
from lanesmith.bench.signing import OPENSSL, OURS, Progress
from lanesmith.bench.turns import STEADY
from lanesmith.bench.x86_64 import machine
from lanesmith.bench.x86_64.contest import PQCLEAN, Contest, Race, prepare
from lanesmith.bench.x86_64.machine import Extensions
from lanesmith.errors import LanesmithError
from lanesmith.toolchain import compilers
from tools.paths import PERFORMANCE_PAGE, README
from tools.tables.markdown import TITLES, table

SETS = [instance for instance in INSTANCES if instance.variant == FIPS]
HEADLINE = choose(f"SLH-DSA-{name}" for name in ("SHA2-128f", "SHA2-192f", "SHAKE-128f"))
LONG_MESSAGE_BYTES = 256 << 20

_MESSAGE_HASHES = dict(zip(HEADLINE, ("SHA-256", "SHA-512", "SHAKE256"), strict=True))

Pages = Mapping[Path, Mapping[str, str]]  # Tables, by page and marker.


def own_backend(progress: Progress) -> Pages:
    own = replace(prepare(), effort=2)
    _run([(own, instance) for instance in SETS], progress)
    manual = {"measured-machine": conditions(own), "measured-sets": sets_table(own.races)}
    return {PERFORMANCE_PAGE: manual, README: {"measured": summary(own)}}


def other_backends(progress: Progress) -> Pages:
    own = prepare()
    has = own.processor.extensions
    names = (name for name, needs in machine.BACKENDS.items() if needs in has)
    others = [prepare(name) for name in names if name != own.backend]
    work = [(contest, instance) for contest in others for instance in HEADLINE]
    for contest in others:
        if machine.BACKENDS[contest.backend] == Extensions.NONE:
            # Without SHA-NI OpenSSL is far the slower peer, and would take minutes over the rest.
            trimmed = replace(contest, peers=[PQCLEAN])
            work += [(trimmed, instance) for instance in SETS if instance not in HEADLINE]
    _run(work, progress)
    return {PERFORMANCE_PAGE: {"measured-backends": backends_table(others)}}


def long_message(progress: Progress) -> Pages:
    contest = replace(prepare(), peers=[OPENSSL], message_bytes=LONG_MESSAGE_BYTES)
    _run([(contest, instance) for instance in HEADLINE], progress)
    return {PERFORMANCE_PAGE: {"measured-long": long_table(contest.races)}}


def _run(work: Sequence[tuple[Contest, Instance]], progress: Progress) -> None:
    for done, (contest, instance) in enumerate(work):
        progress(done, len(work))
        contest.races[instance] = contest.signing(instance)
        require_peers(contest)


def require_peers(contest: Contest) -> None:
    for name, reason in contest.absent.items():
        raise LanesmithError(f"these tables need the peer {name}, which is absent: {reason}")


def machine_name(contest: Contest, *races: Race) -> str:
    virtual = "a virtual machine with " if contest.processor.is_virtual else ""
    hertz = median(race.hertz for race in races or contest.races.values())
    return f"{virtual}an {contest.processor.name} at {hertz / 1e9:.1f} GHz"


def conditions(contest: Contest) -> str:
    compiler = compilers.version_of(compilers.host_gcc())
    lines = [
        f"The processor: {machine_name(contest)}",
        f"Our library: the `{contest.backend}` back end, built by {compiler} with -O2",
        *contest.described.values(),
    ]
    return "\n".join(f"- {line}." for line in lines)


def gain(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}×" if round(value, 2) >= 1 else f"**{value:.2f}×, slower**"


def _name(instance: Instance) -> str:
    return instance.name.removeprefix("SLH-DSA-")


def _time(race: Race, name: str, operation: str, unit: float = 1e-6) -> str:
    return f"{_doubt(race, name, operation)}{race.timings[name][operation].seconds / unit:,.0f}"


def _doubt(race: Race, name: str, operation: str) -> str:
    """The manual's mark for a time that no second turn confirmed."""
    is_steady = name not in race.timings or race.timings[name][operation].spread <= STEADY
    return "" if is_steady else "≈"


def _cells(race: Race) -> Iterator[str]:
    for operation in OPERATIONS:
        yield _time(race, OURS, operation)
        for peer in (OPENSSL, PQCLEAN):
            yield _doubt(race, peer, operation) + gain(race.speedups(operation).get(peer))


_HEADERS = [each for title in TITLES for each in (f"{title}, µs", "OpenSSL", "PQClean")]


def sets_table(races: Mapping[Instance, Race]) -> str:
    rows = ([_name(instance), *_cells(race)] for instance, race in races.items())
    return table(["Set", *_HEADERS], rows)


def backends_table(contests: Sequence[Contest]) -> str:
    rows = (
        [f"`{contest.backend}`", _name(instance), *_cells(race)]
        for contest in contests
        for instance in SETS
        if (race := contest.races.get(instance))
    )
    return table(["Back end", "Set", *_HEADERS], rows, labels=2)


def long_table(races: Mapping[Instance, Race]) -> str:
    def cells(race: Race, operation: str) -> list[str]:
        times = (_time(race, name, operation, 1e-3) for name in (OURS, OPENSSL))
        return [*times, gain(race.lead(operation))]

    rows = (
        [_name(instance), _MESSAGE_HASHES[instance], *cells(race, "sign"), *cells(race, "verify")]
        for instance, race in races.items()
    )
    headers = [each for title in TITLES[1:] for each in (f"{title}, ms", "OpenSSL's", "Speed-up")]
    return table(["Set", "Hash", *headers], rows, labels=2)


def summary(contest: Contest) -> str:
    def leads(races: Iterable[Race]) -> Iterator[str]:
        for operation in OPERATIONS:
            yield gain(min(race.lead(operation) or 0 for race in races))

    rows = [
        [instance.name, *leads([race]), _time(race, OURS, "sign"), _time(race, OURS, "verify")]
        for instance in HEADLINE
        for race in [contest.races[instance]]
    ]
    everything = list(contest.races.values())
    rows.append([f"The least of all {len(everything)} FIPS 205 sets", *leads(everything), "", ""])
    figures = table(["Parameter set", *TITLES, "Our µs to sign", "To verify"], rows)
    return f"{figures}\n\nMeasured on {machine_name(contest)}."
