"""What each x86-64 back end leaves behind. Each width has its own code, and so its own frames."""

import hashlib
import random

import pytest

from c_wrapper.backends import NATIVE_X86_64, X86_64, has_own_kernels, needs_bochs
from c_wrapper.leftovers import (
    CALLS,
    FAMILIES,
    SPLIT_CALLS,
    leftovers_of,
)
from c_wrapper.sampling import FAST_SETS, OTHER_BUILDS, THOROUGH, sample
from support.library import ALL_SETS, FIPS

SHAKE = "SLH-DSA-SHAKE-128f"
LARGER = ["SLH-DSA-SHA2-256f", "SLH-DSA-SHAKE-256f", "sphincs-sha2-256f-robust"]


def on_each(natively, in_bochs):
    cases = [
        (backend, name, operation)
        for backend in X86_64
        for name, operation in (in_bochs if needs_bochs(backend) else natively)
        if THOROUGH or has_own_kernels(backend, name)
    ]
    return pytest.mark.parametrize(("backend", "name", "operation"), cases)


def with_each(names, *operations):
    return [(name, operation) for name in names for operation in operations]


@on_each(
    [*CALLS, *SPLIT_CALLS, *with_each(sample([*FAMILIES, *LARGER], ALL_SETS), "verified")],
    sample(
        with_each([FIPS, SHAKE], "keygen"), [*with_each(FAST_SETS, "keygen"), *CALLS, *SPLIT_CALLS]
    ),
)
def test_no_secret_stays_in_a_register_a_mask_or_a_stack(builds, backend, name, operation):
    after = leftovers_of(builds[backend])
    wiped, kept = (after(name, operation, wiping) for wiping in ("wipe", "keep"))
    assert not wiped.secrets() | wiped.workers_secrets()
    assert not any(wiped.registers + wiped.worker_registers + wiped.stream)
    # Verifying may write over them.
    assert after(name, operation.replace("verified", "keygen"), "keep").secrets()
    if operation.startswith("split"):
        assert wiped.depth <= wiped.limits.threads_and_batch
    else:
        assert kept.depth <= kept.limits.wiped < wiped.depth <= wiped.limits.call


@pytest.mark.parametrize(("compiler", "level"), OTHER_BUILDS)
def test_the_wipe_reaches_as_deep_as_another_compilers_frames(variant, compiler, level):
    after = leftovers_of(variant(compiler + level, compiler, level))
    calls = [*with_each([*FAMILIES, *LARGER], "verified"), *with_each(FAMILIES, "stream")]
    depths = {
        (backend, name, operation): after(name, operation, "keep", backend)
        for backend in NATIVE_X86_64
        for name, operation in [*calls, (FIPS, "prepared")]
        if has_own_kernels(backend, name)
    }
    assert {
        case: kept.depth for case, kept in depths.items() if kept.depth > kept.limits.wiped
    } == {}


@on_each(
    with_each([*FAMILIES, *LARGER], "verify", "batch"),
    with_each(sample([], FAMILIES), "verify", "batch"),
)
def test_verifying_keeps_to_its_stack_bound(builds, backend, name, operation):
    wiped = leftovers_of(builds[backend])(name, operation, "wipe")
    bound = wiped.limits.call if operation == "verify" else wiped.limits.threads_and_batch
    assert 0 < wiped.depth <= bound


@on_each(with_each(FAMILIES, "spying_writer"), with_each(sample([], FAMILIES), "spying_writer"))
def test_a_writer_finds_every_vector_and_mask_empty(builds, backend, name, operation):
    build = builds[backend]
    pieces, registers = build.run(build.link(operation), name).stdout.split()
    assert int(pieces) > 800
    assert not any(bytes.fromhex(registers))


@pytest.mark.parametrize("backend", X86_64)
def test_the_hash_api_leaves_no_message_or_digest_on_the_stack(builds, backend):
    """In any layout. A few words may stay, which the compiler has saved from registers."""
    build, messages = builds[backend], [random.Random(lane).randbytes(48) for lane in range(4)]
    real_kernels = "-Wl,--defsym=__real_lsm_chosen_kernels=lsm_chosen_kernels"
    program = build.link("hash_leftovers", "-Wl,--wrap=lsm_wipe", real_kernels)
    hashes = (hashlib.sha256, hashlib.sha3_256)
    secrets = b"".join([*messages, *(each(m).digest() for each in hashes for m in messages)])
    words = {secrets[at : at + 4] for at in range(0, len(secrets), 4)}

    def found(operation, wiping):
        output = build.run(program, operation, wiping, b"".join(messages).hex()).stdout
        stack = bytes.fromhex(output)
        return sum(word in stack or word[::-1] in stack for word in words)

    for operation in (
        "sha256x4",
        "many",
        "one_of_many",
        "twenty",
        "sha3",
        "sha3_many",
        "sha3_twenty",
    ):
        assert found(operation, "wipe") < 8 <= found(operation, "keep"), operation
