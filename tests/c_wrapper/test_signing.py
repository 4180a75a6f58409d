"""What the header promises of calls that succeed, and of signatures that must not verify."""

import pytest

from support.library import (
    ALL_SETS,
    FILLER,
    FIPS,
    PK_BYTES,
    SIG_BYTES,
    SK_BYTES,
    SPHINCS,
    Code,
    n_of,
    shape_of,
)

# FIPS 205 table 2.
SIGNATURE_BYTES = {
    "128s": 7856,
    "128f": 17088,
    "192s": 16224,
    "192f": 35664,
    "256s": 29792,
    "256f": 49856,
}


def flip(data, index):
    return data[:index] + bytes([data[index] ^ 1 << index % 8]) + data[index + 1 :]


def test_sizes_by_name_in_any_case(lib):
    for name in ALL_SETS:
        n = n_of(name)
        expected = (3 * n, 2 * n, 4 * n, SIGNATURE_BYTES[shape_of(name)])
        assert lib.sizes(name) == lib.sizes(name.swapcase()) == expected, name


def test_the_list_has_every_set_once(lib):
    assert sorted(lib.name_at(index) for index in range(36)) == sorted(ALL_SETS)
    assert lib.name_at(36) is lib.name_at(2**64 - 1) is None


@pytest.mark.parametrize("name", [None, "", FIPS[:-1], FIPS + " ", "sphincs-sha2-128f"])
def test_unknown_names_have_no_sizes(lib, name):
    assert lib.sizes(name) == (0, 0, 0, 0)


def test_keys_are_random_by_default(lib):
    (_, _, first), (_, _, second) = lib.keygen(FIPS), lib.keygen(FIPS)
    for part in range(0, SK_BYTES, 16):
        assert first[part : part + 16] != second[part : part + 16]


@pytest.mark.parametrize("name", [FIPS, SPHINCS])
def test_signing_is_randomised_by_default(lib, signed, name):
    signatures = {lib.sign(name, b"", signed.sk)[1] for _ in range(2)}
    assert [lib.verify(name, sig, b"", signed.pk) for sig in signatures] == [Code.OK] * 2


def test_larger_buffers_keep_their_spare_bytes(lib, signed):
    keys = lib.keygen(FIPS, signed.seed, pk=PK_BYTES + 1, sk=SK_BYTES + 1)
    assert keys == (Code.OK, signed.pk + FILLER, signed.sk + FILLER)
    result = lib.sign(FIPS, signed.msg, signed.sk, sig=SIG_BYTES + 1, deterministic=1)
    assert result == (Code.OK, signed.sig + FILLER)


def test_outputs_may_overlap_inputs(lib, signed):
    assert lib.keygen_in_place(FIPS, signed.seed) == (Code.OK, signed.pk, signed.sk)
    assert lib.sign_in_place(FIPS, signed.msg, signed.sk, deterministic=1) == (Code.OK, signed.sig)


def test_sphincs_is_not_slh_dsa_without_the_prefix(lib, signed):
    assert lib.verify(FIPS, signed.sig, signed.msg, signed.pk) == Code.OK
    for msg in (signed.msg, b"\0\0" + signed.msg):
        assert lib.verify(SPHINCS, signed.sig, msg, signed.pk) == Code.BAD_SIGNATURE


def test_a_changed_message_context_or_key_is_rejected(lib, signed):
    sig, msg, pk = signed.sig, signed.msg, signed.pk
    assert lib.verify(FIPS, sig, flip(msg, 3), pk) == Code.BAD_SIGNATURE
    assert lib.verify(FIPS, sig, msg, pk, context=b"\0") == Code.BAD_SIGNATURE
    assert lib.verify(FIPS, sig, msg[1:], pk, context=msg[:1]) == Code.BAD_SIGNATURE
    for index in (0, 15, 16, 31):
        assert lib.verify(FIPS, sig, msg, flip(pk, index)) == Code.BAD_SIGNATURE, index


def test_a_changed_bit_in_any_value_of_the_signature_is_rejected(build, signed):
    lib = build.load_exactly()
    values = SIG_BYTES // 16
    # Emulation is slow, so AArch64 takes a sample that includes the first and last value.
    for value in range(0, values, 1 if build.machine == "host" else 97):
        sig = flip(signed.sig, 16 * value + value % 16)
        assert lib.verify(FIPS, sig, signed.msg, signed.pk) == Code.BAD_SIGNATURE, value
