"""One implementation's keygen, sign and verify: counted under qemu, or timed on this machine."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from lanesmith.analysis.bench.instances import OPERATIONS, Instance
from lanesmith.analysis.bench.lanes import lanes_run
from lanesmith.analysis.cache import cached, fingerprint
from lanesmith.analysis.commands import output_of
from lanesmith.analysis.program import qemu
from lanesmith.analysis.program.costs import Cost, FunctionCost, Model

VERIFIED_MESSAGES = 16

_PACKAGE = Path(__file__).parents[2]
_METHOD = ("analysis", "targets/aarch64")  # The code that a stored figure depends on.


@dataclass(frozen=True)
class Run:
    costs: Mapping[str, Cost]  # This and the next are by operation.
    sha256_lanes: Mapping[str, float]
    signature: str  # Its fingerprint.


class Timing(NamedTuple):
    seconds: float
    cycles: float | None  # None where the system allows no counter.


class Driver(NamedTuple):
    program: Path
    instance: Instance
    environment: Mapping[str, str]
    threads: int = 1

    def arguments(self, mode: str) -> list[str]:
        return [mode, self.instance.name, str(self.threads), str(VERIFIED_MESSAGES)]


def count(driver: Driver, model: Model) -> Run:
    command = qemu.Command(driver.program, driver.arguments("count"), driver.environment)
    regions, signature = qemu.count(command, [f"bench_{name}" for name in OPERATIONS])
    named = dict(zip(OPERATIONS, regions, strict=True))
    return Run(
        costs={name: model.cost(region) for name, region in named.items()},
        sha256_lanes={name: lanes_run(region, model) for name, region in named.items()},
        signature=fingerprint(signature),
    )


def count_once(driver: Driver, model: Model) -> Run:
    """As `count`, but kept for as long as the program, the model and the method stay the same."""
    method = sorted(path for folder in _METHOD for path in (_PACKAGE / folder).rglob("*.[ch]"))
    method += sorted(path for folder in _METHOD for path in (_PACKAGE / folder).rglob("*.py"))
    key = fingerprint(
        repr((driver, model.core, model.mca)),
        *(path.read_bytes() for path in (driver.program, *method)),
    )

    def store(folder: Path) -> None:
        (folder / "run.json").write_text(json.dumps(asdict(count(driver, model))))

    stored = json.loads((cached(f"runs/{key}", store) / "run.json").read_text())
    for name, cost in stored["costs"].items():
        cost["functions"] = [FunctionCost(*each) for each in cost["functions"]]
        stored["costs"][name] = Cost(**cost)
    return Run(**stored)


def time_natively(driver: Driver) -> dict[str, Timing]:
    command = [str(driver.program), *driver.arguments("time")]
    output = output_of(f"time {driver.instance.name}", command, environment=driver.environment)
    return {
        name: Timing(float(seconds), float(cycles) or None)
        for name, seconds, cycles in map(str.split, output.splitlines())
    }
