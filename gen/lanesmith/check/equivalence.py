"""Proves that a function computes its description, whatever its counts are."""

from collections.abc import Mapping, Sequence
from itertools import product

from lanesmith.check import call, footprint
from lanesmith.check.execute import Stuck
from lanesmith.check.induction import Induction
from lanesmith.check.lockstep import Lockstep, State
from lanesmith.check.program import Program
from lanesmith.check.terms import Term, collector_paused
from lanesmith.check.verdicts import (
    ADDRESSES,
    EQUIVALENCE,
    MEMORY,
    SAVED,
    TIMING,
    WIPE,
    Fault,
    Findings,
    Place,
    Undecided,
)
from lanesmith.ir.graph import Block, Kernel

CHECKS = (EQUIVALENCE, TIMING, MEMORY, WIPE, SAVED, ADDRESSES)
_WITNESS_COUNTS = (1, 2, 3)


def prove(program: Program, entry: Place, kernel: Kernel) -> Findings:
    findings = Findings()
    try:
        with collector_paused():
            _every_call(Lockstep(program, entry, kernel, findings), kernel.blocks)
    except Stuck as stuck:
        findings.stop(Undecided(EQUIVALENCE, f"not proved: {stuck.reason}", stuck.place))
    except Fault as fault:
        findings.stop(fault)
    else:
        findings.proved.update(CHECKS)
    return findings


def _every_call(proof: Lockstep, blocks: Sequence[Block]) -> None:
    """Each count is either zero or unknown."""
    names = list(dict.fromkeys(filter(None, map(footprint.count_of, blocks))))
    for least in product((0, 1), repeat=len(names)):
        counts = dict(zip(names, least, strict=True))
        if not any(least):
            proof.require_order(_whole_call(proof, blocks, counts), {})
            continue
        zeros = {name: 0 for name in names if not counts[name]}
        facts = [~call.value_of(proof.pool, name).equals(0) for name in names if counts[name]]
        running = [block for block in blocks if footprint.count_of(block) not in zeros]
        try:
            _from_here(proof, proof.enter(zeros, counts), running, facts, facts)
        except (Fault, Stuck) as failure:
            if isinstance(failure, Stuck) or failure.check == EQUIVALENCE:
                for count in _WITNESS_COUNTS:  # A real call shows the fault better.
                    _whole_call(proof, blocks, {**dict.fromkeys(names, count), **zeros})
            raise


def _whole_call(proof: Lockstep, blocks: Sequence[Block], counts: Mapping[str, int]) -> State:
    state = proof.enter(counts, {})
    proof.description.run_whole(blocks, state.expected, state.held, counts)
    proof.finish(state, (), counts)
    return state


def _from_here(
    proof: Lockstep,
    state: State,
    blocks: Sequence[Block],
    not_zero: Sequence[Term],
    facts: Sequence[Term],
) -> None:
    """A later loop is told no more than `not_zero`, so that its branches stay open."""
    for number, block in enumerate(blocks):
        if name := footprint.count_of(block):
            loop = Induction(proof, block, call.value_of(proof.pool, name), not_zero)
            for after, known in loop.exits(state):
                _from_here(proof, after, blocks[number + 1 :], not_zero, known)
            return
        proof.description.run_whole([block], state.expected, state.held, {})
    proof.finish(state, facts, None)
    proof.require_order(state, {})
