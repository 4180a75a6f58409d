"""What a call leaves on its stack and in the vector registers, and how much stack it needs."""

import hashlib
import struct
from dataclasses import dataclass

import pytest

SEED = hashlib.sha512(b"leftovers").digest()[:48]
SK_SEED, SK_PRF, PK_SEED = SEED[:16], SEED[16:32], SEED[32:]
WIPED_BYTES = 12 * 1024
STACK_BOUND = 13 * 1024
PAINT = b"\xa5"


def last_chain_values():
    """The secret values of the last WOTS+ chains that keygen and signing walk."""
    layer, chain = 21, 34
    for leaf in range(4, 8):
        value = SK_SEED
        for address_type, step in [(5, 0), *((0, step) for step in range(14))]:
            address = struct.pack(">BQBIII", layer, 0, address_type, leaf, chain, step)
            value = hashlib.sha256(PK_SEED.ljust(64, b"\0") + address + value).digest()[:16]
            yield value


def secret_words():
    """Every form in which the library holds four secret bytes: shifted, swapped or masked."""
    hmac_keys = [bytes(byte ^ pad for byte in SK_PRF) for pad in (0, 0x36, 0x5C)]
    secrets = [SK_SEED, *hmac_keys, *last_chain_values()]
    words = {secret[at : at + 4] for secret in secrets for at in range(0, 13, 2)}
    return words | {word[::-1] for word in words}


@dataclass
class Leftovers:
    registers: bytes
    stack: bytes

    @property
    def depth(self):
        return len(self.stack.lstrip(PAINT))

    def secrets(self):
        memory = self.registers + self.stack
        return {word for word in secret_words() if word in memory}


@pytest.fixture(scope="module")
def leftovers(build):
    program = build.link("leftovers", "-Wl,--wrap=lsm_wipe_scratch")

    def after(operation, wiping):
        output = build.run(program, operation, wiping, SEED.hex()).stdout
        return Leftovers(*map(bytes.fromhex, output.splitlines()))

    return after


@pytest.mark.parametrize("operation", ["keygen", "sign"])
def test_no_secret_is_left_behind(leftovers, operation):
    wiped = leftovers(operation, "wipe")
    assert not wiped.secrets()
    assert wiped.depth <= STACK_BOUND


@pytest.mark.parametrize("operation", ["keygen", "sign"])
def test_without_the_wipe_secrets_are_found_and_lie_within_its_reach(leftovers, operation):
    kept = leftovers(operation, "keep")
    assert kept.secrets()
    assert kept.depth <= WIPED_BYTES


def test_verifying_keeps_to_the_stack_bound(leftovers):
    assert 0 < leftovers("verify", "wipe").depth <= STACK_BOUND
