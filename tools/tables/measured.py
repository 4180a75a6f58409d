"""The tables that are measured on this x86-64 machine, for the manual and the README."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

from lanesmith.bench.instances import FIPS, INSTANCES, OPERATIONS, Instance, choose
from lanesmith.bench.signing import OPENSSL, OURS, Progress
from lanesmith.bench.x86_64 import machine
from lanesmith.bench.x86_64.contest import PQCLEAN, Contest, Race, prepare
from lanesmith.bench.x86_64.machine import Extensions
from lanesmith.errors import LanesmithError
from lanesmith.toolchain import compilers
from tools.tables.markdown import TITLES, table

SETS = [instance for instance in INSTANCES if instance.variant == FIPS]
HEADLINE = choose(f"SLH-DSA-{name}" for name in ("SHA2-128f", "SHA2-192f", "SHAKE-128f"))
LONG_MESSAGE_BYTES = 256 << 20

_MESSAGE_HASHES = dict(zip(HEADLINE, ("SHA-256", "SHA-512", "SHAKE256"), strict=True))
_HEADLINE_EFFORT = 2


def tables(progress: Progress) -> tuple[dict[str, str], dict[str, str]]:
    """Those of the manual's page, and of the README."""
    own = prepare()
    runnable = (
        name for name, needs in machine.BACKENDS.items() if needs in own.processor.extensions
    )
    others = [prepare(name) for name in runnable if name != own.backend]
    long = replace(prepare(), peers=[OPENSSL], message_bytes=LONG_MESSAGE_BYTES)
    work = [(own, each) for each in SETS] + [(long, each) for each in HEADLINE]
    for contest in others:
        is_base = machine.BACKENDS[contest.backend] == Extensions.NONE
        work += [(contest, each) for each in (SETS if is_base else HEADLINE)]
    for done, (contest, instance) in enumerate(work):
        progress(done, len(work))
        contest.effort = _HEADLINE_EFFORT if instance in HEADLINE else 1
        # OpenSSL takes long over the other sets, and is the slower peer without SHA-NI.
        trimmed = contest in others and instance not in HEADLINE
        runner = replace(contest, peers=[PQCLEAN]) if trimmed else contest
        contest.races[instance] = runner.signing(instance)
        require_peers(contest)
    manual = {
        "measured-machine": conditions(own),
        "measured-sets": sets_table(own.races),
        "measured-backends": backends_table(others),
        "measured-long": long_table(long.races),
    }
    return manual, {"measured": summary(own)}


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
    return f"{race.timings[name][operation].seconds / unit:,.0f}"


def _cells(race: Race) -> Iterator[str]:
    for operation in OPERATIONS:
        yield _time(race, OURS, operation)
        yield from (gain(race.speedups(operation).get(peer)) for peer in (OPENSSL, PQCLEAN))


_HEADERS = [each for title in TITLES for each in (f"{title}, µs", "OpenSSL", "PQClean")]


def sets_table(races: Mapping[Instance, Race]) -> str:
    rows = ([_name(instance), *_cells(race)] for instance, race in races.items())
    return table(["Set", *_HEADERS], rows)


def backends_table(contests: Sequence[Contest]) -> str:
    rows = (
        [f"`{contest.backend}`", _name(instance), *_cells(race)]
        for contest in contests
        for instance, race in contest.races.items()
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
