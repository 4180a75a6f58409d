"""The manual's tables of the SHA2 instances on the Cortex-A72."""

from collections.abc import Mapping, Sequence
from typing import Any

from lanesmith.analysis.trace.costs import Cost, Model
from lanesmith.bench import sha256, signing
from lanesmith.bench.instances import FIPS, OPERATIONS, Instance
from lanesmith.bench.published import THESIS_CYCLES, THESIS_HASH_CYCLES
from lanesmith.bench.records import kept_record
from lanesmith.bench.signing import OPENSSL, OURS, REFERENCE, SLHDSA_C, Absent, Comparison
from lanesmith.errors import LanesmithError
from lanesmith.toolchain import compilers
from tools.tables.markdown import TITLES, count, table, usage_table

TABLES = ("tools", "speedups", "ours", "peers", "thesis", "hash", "kernel", "calibration", "usage")


def run(
    instances: Sequence[Instance], model: Model, progress: signing.Progress
) -> tuple[dict[str, str], Any]:
    """The tables, and the record that reports show."""
    kernels = sha256.fixed_kernels(model)
    comparisons = signing.compare(instances, model, progress, time_peers=False)
    hashes = sha256.general_hash(list(THESIS_HASH_CYCLES), model)
    return _tables(comparisons, kernels, hashes, model), kept_record(comparisons, kernels, model)


def _tables(
    comparisons: Sequence[Comparison],
    kernels: Mapping[str, Cost | Absent],
    hashes: Mapping[int, Cost],
    model: Model,
) -> dict[str, str]:
    for comparison in comparisons:
        if REFERENCE in comparison.absent:
            raise LanesmithError(f"no reference code: {comparison.absent[REFERENCE]}")
    in_thesis = [each for each in comparisons if each.instance.variant != FIPS]
    compiler = compilers.version_of(compilers.target_gcc())
    return {
        "tools": f"Built with `{compiler}`, and modelled for the {model.core.name}"
        + (f" with llvm-mca {model.mca.version}." if model.mca else "."),
        "speedups": _speedups(comparisons, model),
        "ours": _ours(comparisons),
        "peers": _peers(comparisons),
        "thesis": _thesis(in_thesis),
        "hash": _hash(hashes),
        "kernel": _kernel(kernels),
        "calibration": _calibration(in_thesis, model),
        "usage": usage_table(comparisons),
    }


def _figures(cost: Cost) -> list[str]:
    values = (cost.instructions, cost.slot_floor, cost.pinned, cost.board_estimate)
    return list(map(count, values))


def _speedups(comparisons: Sequence[Comparison], model: Model) -> str:
    def cell(comparison: Comparison, operation: str) -> str:
        holds = signing.floor_holds(comparison.runs[OURS].costs[operation], model)
        return f"{comparison.speedups(operation)[REFERENCE]:.2f}×" + ("" if holds else " †")

    rows = ([each.instance.name, *(cell(each, n) for n in OPERATIONS)] for each in comparisons)
    return table(["Instance", *TITLES], rows)


def _ours(comparisons: Sequence[Comparison]) -> str:
    headers = ("Instructions", "Slot floor", "Pinned", "Board estimate", "Reference's floor")
    rows = (
        [
            f"{each.instance.name} {operation}",
            *_figures(each.runs[OURS].costs[operation]),
            f"{each.floors(operation)[REFERENCE]:,.0f}",
        ]
        for each in comparisons
        for operation in OPERATIONS
    )
    return table(["Operation", *headers], rows)


def _peers(comparisons: Sequence[Comparison]) -> str:
    rows = [
        [
            f"{title}, {each.instance.name}",
            *(
                f"{each.floors(operation)[peer]:,.0f} ({each.speedups(operation)[peer]:.2f}×)"
                for operation in OPERATIONS
            ),
        ]
        for peer, title in ((SLHDSA_C, "slhdsa-c (recorded)"), (OPENSSL, "OpenSSL"))
        for each in comparisons
        if peer in each.floors("sign")
    ]
    absent = any(OPENSSL in each.absent for each in comparisons)
    note = "\n\nOpenSSL could not be fetched; `lanesmith bench` says why." if absent else ""
    return table(["Peer", *TITLES], rows) + note


def _thesis(comparisons: Sequence[Comparison]) -> str:
    rows = []
    for each in comparisons:
        published = THESIS_CYCLES[each.instance.size, each.instance.variant]
        for operation, scalar, neon in zip(OPERATIONS, *published, strict=True):
            ours = each.runs[OURS].costs[operation].board_estimate
            name = f"{each.instance.size} {each.instance.variant} {operation}"
            rows.append([name, f"{scalar:,}", *_against(scalar, neon), *_against(scalar, ours)])
    headers = ("Reference, measured", "Thesis, measured", "Speed-up", "Ours, modelled", "Speed-up")
    return table(["Operation", *headers], rows)


def _against(baseline: float, cycles: float) -> list[str]:
    return [f"{cycles:,.0f}", f"{baseline / cycles:.2f}×"]


def _hash(hashes: Mapping[int, Cost]) -> str:
    rows = []
    for length, cost in hashes.items():
        scalar, neon = THESIS_HASH_CYCLES[length]
        gains = (*_against(scalar, neon), *_against(scalar, cost.board_estimate))
        rows.append([f"4 × {length} bytes", f"{scalar:,}", *gains])
    headers = ("Scalar C, measured", "Thesis, measured", "Speed-up", "Ours, modelled", "Speed-up")
    return table(["Messages", *headers], rows)


def _kernel(kernels: Mapping[str, Cost | Absent]) -> str:
    rows = (
        [name, *(_figures(cost) if isinstance(cost, Cost) else ["absent"] * 4)]
        for name, cost in kernels.items()
    )
    return table(["Kernel", "Instructions", "Slot floor", "Pinned", "Board estimate"], rows)


def _calibration(comparisons: Sequence[Comparison], model: Model) -> str:
    rows = []
    for each in comparisons:
        if each.instance.size.startswith("128"):
            board, _ = THESIS_CYCLES[each.instance.size, each.instance.variant]
            floors = (each.floors(operation)[REFERENCE] for operation in OPERATIONS)
            ratios = (f"{cycles / floor:.2f}" for cycles, floor in zip(board, floors, strict=True))
            rows.append([each.instance.name, *ratios])
    return table([f"Measured ÷ slot floor (the model: {model.core.floor_factor})", *TITLES], rows)
