"""What a call leaves on its stack, in the registers and in a stream, and its stack's depth."""

import pytest

from c_wrapper.backends import GENERATED, X86_64, has_own_kernels
from c_wrapper.leftovers import (
    CALLS,
    FAMILIES,
    SPLIT_CALLS,
    leftovers_of,
)
from c_wrapper.sampling import FAST_SETS, THOROUGH, sample
from support.library import DIMENSIONS, n_of, shape_of


@pytest.fixture
def leftovers(build):
    return leftovers_of(build)


@pytest.mark.parametrize(("name", "operation"), CALLS)
def test_no_secret_is_left_behind(leftovers, name, operation):
    wiped = leftovers(name, operation, "wipe")
    assert not wiped.secrets()
    assert not any(wiped.stream)
    # Each has 64 bytes, and the masks follow. On AArch64, 8 to 15 hold the caller's values again.
    assert not any(wiped.registers[: 8 * 64] + wiped.registers[16 * 64 :])
    assert wiped.depth <= wiped.limits.call


@pytest.mark.parametrize(("name", "operation"), CALLS)
def test_without_the_wipe_secrets_are_found_and_lie_within_its_reach(leftovers, name, operation):
    kept = leftovers(name, operation, "keep")
    assert kept.secrets()
    assert kept.depth <= kept.limits.wiped


@pytest.mark.parametrize("name", sample(FAST_SETS))
def test_every_set_wipes_its_secrets_and_keeps_to_the_stack_bound(build, leftovers, name):
    # Keygen walks the same chains as signing, which is slow under emulation.
    operation = "verified" if build.machine == "host" or THOROUGH else "keygen"
    wiped, kept = (leftovers(name, operation, wiping) for wiping in ("wipe", "keep"))
    assert not wiped.secrets()
    assert leftovers(name, "keygen", "keep").secrets()  # Verifying may write over them.
    assert kept.depth <= kept.limits.wiped < wiped.depth <= wiped.limits.call


@pytest.mark.parametrize(
    ("backend", "name"),
    [
        (b, name)
        for b in GENERATED[1:]
        for name in sample(FAMILIES, FAST_SETS)
        if has_own_kernels(b, name)
    ],
)
def test_so_does_every_other_back_end(builds, backend, name):
    after = leftovers_of(builds["aarch64"])
    wiped, kept = (after(name, "keygen", wiping, backend) for wiping in ("wipe", "keep"))
    assert not wiped.secrets()
    assert kept.secrets()
    assert kept.depth <= kept.limits.wiped < wiped.depth <= wiped.limits.call


@pytest.mark.parametrize("operation", ["begin", "message", "rewind"])
@pytest.mark.parametrize("name", FAMILIES)
def test_each_step_of_an_open_stream_wipes_its_stack(leftovers, name, operation):
    """These leave hash states under SK.prf, which no search for the key would find."""
    wiped, kept = (leftovers(name, operation, wiping) for wiping in ("wipe", "keep"))
    assert bytes(wiped.limits.wiped) in wiped.stack
    assert not wiped.secrets()
    assert kept.depth <= kept.limits.wiped


@pytest.mark.parametrize("name", FAMILIES)
def test_a_writer_finds_every_vector_register_empty(build, name):
    layers, _, fors_trees, _ = DIMENSIONS[shape_of(name)]
    pieces, registers = build.run(build.link("spying_writer"), name).stdout.split()
    assert int(pieces) == 1 + 2 * fors_trees + layers * (2 * n_of(name) + 4)
    assert not any(bytes.fromhex(registers))


@pytest.mark.parametrize(("name", "operation"), SPLIT_CALLS)
def test_every_thread_wipes_its_secrets(leftovers, name, operation):
    wiped, kept = (leftovers(name, operation, wiping) for wiping in ("wipe", "keep"))
    assert not wiped.secrets() | wiped.workers_secrets()
    assert kept.secrets()
    assert kept.workers_secrets()
    assert wiped.depth <= wiped.limits.threads_and_batch


@pytest.mark.parametrize("name", FAMILIES)
def test_a_batch_keeps_to_its_stack_bound(leftovers, name):
    wiped = leftovers(name, "batch", "wipe")
    assert 0 < wiped.depth <= wiped.limits.threads_and_batch


@pytest.mark.parametrize("name", FAMILIES)
def test_verifying_keeps_to_the_stack_bound(leftovers, name):
    wiped = leftovers(name, "verify", "wipe")
    assert 0 < wiped.depth <= wiped.limits.call


def test_what_a_kernel_leaves_in_general_registers_is_erased(build):
    program = build.link("general_registers", "-Wl,--wrap=lsm_chosen_kernels")
    marked = {mode: int(build.run(program, mode).stdout) for mode in ("keep", "wipe", "writer")}
    # All but the three that pass arguments.
    assert marked["keep"] >= (6 if build.machine == "host" and X86_64 else 15)
    assert marked["wipe"] == marked["writer"] == 0
