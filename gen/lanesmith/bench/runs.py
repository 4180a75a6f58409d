"""One implementation's keygen, sign and verify: counted under qemu, or timed on this machine."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lanesmith.analysis.trace import qemu, stored
from lanesmith.analysis.trace.costs import Cost, Model
from lanesmith.bench.instances import OPERATIONS, Instance
from lanesmith.bench.lanes import lanes_run
from lanesmith.toolchain.cache import fingerprint
from lanesmith.toolchain.commands import output_of

VERIFIED_MESSAGES = 16


@dataclass(frozen=True)
class Run:
    costs: Mapping[str, Cost]  # This and the next are by operation.
    lanes: Mapping[str, float]  # SHA-256 compressions or Keccak permutations, by the family.
    signature: str  # Its fingerprint.


class Timing(NamedTuple):
    seconds: float
    cycles: float | None  # None where the system allows no counter.


class Driver(NamedTuple):
    program: Path
    instance: Instance
    environment: Mapping[str, str]
    threads: int = 1
    cpu: str | None = None

    def arguments(self, mode: str) -> list[str]:
        return [mode, self.instance.name, str(self.threads), str(VERIFIED_MESSAGES)]


def count(driver: Driver, model: Model) -> Run:
    command = qemu.Command(
        driver.program, driver.arguments("count"), driver.environment, driver.cpu
    )
    follow = stored.count_once if driver.threads == 1 else qemu.count
    regions, signature = follow(command, [f"bench_{name}" for name in OPERATIONS])
    named = dict(zip(OPERATIONS, regions, strict=True))
    family = driver.instance.family
    return Run(
        costs={name: model.cost(region) for name, region in named.items()},
        lanes={name: lanes_run(region, family, model) for name, region in named.items()},
        signature=fingerprint(signature),
    )


def time_natively(driver: Driver) -> dict[str, Timing]:
    command = [str(driver.program), *driver.arguments("time")]
    output = output_of(f"time {driver.instance.name}", command, environment=driver.environment)
    return {
        name: Timing(float(seconds), float(cycles) or None)
        for name, seconds, cycles in map(str.split, output.splitlines())
    }
