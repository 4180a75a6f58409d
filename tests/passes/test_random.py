"""Random dataflow on random cores: no pass may change a result or overrun the registers."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from c_wrapper.sampling import sample
from lanesmith.pipeline.lowering import passes
from lanesmith.pipeline.registry import SCHEDULES
from support import dataflow


@pytest.mark.parametrize("schedule", SCHEDULES)
@settings(max_examples=sample(15, 100))
@given(
    kernel=dataflow.kernels,
    core=dataflow.cores(),
    rotate=st.sampled_from(list(dataflow.VECTOR_RULES.rotate_forms)),
    registers=st.sampled_from([3, 4, 8, 32]),
    rewrites=st.sampled_from([(), dataflow.ALL_REWRITES]),
    number=st.integers(0, 20),
)
def test_every_pass_keeps_the_result(schedule, kernel, core, rotate, registers, rewrites, number):
    chosen = replace(
        dataflow.with_registers(registers),
        core=core,
        rotate=rotate,
        distance=number,
        seed=number,
        rewrites=rewrites,
    )
    expected = [dataflow.result_of(kernel, aliased=aliased) for aliased in (False, True)]
    for name, run in passes(SCHEDULES[schedule], replace(chosen, steps=60)).items():
        kernel = run(kernel)
        found = [dataflow.result_of(kernel, aliased=aliased) for aliased in (False, True)]
        assert found == expected, name
    used = {node.location.number for node in kernel.nodes() if node.in_register}
    assert used <= set(dataflow.VECTOR_RULES.registers[:registers])
