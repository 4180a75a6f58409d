"""The semantics in use."""

from lanesmith.check.isa.aarch64.cpu import Cpu
from lanesmith.check.isa.aarch64.program import Program
from lanesmith.check.isa.aarch64.semantics import AArch64Semantics
from lanesmith.check.isa.interface import Semantics

SEMANTICS: Semantics[Program, Cpu] = AArch64Semantics()
