"""The SHA-2 extension's kernels hide the latency that they can, on the Neoverse N1."""

import pytest

from support.paths import KERNELS
from support.tools import has_documented_llvm
from tools.tables.kernels import cycles, timeline


@pytest.mark.parametrize(
    ("kernel", "most"), [("sphincs_chain16_simple", 4 * 64), ("sha256_blocks", 87)]
)
def test_cycles_of_an_iteration(kernel, most):
    path = KERNELS / "neoverse-n1" / f"{kernel}_sha2.S"
    assert timeline(path, "neoverse-n1") <= most
    if has_documented_llvm():  # Older versions have another model of this core, or none.
        assert cycles(path, "neoverse-n1").stock <= most
