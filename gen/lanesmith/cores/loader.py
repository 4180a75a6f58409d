"""Reading a core file, built in or a user's own."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from lanesmith import tomlfile
from lanesmith.cores.model import Core, LlvmModel, Scheduler, Simulation, StandIn, Timing
from lanesmith.cores.registry import TARGETS, Mnemonics
from lanesmith.cores.vocabulary import ELIMINATED, EXTENSIONS, FALLBACKS, WIDE
from lanesmith.errors import unknown
from lanesmith.tomlfile import Table

_FORMAT = 1
_MAX_PIPES = 32
_MAX_CYCLES = 200
_KEYS = (
    "format",
    "name",
    "target",
    "pipes",
    "dispatch_width",
    "in_order",
    "ordered_writeback",
    "reorder_buffer",
    "slots_per_vector",
    "floor_factor",
    "eliminates",
    "simulation",
    "classes",
    "llvm",
)
_CLASS_KEYS = (
    *("pipes", "latency", "latencies", "occupancy", "accumulate_latency", "early_operand"),
    *("operations", "also_pipes"),
)
_SIMULATED_RATES = {"scalar_width": (1, 32), "vector_width": (1, 32), "scalar_access_share": (0, 1)}
_SIMULATED_SIZES = (
    *("vector_queue", "vector_registers", "scalar_registers", "store_queue"),
    *("operation_cache", "decode_width", "decode_bytes", "forwarding_stall"),
)
_IN_ORDER_CLASS_KEYS = ("first_slot_cycles", "writeback")
_WIDE_FAMILIES = ("vector_", "float_", "mask_compare")
# Names end up in assembly comments and on llvm-mca's command line.
_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,39}")
_FOLDER = Path(__file__).parent


def built_in_cores(target: str | None = None) -> list[str]:
    """Of one instruction set or of all. Each set's default comes before its others."""
    return [
        name
        for each in ([target] if target else TARGETS)
        for name in sorted(
            (path.stem for path in (_FOLDER / each).glob("*.toml")),
            key=lambda name: (name != TARGETS[each].DEFAULT_CORE, name),
        )
    ]


def _built_in_files() -> dict[str, Path]:
    return {path.stem: path for target in TARGETS for path in (_FOLDER / target).glob("*.toml")}


def load_core(name_or_path: str, folder: Path = Path()) -> Core:
    """Load a built-in core by its name, in any letter case, or a core file by its path."""
    name = name_or_path.strip().lower()
    if built_in := _built_in_files().get(name):
        return _read(built_in, origin=name)
    if name.endswith(".toml") or os.sep in name or _is_file(folder / name_or_path):
        return _read(folder / name_or_path, origin=name_or_path)
    raise unknown("core", name_or_path, [*built_in_cores(), "or the path of a core file"])


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # Too long a name, for one.
        return False


def _read(path: Path, origin: str) -> Core:
    top = tomlfile.load(path, _FORMAT)
    if "same_as" in top:
        return _renamed(top, origin)
    top.allow_only(_KEYS)
    name = _plain(top, "name", top.text("name"))
    target = top.text("target").lower()
    if target not in TARGETS:
        raise top.error("target", f"is {target!r}; choose from: {', '.join(TARGETS)}")
    mnemonics = TARGETS[target]
    pipes = tuple(_plain(top, "pipes", pipe) for pipe in _distinct(top, "pipes"))
    if len(pipes) > _MAX_PIPES:
        raise top.error("pipes", f"has {len(pipes)} names, and the limit is {_MAX_PIPES}")
    classes = top.table("classes")
    classes.allow_only(mnemonics.CLASSES)
    in_order = _switch(top, "in_order")
    for key in ("reorder_buffer", "simulation"):
        if in_order and key in top:
            raise top.error(key, "cannot go with in_order = true; leave one out")
    _refuse_out_of_order(top, ("ordered_writeback",), in_order=in_order)
    timings = {
        key.lower(): _timing(classes.table(key), pipes, mnemonics, in_order=in_order)
        for key in classes.names()
    }
    fallbacks = {
        new: old
        for new, old in FALLBACKS.items()
        if new in mnemonics.CLASSES and new not in timings and old in timings
    }
    if any(EXTENSIONS.get(name, "") == mnemonics.WIDE_EXTENSION for name in timings):
        wide = _wide_timings(classes, pipes, mnemonics, in_order=in_order)
        timings |= wide
        fallbacks |= {
            new + WIDE: old + WIDE for new, old in fallbacks.items() if old + WIDE in wide
        }
    return Core(
        name=name,
        origin=origin,
        target=target,
        pipes=pipes,
        dispatch_width=top.integer("dispatch_width", 1, 32),
        reorder_buffer=0 if in_order else top.integer("reorder_buffer", 1, 4096),
        slots_per_vector=top.integer("slots_per_vector", 1, 8),
        timings=timings | {new: timings[old] for new, old in fallbacks.items()},
        floor_factor=top.number("floor_factor", 1, 10) if "floor_factor" in top else None,
        llvm=_llvm_model(top.table("llvm"), pipes, timings, mnemonics) if "llvm" in top else None,
        fallbacks=fallbacks,
        in_order=in_order,
        ordered_writeback=_switch(top, "ordered_writeback"),
        eliminates=_eliminated(top) if "eliminates" in top else (),
        simulation=_simulation(top.table("simulation"), pipes) if "simulation" in top else None,
    )


def _simulation(table: Table, core_pipes: tuple[str, ...]) -> Simulation:
    table.allow_only((*_SIMULATED_RATES, *_SIMULATED_SIZES, "renames_memory", "schedulers"))
    schedulers = list[Scheduler]()
    for name in table.table("schedulers").names() if "schedulers" in table else ():
        entry = table.table("schedulers").table(name)
        entry.allow_only(("pipes", "entries", "blind_share", "picks_late"))
        pipes = _pipes(entry, core_pipes)
        if taken := [pipe for each in schedulers for pipe in each.pipes if pipe in pipes]:
            raise entry.error("pipes", f"names {taken[0]!r}, which another scheduler has")
        blind = entry.number("blind_share", 0, 1) if "blind_share" in entry else 0
        entries = entry.integer("entries", 1, 4096)
        schedulers.append(Scheduler(pipes, entries, blind, _switch(entry, "picks_late")))
    sizes: dict[str, Any] = {
        **{key: table.number(key, *span) for key, span in _SIMULATED_RATES.items() if key in table},
        **{key: table.integer(key, 1, 100_000) for key in _SIMULATED_SIZES if key in table},
    }
    return Simulation(tuple(schedulers), renames_memory=_switch(table, "renames_memory"), **sizes)


def _wide_timings(
    classes: Table, core_pipes: tuple[str, ...], mnemonics: Mnemonics, *, in_order: bool
) -> dict[str, Timing]:
    """A class's `wide` table holds the keys that differ for its 512-bit forms."""
    timings = {}
    for name in classes.names():
        if name.lower().startswith(_WIDE_FAMILIES):
            table = classes.table(name)
            if "wide" in table:
                changes = table.table("wide")
                changes.allow_only(_CLASS_KEYS)
                kept = {key: value for key, value in table.entries.items() if key not in changes}
                table = replace(changes, entries=kept | changes.entries)
            timings[name.lower() + WIDE] = _timing(table, core_pipes, mnemonics, in_order=in_order)
    return timings


def _eliminated(top: Table) -> tuple[str, ...]:
    names = tuple(name.lower() for name in _distinct(top, "eliminates"))
    for name in names:
        if name not in ELIMINATED:
            raise top.error("eliminates", f"has {name!r:.50}; choose from: {', '.join(ELIMINATED)}")
    return names


def _renamed(top: Table, origin: str) -> Core:
    top.allow_only(("format", "name", "same_as"))
    twin = top.text("same_as").lower()
    if twin not in built_in_cores():
        raise top.error("same_as", f"is {twin!r:.50}; choose from: {', '.join(built_in_cores())}")
    return replace(load_core(twin), name=_plain(top, "name", top.text("name")), origin=origin)


def _timing(
    table: Table, core_pipes: tuple[str, ...], mnemonics: Mnemonics, *, in_order: bool
) -> Timing:
    wide = ("wide",) if mnemonics.WIDE_EXTENSION else ()
    table.allow_only(_CLASS_KEYS + _IN_ORDER_CLASS_KEYS + wide)
    _refuse_out_of_order(table, _IN_ORDER_CLASS_KEYS, in_order=in_order)
    latency = table.integer("latency", 1, _MAX_CYCLES)
    return Timing(
        pipes=_pipes(table, core_pipes),
        latency=latency,
        occupancy=_occupancy(table),
        accumulate_latency=(
            table.integer("accumulate_latency", 1, latency)
            if "accumulate_latency" in table
            else latency
        ),
        latencies=_latencies(table.table("latencies"), mnemonics) if "latencies" in table else {},
        early_operand=_cycles(table, "early_operand") or 0,
        first_slot_cycles=_cycles(table, "first_slot_cycles") or 0,
        writeback=_cycles(table, "writeback"),
        operations=_cycles(table, "operations") or 1,
        also_pipes=_pipes(table, core_pipes, "also_pipes") if "also_pipes" in table else (),
    )


def _latencies(table: Table, mnemonics: Mnemonics) -> dict[str, int]:
    for name in table.names():
        if not mnemonics.is_mnemonic(name):
            raise table.error(name, f"is not an {mnemonics.TITLE} mnemonic")
    return {name.lower(): table.integer(name, 1, _MAX_CYCLES) for name in table.names()}


def _refuse_out_of_order(table: Table, keys: Iterable[str], *, in_order: bool) -> None:
    for key in keys:
        if key in table and not in_order:
            raise table.error(key, "is only for a core with in_order = true")


def _switch(table: Table, key: str) -> bool:
    return key in table and table.flag(key)


def _cycles(table: Table, key: str) -> int | None:
    return table.integer(key, 1, _MAX_CYCLES) if key in table else None


def _llvm_model(
    table: Table, core_pipes: tuple[str, ...], classes: Iterable[str], mnemonics: Mnemonics
) -> LlvmModel:
    table.allow_only(("cpu", "override_latencies", "override_accumulators", "stand_ins"))
    cpu = _plain(table, "cpu", table.text("cpu")).lower()
    needed = {EXTENSIONS.get(name) for name in classes}
    extensions = tuple(sorted(filter(None, needed))) if mnemonics.SETS_LLVM_FEATURES else ()
    stand_ins: tuple[StandIn, ...] = ()
    if "stand_ins" in table:
        stand_ins = _stand_ins(table.table("stand_ins"), core_pipes, mnemonics)
    overrides = (_switch(table, key) for key in ("override_latencies", "override_accumulators"))
    return LlvmModel(cpu, stand_ins, extensions, *overrides)


def _stand_ins(
    table: Table, core_pipes: tuple[str, ...], mnemonics: Mnemonics
) -> tuple[StandIn, ...]:
    table.allow_only(mnemonics.STAND_INS)
    return tuple(_stand_in(key, table.table(key), core_pipes) for key in table.names())


def _stand_in(mnemonic: str, table: Table, core_pipes: tuple[str, ...]) -> StandIn:
    table.allow_only(("replaces", "pipes", "latency", "occupancy"))
    return StandIn(
        mnemonic=mnemonic.lower(),
        replaces=tuple(
            _plain(table, "replaces", name).lower() for name in _distinct(table, "replaces")
        ),
        pipes=_pipes(table, core_pipes),
        latency=table.integer("latency", 1, _MAX_CYCLES),
        occupancy=_occupancy(table),
    )


def _occupancy(table: Table) -> int:
    return _cycles(table, "occupancy") or 1


def _pipes(table: Table, core_pipes: tuple[str, ...], key: str = "pipes") -> tuple[str, ...]:
    """The table's pipes in the core's own spelling and order, so that equal sets compare equal."""
    known = {pipe.lower() for pipe in core_pipes}
    named = _distinct(table, key)
    for pipe in named:
        if pipe.lower() not in known:
            raise table.error(key, f"names {pipe!r}; choose from: {', '.join(core_pipes)}")
    return tuple(pipe for pipe in core_pipes if pipe.lower() in map(str.lower, named))


def _distinct(table: Table, key: str) -> tuple[str, ...]:
    names = table.texts(key)
    seen: set[str] = set()
    for name in names:
        if name.lower() in seen:
            raise table.error(key, f"names {name!r} twice")
        seen.add(name.lower())
    return names


def _plain(table: Table, key: str, name: str) -> str:
    if not _PLAIN_NAME.fullmatch(name):
        raise table.error(
            key,
            f"has {name!r:.50}; a name is a letter or digit, "
            "then up to 39 letters, digits, '.', '_' or '-'",
        )
    return name
