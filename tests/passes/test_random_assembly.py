"""Random dataflow on random cores, from the description to assembled code in the emulator."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from c_wrapper.sampling import sample
from lanesmith.ir.graph import Role
from lanesmith.pipeline.emit import emit
from lanesmith.pipeline.recipe import Recipe
from lanesmith.pipeline.registry import SCHEDULES
from lanesmith.toolchain.assembler import Source, assemble
from support import dataflow, emulator

CROWDED = 400  # Operations enough to overflow all 32 registers.


@pytest.mark.parametrize("schedule", SCHEDULES)
@settings(max_examples=sample(12, 100))
@given(
    size=st.integers(0, 150),
    core=dataflow.cores(),
    rotate=st.sampled_from(list(dataflow.VECTOR_RULES.rotate_forms)),
    registers=st.sampled_from([3, 4, 8, 32]),
    rewrites=st.sampled_from([(), dataflow.ALL_REWRITES]),
    seed=st.integers(0, 1000),
)
@example(size=CROWDED, core=dataflow.A72, rotate="usra", registers=32, rewrites=(), seed=0)
@example(size=CROWDED, core=dataflow.A72, rotate="sri", registers=3, rewrites=(), seed=0)
def test_every_schedule_runs_correctly(schedule, size, core, rotate, registers, rewrites, seed):
    kernel = dataflow.random_kernel(seed, size)
    options = {
        "core": core,
        "rotate": rotate,
        "rewrites": rewrites,
        "distance": seed % 20,
        "seed": seed,
    }
    chosen = replace(dataflow.with_registers(registers), steps=60, **options)
    lowered = dataflow.lowered(kernel, schedule, chosen)
    if size == CROWDED:
        assert any(node.op.role is Role.SPILL for node in lowered.nodes())
    text = emit(lowered, Recipe(kernel.name, schedule=schedule), chosen)
    image = emulator.link(assemble(Source(text, Path("random.S"))), "lanesmith_random")
    arguments = {name: bytes(data) for name, data in dataflow.random_memory(seed).items()}
    outcome = emulator.call(image, [each.declaration for each in kernel.parameters], arguments)
    assert outcome.faults == set()
    assert outcome.buffers == dataflow.result_of(kernel, seed)
