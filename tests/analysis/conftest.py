from dataclasses import replace
from pathlib import Path

import pytest

from lanesmith.analysis.analyze import analyze, mca_for
from lanesmith.analysis.static.objectfile import code_sections
from lanesmith.cores import load_core
from lanesmith.isa.registry import decoder_for
from lanesmith.toolchain.assembler import Source, assemble
from support.tools import llvm_mcas


@pytest.fixture(scope="session")
def a72():
    return load_core("cortex-a72")


@pytest.fixture(scope="session")
def shifts_on_both_pipes(a72):
    timings = {
        name: replace(timing, pipes=("F0", "F1")) if name.startswith("vector_shift") else timing
        for name, timing in a72.timings.items()
    }
    return replace(a72, timings=timings)


@pytest.fixture(scope="session", params=[min, max], ids=["oldest", "newest"])
def mca(request, a72):
    installed = llvm_mcas()
    return mca_for(a72, installed[request.param(installed)])


@pytest.fixture(scope="session")
def decoded(a72):
    """Assemble instructions, separated by semicolons or lines, and decode them."""

    def decode_all(text):
        sections = code_sections(assemble(Source(text, Path("test.S"))), decoder_for(a72))
        return [s.instruction(at) for s in sections for at in range(0, len(s.contents), 4)]

    return decode_all


@pytest.fixture(scope="session")
def reports(a72):
    """Analyse text without llvm-mca, and give the functions by name."""

    def by_symbol(text, *symbols):
        found = analyze(Source(text, Path("test.S")), a72, None, symbols)
        return {function.symbol: function for function in found}

    return by_symbol
