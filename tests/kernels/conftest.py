"""Tests here are parametrised with a `variant` from catalogue.py; these fixtures build it."""

import fcntl
import os

import pytest

from kernels import objects
from kernels.catalogue import Variant
from support import aarch64
from support.command import lanesmith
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
    command = ("generate", variant.kernel, *variant.options, "-o")
    output = builds / f"{variant.label}.S"
    return variant.path or _build_once(output, lambda path: lanesmith(*command, path))


@pytest.fixture
def object_by(variant, source, builds):
    """Gives the variant's object file, by the name of its assembler."""

    def build(assembler):
        output = builds / f"{variant.label}.{assembler}.o"
        return _build_once(
            output, lambda path: objects.assemble(assembler, source, path, target=variant.target)
        )

    return build


@pytest.fixture
def library(variant, object_by, builds):
    """The variant as an AArch64 shared object."""

    def link(output):
        aarch64.shared_object([object_by("gas")], output, "-nostdlib")

    return _build_once(builds / f"{variant.label}.so", link)


@pytest.fixture(scope="session")
def abi_probe(tmp_path_factory):
    output = tmp_path_factory.mktemp("abi") / "abi_probe.so"
    return aarch64.shared_object([TESTS / "kernels" / "abi_probe.S"], output)
