"""Loops that keep values in registers, in either register file or both."""

import operator
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from c_wrapper.sampling import sample
from check.random_kernels import assembly, faults
from lanesmith.cores import load_core
from lanesmith.errors import LanesmithError
from lanesmith.ir.builder import rotr
from lanesmith.ir.lanes import Shape
from lanesmith.pipeline.emit import emit
from lanesmith.pipeline.recipe import Recipe
from lanesmith.pipeline.registry import SCHEDULES
from lanesmith.targets.aarch64.sha3 import with_sha3
from lanesmith.toolchain.assembler import Source, assemble
from support import dataflow, emulator

SCALAR, NARROW, VECTOR = Shape.scalar(64), Shape(64, 1), Shape(64, 2)
LOGIC = (operator.xor, operator.xor, operator.and_, operator.or_, lambda x, y: x & ~y)


def random_loop(seed, shapes, carried, size):
    """The values may come back swapped, repeated, unchanged or constant."""
    random = Random(seed)
    k, out, source = dataflow.builder(VECTOR, restrict=True)
    table = k.table("table", [random.getrandbits(64) for _ in range(6)], bits=64)

    def mixed(words, *, loads=None):
        result = []
        for shape in shapes:
            kind = [word for word in words if word.node.shape == shape]
            kind += [k.word(random.getrandbits(64), shape)]
            kind += [k.load_at(loads, 0, shape)] if loads else []
            for _ in range(size):
                left, right = (
                    rotr(random.choice(kind), random.choice([0, 0, 63, random.randrange(64)]))
                    for _ in range(2)
                )
                kind.append(random.choice(LOGIC)(left, right))
            result += random.choices(kind, k=carried)
        return result

    words = [k.load_at(source, 16 * i, shape) for shape in shapes for i in range(carried)]
    words = k.iterate(3, mixed(words), lambda words: mixed(words, loads=table), {table: 16})
    for i, word in enumerate(mixed(k.carry(words))):
        k.store_at(out, 16 * (i % dataflow.VECTORS), word)
    return k.finish("random", "Random dataflow.")


def assert_runs_correctly(kernel, schedule, chosen):
    text = emit(dataflow.lowered(kernel, schedule, chosen), Recipe(kernel.name), chosen)
    image = emulator.link(assemble(Source(text, Path("random.S"))), "lanesmith_random")
    arguments = {name: bytes(data) for name, data in dataflow.random_memory(0).items()}
    outcome = emulator.call(image, [each.declaration for each in kernel.parameters], arguments)
    assert outcome.faults == set()
    assert outcome.buffers == dataflow.result_of(kernel)


@pytest.mark.parametrize("schedule", SCHEDULES)
@settings(max_examples=sample(4, 20))
@given(
    seed=st.integers(0, 1000),
    shapes=st.sampled_from([[SCALAR], [VECTOR], [NARROW], [SCALAR, VECTOR], [NARROW, SCALAR]]),
    carried=st.sampled_from([1, 2, 5, 24]),
    size=st.integers(0, 60),
    core=st.sampled_from(["cortex-a72", "cortex-a55"]),
)
def test_every_schedule_runs_correctly(schedule, seed, shapes, carried, size, core):
    chosen = replace(dataflow.SETTINGS, core=load_core(core), steps=60, distance=2)
    assert_runs_correctly(random_loop(seed, shapes, carried, size), schedule, chosen)


@pytest.mark.parametrize("seed", range(3))
def test_the_sha3_instructions_compute_what_they_replace(seed):
    kernel = random_loop(seed, [VECTOR], 12, 200)
    chosen = replace(
        dataflow.SETTINGS, core=load_core("neoverse-v1"), target=with_sha3(dataflow.AARCH64)
    )
    assert {"rax1", "xar"} & set(dataflow.mix(dataflow.until("select", kernel, settings=chosen)))
    assert_runs_correctly(kernel, "list", chosen)


def test_the_checker_keeps_the_carried_values_of_each_class_apart():
    kernel = random_loop(0, [SCALAR, VECTOR], 2, 4)
    assert not faults(assembly(kernel), kernel)


def test_too_many_carried_values_are_refused():
    k, out, source = dataflow.builder(VECTOR, restrict=True)
    words = [k.load(source, i) for i in range(32)]
    for i, word in enumerate(k.iterate(2, words, lambda words: words[::-1], {})):
        k.store(out, i, word)
    with pytest.raises(LanesmithError, match="carries 32 values, and the limit is 31"):
        dataflow.lowered(k.finish("wide", "Too wide."), "list", dataflow.SETTINGS)
