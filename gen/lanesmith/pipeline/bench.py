"""The benchmark: our library and its peers, on the same inputs and by the same method."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lanesmith.analysis.bench import programs, runs
from lanesmith.analysis.bench.instances import FIPS, OPERATIONS, Instance
from lanesmith.analysis.bench.published import SLHDSA_C_FLOORS
from lanesmith.analysis.bench.runs import Driver, Run, Timing
from lanesmith.analysis.program import compilers
from lanesmith.analysis.program.costs import WORKERS, Cost, Model
from lanesmith.analysis.program.trace import LINE_BYTES
from lanesmith.errors import LanesmithError

OURS, THREADED, REFERENCE, OPENSSL = "lanesmith", "lanesmith_threaded", "reference", "openssl"
SLHDSA_C, HASHTREE = "slhdsa-c", "hashtree"
CORE = "cortex-a72"
INSTRUCTION_CACHE_BYTES = 48 << 10
NEON = {"LANESMITH_BACKEND": "neon"}

Progress = Callable[[int, int], None]


class Absent(NamedTuple):
    reason: str


class SigningCode(NamedTuple):
    """The bytes of code, in whole cache lines, that one period of signing touches."""

    fors: int
    hypertree: int
    most: int  # Usually where FORS ends and the hypertree begins, so that both loops count.

    @property
    def each_loop_fits(self) -> bool:
        return max(self.fors, self.hypertree) <= INSTRUCTION_CACHE_BYTES


@dataclass(frozen=True)
class Comparison:
    instance: Instance
    runs: Mapping[str, Run]  # This and the next two are by implementation.
    absent: Mapping[str, str]
    measured: Mapping[str, Mapping[str, Timing]]

    def floors(self, operation: str) -> dict[str, float]:
        """Of each peer, whether it ran or was recorded."""
        peers = (name for name in (REFERENCE, OPENSSL) if name in self.runs)
        floors = {name: self.runs[name].costs[operation].slot_floor for name in peers}
        if recorded := SLHDSA_C_FLOORS.get(self.instance.name):
            floors[SLHDSA_C] = recorded[OPERATIONS.index(operation)]
        return floors

    def speedups(self, operation: str) -> dict[str, float]:
        ours = self.runs[OURS].costs[operation].slot_floor
        return {name: floor / ours for name, floor in self.floors(operation).items()}

    def useful_lanes(self, operation: str) -> float | None:
        if self.instance.family != "sha2":
            return None
        if operation != "verify":
            needed = float(self.instance.sha256_compressions(operation))
        elif REFERENCE in self.runs:
            needed = self.runs[REFERENCE].sha256_lanes[operation]
        else:
            return None
        run = self.runs[OURS].sha256_lanes[operation]
        return needed / run if run else None

    def thread_speedup(self, operation: str) -> float:
        """At best: with a core for each thread, and none ever waiting."""
        longest = self.runs[THREADED].costs[operation].threads[0]
        return self.runs[OURS].costs[operation].instructions / longest

    @property
    def signing_code(self) -> SigningCode:
        sizes = [lines * LINE_BYTES for lines in self.runs[OURS].costs["sign"].code_lines]
        # FORS comes first. Where it runs past the middle, as at 256s, it can only add to this.
        return SigningCode(sizes[0], max(sizes[len(sizes) // 2 :]), max(sizes))


def floor_holds(cost: Cost, model: Model) -> bool | None:
    """Whether the floor, and not the order of the instructions, sets the estimate."""
    if cost.pinned is None:
        return None
    return cost.pinned < cost.slot_floor * (model.core.floor_factor or 1)


def compare(
    instances: Sequence[Instance],
    model: Model,
    progress: Progress,
    *,
    threads: int = 1,
    count_peer: Callable[[Driver], Run] | None = None,
) -> list[Comparison]:
    library = programs.library(programs.checkout())
    count_peer = count_peer or partial(runs.count, model=model)
    openssl = obtain(programs.openssl) if any(i.variant == FIPS for i in instances) else None
    jobs: dict[tuple[str, Instance], Callable[[], Run | Absent]] = {}

    def count_reference(instance: Instance) -> Run | Absent:
        program = obtain(partial(programs.reference, instance))
        return program if isinstance(program, Absent) else count_peer(Driver(program, instance, {}))

    def count_openssl(instance: Instance, program: Path | Absent) -> Run | Absent:
        if isinstance(program, Absent):
            return program
        return count_peer(Driver(program, instance, programs.AS_ON_A_PI_4))

    for instance in instances:
        jobs[OURS, instance] = partial(runs.count, Driver(library, instance, NEON), model)
        jobs[REFERENCE, instance.in_reference] = partial(count_reference, instance.in_reference)
        if openssl and instance.variant == FIPS:
            jobs[OPENSSL, instance] = partial(count_openssl, instance, openssl)
        if threads > 1:
            driver = Driver(library, instance, NEON, threads)
            jobs[THREADED, instance] = partial(runs.count, driver, Model(model.core, None))
    results = _run_all(jobs, progress)
    return [_comparison(instance, results) for instance in instances]


def obtain(build: Callable[[], Path]) -> Path | Absent:
    try:
        return build()
    except LanesmithError as error:
        return Absent(str(error))


def _run_all(
    jobs: Mapping[tuple[str, Instance], Callable[[], Run | Absent]], progress: Progress
) -> dict[tuple[str, Instance], Run | Absent]:
    pool = ThreadPoolExecutor(WORKERS)
    try:
        futures = {key: pool.submit(job) for key, job in jobs.items()}
        progress(0, len(jobs))
        for done, future in enumerate(as_completed(futures.values()), 1):
            future.result()
            progress(done, len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)
    return {key: future.result() for key, future in futures.items()}


def _comparison(
    instance: Instance, results: Mapping[tuple[str, Instance], Run | Absent]
) -> Comparison:
    found, absent = {}, {}
    for name in (OURS, THREADED, REFERENCE, OPENSSL):
        ran_as = instance.in_reference if name == REFERENCE else instance
        result = results.get((name, ran_as))
        if isinstance(result, Absent):
            absent[name] = result.reason
        elif result:
            found[name] = result
            if ran_as == instance and result.signature != found[OURS].signature:
                raise LanesmithError(f"{OURS} and {name} gave unequal {instance.name} signatures")
    return Comparison(instance, found, absent, {})


def host_backend() -> str:
    return "neon" if compilers.host_is_aarch64() else "portable"


def with_timings(comparison: Comparison, threads: int) -> Comparison:
    """Time this machine's own builds, one after another."""
    instance = comparison.instance
    library = programs.library(programs.checkout(), for_host=True)
    drivers = {OURS: Driver(library, instance, {"LANESMITH_BACKEND": host_backend()})}
    if threads > 1:
        drivers[THREADED] = drivers[OURS]._replace(threads=threads)
    if REFERENCE in comparison.runs:
        program = programs.reference(instance.in_reference, for_host=True)
        drivers[REFERENCE] = Driver(program, instance.in_reference, {})
    measured = {name: runs.time_natively(driver) for name, driver in drivers.items()}
    return replace(comparison, measured=measured)
