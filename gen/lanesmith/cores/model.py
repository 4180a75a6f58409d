"""What the generator and the analysis know about a processor core."""

from collections.abc import Mapping
from dataclasses import dataclass

from lanesmith.errors import LanesmithError


@dataclass(frozen=True)
class Timing:
    """The cost of one class of instructions, in its full-width form."""

    pipes: tuple[str, ...]  # It issues to any one of these.
    latency: int
    occupancy: int  # Cycles for which it holds that pipe.
    accumulate_latency: int  # From one instruction of the class into the next one's accumulator.


@dataclass(frozen=True)
class StandIn:
    """An instruction that llvm-mca is shown in place of ones that its model misprices."""

    mnemonic: str
    replaces: tuple[str, ...]
    pipes: tuple[str, ...]  # This and the next two are how LLVM prices the stand-in.
    latency: int
    occupancy: int

    def imitates(self, timing: Timing) -> bool:
        return set(self.pipes) == set(timing.pipes) and self.occupancy == timing.occupancy


@dataclass(frozen=True)
class LlvmModel:
    cpu: str  # What -mcpu takes.
    stand_ins: tuple[StandIn, ...]


@dataclass(frozen=True)
class Core:
    name: str
    origin: str  # What --core takes to load this model again.
    target: str
    pipes: tuple[str, ...]
    dispatch_width: int
    reorder_buffer: int
    slots_per_vector: int  # For each full-width register written, loaded or stored.
    timings: Mapping[str, Timing]
    floor_factor: float | None = None  # Board cycles over slot floor; None if never calibrated.
    llvm: LlvmModel | None = None

    def timing(self, instruction_class: str) -> Timing:
        try:
            return self.timings[instruction_class]
        except KeyError:
            raise LanesmithError(
                f"core {self.origin} has no [classes.{instruction_class}] table, "
                "and this code needs it"
            ) from None
