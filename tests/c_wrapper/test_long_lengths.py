"""A length over 4 GiB reaches the kernels and the padding whole. huge_messages.py hashes it too."""

import pytest

from support.library import FIPS, n_of

LENGTH = 2**32 + 2**20 + 3


@pytest.fixture(scope="module")
def passes(build):
    program = build.link("long_lengths", "-Wl,--wrap=lsm_chosen_kernels")

    def follow(name, *calls):
        """For each pass over the message: the call, and the bytes hashed besides the message."""
        rows = [
            line.split() for line in build.run(program, name, LENGTH, *calls).stdout.splitlines()
        ]
        assert all(LENGTH - 256 < int(skipped) <= LENGTH for _, skipped, _ in rows)
        return [(call, int(bits) / 8 - LENGTH) for call, _, bits in rows]

    return follow


@pytest.mark.parametrize(("name", "block"), [(FIPS, 64), ("SLH-DSA-SHA2-192f", 128)])
def test_signing_and_verifying_take_the_whole_length(passes, name, block):
    # Before the two bytes of the empty context: the HMAC key and opt_rand, or R and the key.
    randomizer, digest = block + n_of(name) + 2, 3 * n_of(name) + 2
    assert passes(name, "sign", "verify-stream", "sign-stream", "verify") == [
        *(("sign", randomizer), ("sign", digest), ("verify-stream", digest)),
        *(("sign-stream", randomizer), ("sign-stream", randomizer), ("sign-stream", digest)),
        ("verify", digest),
    ]


def test_prehashes_and_the_hash_api_take_the_whole_length(passes):
    expected = [("prehash", 0), ("prehash", 0), ("sha256x4", 0), ("many", 0)]
    assert passes(FIPS, "prehash", "sha256x4", "many") == expected


def test_the_sponge_takes_the_whole_length(builds):
    build = builds["host"]
    program = build.link("long_lengths", "-Wl,--wrap=lsm_chosen_kernels")
    assert (
        build.run(program, FIPS, LENGTH, "sponge").stdout == f"sponge {(LENGTH // 136 + 1) * 136}\n"
    )
