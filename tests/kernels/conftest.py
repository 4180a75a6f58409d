"""Tests here are parametrised with a `variant` from catalogue.py; these fixtures build it."""

import fcntl
import os

import pytest

from kernels.catalogue import Variant
from support import aarch64, tools
from support.paths import TESTS


def pytest_make_parametrize_id(val):
    return val.label if isinstance(val, Variant) else None


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """A directory that pytest's workers share, so that each variant is generated once a run."""
    run = tmp_path_factory.getbasetemp()
    directory = (run.parent if "PYTEST_XDIST_WORKER" in os.environ else run) / "kernels"
    directory.mkdir(exist_ok=True)
    return directory


def _build_once(output, build):
    with output.with_name(f"{output.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not output.exists():
            build(output)
    return output


@pytest.fixture
def source(variant, builds):
    """The variant's assembly file."""
    command = (tools.LANESMITH, "generate", variant.kernel, *variant.options, "-o")
    output = builds / f"{variant.label}.S"
    return variant.path or _build_once(output, lambda path: tools.run(*command, path))


@pytest.fixture
def library(variant, source, builds):
    """The variant as an AArch64 shared object."""
    output = builds / f"{variant.label}.so"
    return _build_once(output, lambda path: aarch64.shared_object([source], path, "-nostdlib"))


@pytest.fixture(scope="session")
def abi_probe(tmp_path_factory):
    output = tmp_path_factory.mktemp("abi") / "abi_probe.so"
    return aarch64.shared_object([TESTS / "kernels" / "abi_probe.S"], output)
