"""Our library and its peers, timed by turns on this machine."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lanesmith.bench import programs, runs
from lanesmith.bench.instances import FIPS, Instance
from lanesmith.bench.runs import Driver
from lanesmith.bench.signing import OPENSSL, OURS, Absent, Progress, obtain
from lanesmith.bench.turns import Contender, Timing, take_turns
from lanesmith.bench.x86_64 import machine, rivals
from lanesmith.bench.x86_64.machine import Extensions, Processor
from lanesmith.bench.x86_64.rivals import Rival
from lanesmith.toolchain import compilers

PQCLEAN, AWS_LC = "pqclean", "aws-lc"
PEERS = (OPENSSL, PQCLEAN, AWS_LC)
PERMUTATIONS = ("keccakf1600", "keccakf1600x4")

# How many of the verified messages get a signature, by the last letter of the set.
_SIGNATURES = {"f": runs.VERIFIED_MESSAGES, "s": 4}


class Race(NamedTuple):
    timings: Mapping[str, Mapping[str, Timing]]  # By implementation and operation.

    def speedups(self, operation: str) -> dict[str, float]:
        """Each peer's time ÷ ours."""
        ours = self.timings[OURS][operation].seconds
        peers = ((name, each) for name, each in self.timings.items() if name != OURS)
        return {name: each[operation].seconds / ours for name, each in peers}

    def lead(self, operation: str) -> float | None:
        """Over the fastest peer that ran."""
        return min(self.speedups(operation).values(), default=None)


@dataclass
class Contest:
    """One back end against the peers, and all that has been found so far."""

    root: Path
    processor: Processor
    backend: str
    withheld: Extensions = Extensions.NONE
    peers: Sequence[str] = PEERS
    message_bytes: int = runs.MESSAGE_BYTES
    effort: float = 1
    hertz: float = 0
    races: dict[Instance, Race] = field(default_factory=dict)
    keccak: Race | None = None
    described: dict[str, str] = field(default_factory=dict)  # This and the next are by peer.
    absent: dict[str, str] = field(default_factory=dict)

    @property
    def environment(self) -> dict[str, str]:
        return {"LANESMITH_BACKEND": self.backend}

    def run(self, instances: Sequence[Instance], progress: Progress) -> None:
        library = programs.library(self.root, for_host=True)
        for index, instance in enumerate(instances):
            progress(index, len(instances))
            self.races[instance] = self._signing(Driver(library, instance, self.environment))
            self._read_clock()
        if any(instance.family == "shake" for instance in instances):
            self.keccak = self._permutations()
            self._read_clock()

    def _signing(self, ours: Driver) -> Race:
        instance, drivers = ours.instance, {OURS: ours}
        builds = {}
        if instance.variant == FIPS:
            builds[OPENSSL] = instance, partial(rivals.openssl, self.withheld)
        if (same_work := instance.in_reference).variant == "simple":
            build = partial(rivals.pqclean, same_work, self.processor, self.withheld)
            builds[PQCLEAN] = same_work, build
        for name, (runs_as, build) in builds.items():
            if rival := self._obtain(name, build):
                drivers[name] = Driver(rival.program, runs_as, rival.environment)
        timings = runs.time_by_turns(
            drivers,
            ours,
            signatures=_SIGNATURES[instance.size[-1]],
            message_bytes=self.message_bytes,
            effort=self.effort,
        )
        return Race(timings)

    def _permutations(self) -> Race:
        sources = [programs.TURNS, programs.DRIVERS / "keccak_turns.c"]
        library = programs.with_library("keccak", sources, self.root, for_host=True)
        words = [hashlib.shake_256(bytes([n])).digest(8)[::-1].hex() for n in range(4)]
        contenders = {OURS: Contender([library, *words], self.environment)}
        if rival := self._obtain(AWS_LC, partial(rivals.aws_lc, self.processor)):
            contenders[AWS_LC] = Contender([rival.program, *words], rival.environment)
        return Race(take_turns(contenders, PERMUTATIONS, self.effort / 2))

    def _obtain(self, name: str, build: Callable[[], Rival]) -> Rival | None:
        """A peer that has failed is not tried again, since a fetch can be slow to fail."""
        if name not in self.peers or name in self.absent:
            return None
        found = obtain(build)
        if isinstance(found, Absent):
            self.absent[name] = found.reason
            return None
        self.described[name] = found.description
        return found

    def _read_clock(self) -> None:
        sources = [programs.TURNS, programs.DRIVERS / "clock.c"]
        clock = compilers.build("clock", compilers.host_gcc(), ["-O2", *sources])
        timings = take_turns({"clock": Contender([clock], {})}, ["cycle"], effort=0.1)
        self.hertz = max(self.hertz, 1 / timings["clock"]["cycle"].seconds)


def prepare(backend: str | None = None) -> Contest:
    """A back end that is named meets peers with no more extensions than it uses."""
    root, processor = programs.checkout(), machine.this_processor()
    chosen = programs.host_backend(root, backend or "")
    return Contest(root, processor, chosen, processor.withheld_by(backend))
