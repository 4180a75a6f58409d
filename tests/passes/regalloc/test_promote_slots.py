"""What a loop does not change stays in registers, as far as there are any."""

import re
from dataclasses import replace
from random import Random

import pytest

from check.random_kernels import assembly, faults
from lanesmith.api import kernel, loop, rotl
from lanesmith.api.definition import describe
from lanesmith.ir.graph import LOCALS, Role
from lanesmith.pipeline.generate import lower
from support import dataflow

ARGUMENTS = ("uint32_t *restrict a", "uint32_t *key", "size_t n")


def keyed(keys=1, count=None, *, carries=False, loops=1):
    @kernel(*ARGUMENTS, name="example")
    def example(a, key, n):
        masks, total = [rotl(key[k], 7) for k in range(keys)], key[0]
        for _ in range(loops):
            for i in loop(count or n):
                x = a[i]
                for mask in masks:
                    x = (x ^ mask) * 3
                a[i] = x
                total = total + x if carries else total
        if carries:
            key[0] = total

    return describe(example)


@kernel(*ARGUMENTS, name="example")
def overwritten(a, key, n):
    """`mla` overwrites `first` before the loop, and `second` in it."""
    first = rotl(key[0], 7)
    second = first + key[1] * key[2]
    for i in loop(n):
        a[i] = (second + a[i] * a[i]) ^ first


@kernel(*ARGUMENTS, name="example")
def beside_a_carried_value(a, key, n):
    old, mask = a[0], rotl(key[0], 7)
    for i in loop(n):
        a[i] = (a[i] + old) ^ mask


@pytest.mark.parametrize(
    ("description", "pipeline"),
    [
        (keyed(), False),
        (keyed(), True),
        (keyed(12, 5), False),
        (keyed(3, 9), True),
        (keyed(3, carries=True), False),
        (keyed(2, loops=2), False),
        (describe(overwritten), False),
        (describe(overwritten), True),
    ],
)
def test_a_small_loop_needs_no_stack_and_is_proved(description, pipeline):
    text = assembly(description, core="cortex-a55", pipeline=pipeline)
    assert not re.search(r"\bsp\b", text)
    assert not faults(text, description)


def body_of(description, settings=dataflow.SETTINGS):
    (only,) = lower(description, "list", settings).loops
    return only.body.nodes


@pytest.mark.parametrize("carries", [False, True])
def test_only_what_does_not_fit_waits_on_the_stack(carries):
    body = body_of(keyed(40, carries=carries))
    assert 9 <= sum(node.buffer == LOCALS for node in body) <= 15
    assert not any(node.op.role is Role.SPILL for node in body)


def test_a_loop_that_carries_one_value_does_not_compute_the_others_again():
    work = [n.op.name for n in body_of(describe(beside_a_carried_value)) if n.op.meaning]
    assert work == ["add", "eor"]


def crowded(seed):
    random = Random(seed)
    keys, loops = random.randint(1, 12), random.choices([None, 1, 4], k=random.randint(1, 2))
    picks = [random.choices(range(99), k=3) for _ in range(12)]

    @kernel(*ARGUMENTS, name="example")
    def example(a, key, n):
        masks = [key[0] + key[1]]
        for k in range(keys):
            masks.append(masks[-1] + key[k] * key[k + 1])
        total = key[2]
        for count in loops:
            for i in loop(count or n):
                x = a[i]
                for kind, one, other in picks:
                    y, z = masks[one % keys], masks[other % keys]
                    x = (y + x * z, (x & y) | (~y & z), x ^ y, rotl(x, 3) - z)[kind % 4]
                a[i] = x
                total = total ^ x if seed % 3 == 0 else total
        key[3] = total + masks[-1]

    return describe(example)


@pytest.mark.parametrize("seed", range(12))
def test_few_registers_give_the_same_results(seed):
    description = crowded(seed)
    settings = replace(dataflow.with_registers(6 + seed), pipeline=seed % 2 == 1)
    lowered = dataflow.lowered(description, "list", settings)
    for n in (0, 1, 3):
        memories = [{k: bytearray(Random(k).randbytes(256)) for k in ("a", "key")} for _ in "01"]
        for code, memory in zip((description, lowered), memories, strict=True):
            dataflow.run(code, memory, {"n": n})
        assert memories[0] == memories[1]
