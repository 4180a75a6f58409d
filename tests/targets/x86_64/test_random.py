"""Seeded kernels, from the description to assembled code in the emulator."""

from random import Random

import pytest

from c_wrapper.sampling import sample
from check import random_kernels
from lanesmith.pipeline.registry import SCHEDULES
from support import dataflow
from targets.x86_64.random_dataflow import assert_runs_as_described, generated, random_kernel

WIDEST_BITS = {"zen3": 256, "zen4": 512, "skylake-x": 512}


def schedule_for(seed):
    name = list(SCHEDULES)[seed % len(SCHEDULES)]
    return {"schedule": name, "steps": 40 if name == "search" else None}


@pytest.mark.parametrize("seed", range(sample(12, 400)))
def test_every_operation_and_loop(seed):
    core = Random(seed).choice(list(WIDEST_BITS))
    kernel = random_kernel(seed, WIDEST_BITS[core])
    assert_runs_as_described(generated(kernel, core=core, **schedule_for(seed)), kernel)


@pytest.mark.parametrize("seed", range(sample(4, 100)))
def test_sha_ni(seed, monkeypatch):
    monkeypatch.setattr("lanesmith.pipeline.forms._FOR_ANY_KERNEL", ["sha2"])
    kernel = random_kernel(seed, 128, has_sha=True)
    text = generated(kernel, core="zen3", extension="sha2", **schedule_for(seed))
    assert_runs_as_described(text, kernel)


@pytest.mark.parametrize("seed", range(sample(8, 200)))
def test_with_few_registers(seed):
    random = Random(seed)
    kernel = dataflow.random_kernel(seed, random.randrange(150))
    core, registers = random.choice(list(WIDEST_BITS)), random.choice([3, 4, 8])
    assert_runs_as_described(generated(kernel, registers, core=core, **schedule_for(seed)), kernel)


@pytest.mark.parametrize("first", range(0, sample(16, 400), 4))
def test_kernels_of_the_public_api(first):
    kernels = list(random_kernels.random_kernels(range(first, first + 4)))
    for seed, kernel in kernels:
        options = random_kernels.random_options(seed, "x86_64")
        assert_runs_as_described(generated(kernel, **options, **schedule_for(seed)), kernel)
