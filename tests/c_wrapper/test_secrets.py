"""What a call leaves on its stack, in the registers and in a stream, and its stack's depth."""

import functools
import hashlib
import struct
from dataclasses import dataclass

import pytest

from c_wrapper.backends import GENERATED, has_own_kernels
from c_wrapper.sampling import FAST_SETS, THOROUGH, sample
from support.library import DIMENSIONS, FIPS, n_of, shape_of

FAMILIES = [FIPS, "SLH-DSA-SHA2-192f", "SLH-DSA-SHAKE-128f"]
# The C library copies a key of each size through other registers.
SIZES = [FIPS, "SLH-DSA-SHA2-192f", "SLH-DSA-SHA2-256f"]
CALLS = [(name, operation) for name in SIZES for operation in ("keygen", "check", "abandon")]
CALLS += [(name, "stream") for name in FAMILIES]
CALLS += [(FIPS, "sign"), (FIPS, "prepare"), (FIPS, "prepared"), ("SLH-DSA-SHAKE-128f", "prepared")]
SPLIT_CALLS = [(FIPS, "split-keygen"), (FIPS, "split-sign"), ("SLH-DSA-SHAKE-128f", "split-sign")]
WIPED_BYTES = 12 * 1024
STACK_BOUND = 13 * 1024
THREADS_AND_BATCH_STACK_BOUND = 24 * 1024
PAINT = b"\xa5"


def seed_of(name):
    return hashlib.shake_256(b"leftovers").digest(3 * n_of(name))


def chain_hash(name, pk_seed, fields, value, masked):
    """PRF or F. In the SHA2 sets both are SHA-256, and so is the MGF1 that gives F's mask."""
    n, shake = len(value), "shake" in name.lower()
    address = struct.pack(">I4xQIIII" if shake else ">BQBIII", *fields)

    def hashed(data):
        return hashlib.shake_256(data).digest(n) if shake else hashlib.sha256(data).digest()[:n]

    if masked:
        mask = hashed(pk_seed + address + (b"" if shake else bytes(4)))
        value = bytes(a ^ b for a, b in zip(value, mask, strict=True))
    return hashed((pk_seed if shake else pk_seed.ljust(64, b"\0")) + address + value)


def last_chain_values(name):
    """The secret values of the last WOTS+ chains that keygen and signing walk."""
    n = n_of(name)
    sk_seed, pk_seed, chain = seed_of(name)[:n], seed_of(name)[2 * n :], 2 * n + 2
    layers, height, _, _ = DIMENSIONS[shape_of(name)]
    for leaf in range(2**height - 4, 2**height):
        value = sk_seed
        for address_type, step in [(5, 0), *((0, step) for step in range(14))]:
            fields = (layers - 1, 0, address_type, leaf, chain, step)
            value = chain_hash(name, pk_seed, fields, value, "robust" in name and address_type == 0)
            yield value


@functools.cache
def secret_words(name):
    """Every form in which the library holds four secret bytes: shifted, swapped or masked."""
    n, seed = n_of(name), seed_of(name)
    hmac_keys = [bytes(byte ^ pad for byte in seed[n : 2 * n]) for pad in (0, 0x36, 0x5C)]
    secrets = [seed[:n], *hmac_keys, *last_chain_values(name)]
    words = {secret[at : at + 4] for secret in secrets for at in range(0, n - 3, 2)}
    return words | {word[::-1] for word in words}


@dataclass
class Leftovers:
    name: str
    registers: bytes
    stack: bytes
    stream: bytes
    worker_registers: bytes
    worker_stack: bytes

    @property
    def depth(self):
        return len(self.stack.lstrip(PAINT))

    def secrets_in(self, memory):
        return {word for word in secret_words(self.name) if word in memory}

    def secrets(self):
        return self.secrets_in(self.registers + self.stack)

    def workers_secrets(self):
        return self.secrets_in(self.worker_registers + self.worker_stack)


@functools.cache
def leftovers_of(build):
    program = build.link("leftovers", "-Wl,--wrap=lsm_wipe_scratch,--wrap=pthread_create")

    @functools.cache
    def after(name, operation, wiping, backend=None):
        output = build.run(
            program, name, operation, wiping, seed_of(name).hex(), backend=backend, timeout=3600
        ).stdout
        return Leftovers(name, *map(bytes.fromhex, output.splitlines()))

    return after


@pytest.fixture
def leftovers(build):
    return leftovers_of(build)


@pytest.mark.parametrize(("name", "operation"), CALLS)
def test_no_secret_is_left_behind(leftovers, name, operation):
    wiped = leftovers(name, operation, "wipe")
    assert not wiped.secrets()
    assert not any(wiped.stream)
    # Each has 64 bytes. On AArch64, 8 to 15 hold the caller's values again.
    assert not any(wiped.registers[: 8 * 64] + wiped.registers[16 * 64 :])
    assert wiped.depth <= STACK_BOUND


@pytest.mark.parametrize(("name", "operation"), CALLS)
def test_without_the_wipe_secrets_are_found_and_lie_within_its_reach(leftovers, name, operation):
    kept = leftovers(name, operation, "keep")
    assert kept.secrets()
    assert kept.depth <= WIPED_BYTES


@pytest.mark.parametrize("name", sample(FAST_SETS))
def test_every_set_wipes_its_secrets_and_keeps_to_the_stack_bound(build, leftovers, name):
    # Keygen walks the same chains as signing, which is slow under emulation.
    operation = "verified" if build.machine == "host" or THOROUGH else "keygen"
    wiped, kept = (leftovers(name, operation, wiping) for wiping in ("wipe", "keep"))
    assert not wiped.secrets()
    assert kept.secrets()
    assert kept.depth <= WIPED_BYTES < wiped.depth <= STACK_BOUND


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
    assert kept.depth <= WIPED_BYTES < wiped.depth <= STACK_BOUND


@pytest.mark.parametrize("operation", ["begin", "message", "rewind"])
@pytest.mark.parametrize("name", FAMILIES)
def test_each_step_of_an_open_stream_wipes_its_stack(leftovers, name, operation):
    """These leave hash states under SK.prf, which no search for the key would find."""
    wiped, kept = (leftovers(name, operation, wiping) for wiping in ("wipe", "keep"))
    assert bytes(WIPED_BYTES) in wiped.stack
    assert not wiped.secrets()
    assert kept.depth <= WIPED_BYTES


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
    assert wiped.depth <= THREADS_AND_BATCH_STACK_BOUND


@pytest.mark.parametrize("name", FAMILIES)
def test_a_batch_keeps_to_its_stack_bound(leftovers, name):
    assert 0 < leftovers(name, "batch", "wipe").depth <= THREADS_AND_BATCH_STACK_BOUND


@pytest.mark.parametrize("name", FAMILIES)
def test_verifying_keeps_to_the_stack_bound(leftovers, name):
    assert 0 < leftovers(name, "verify", "wipe").depth <= STACK_BOUND


def test_what_a_kernel_leaves_in_general_registers_is_erased(builds):
    build = builds["aarch64"]
    program = build.link("general_registers", "-Wl,--wrap=lsm_chosen_kernels")
    marked = {mode: int(build.run(program, mode).stdout) for mode in ("keep", "wipe", "writer")}
    assert marked["keep"] >= 15
    assert marked["wipe"] == marked["writer"] == 0
