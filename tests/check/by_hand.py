"""Proves a few lines of assembly against a kernel of the API."""

from functools import cache
from pathlib import Path

from lanesmith.api.definition import describe
from lanesmith.check.driver import equivalence
from lanesmith.check.isa.aarch64.program import Program
from lanesmith.check.isa.registry import SEMANTICS
from lanesmith.check.verdicts import Undecided
from lanesmith.toolchain.assembler import Source, assemble

PROVED = {}
WRONG, OUT_OF_BOUNDS = {"equivalence": "wrong"}, {"memory": "wrong"}
UNDECIDED = {"equivalence": "undecided"}

_description = cache(describe)


def faults_of(definition, *lines):
    text = "\n".join([".globl example; example:", *lines, "ret\n"])
    program = Program(assemble(Source(text, Path("example.S"))))
    findings = equivalence.prove(
        SEMANTICS["aarch64"], program, program.functions()["example"], _description(definition)
    )
    assert findings.faults or findings.proved == {*equivalence.CHECKS}
    return findings.faults


def verdicts(definition, *lines):
    """Of the checks that fail."""
    faults = faults_of(definition, *lines).items()
    return {name: "undecided" if isinstance(f, Undecided) else "wrong" for name, f in faults}


def op(mnemonic, *registers):
    """`op("add", 0, 1, 2)` is `add v0.4s, v1.4s, v2.4s`."""
    lanes = "16b" if mnemonic in ("mov", "eor", "and", "orr", "not") else "4s"
    return f"{mnemonic} {', '.join(f'v{number}.{lanes}' for number in registers)}"


def counted(before, *body, after="", count="x2"):
    steps = "; ".join(body)
    return f"cbz {count}, 2f; {before}; 1: {steps}; subs {count}, {count}, #1; b.ne 1b; {after}; 2:"
