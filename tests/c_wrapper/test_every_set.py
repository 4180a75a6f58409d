"""Promises that must hold for each parameter set, and not only for the usual one."""

import pytest

from c_wrapper.backends import NATIVE_X86_64
from c_wrapper.sampling import FAST_SETS, THOROUGH, sample
from support.library import (
    ALL_SETS,
    DIMENSIONS,
    FILLER,
    FIPS_SETS,
    SPHINCS_SETS,
    Code,
    Null,
    Unreadable,
    n_of,
    shape_of,
)

SIGNING_SETS = sample(FAST_SETS)


@pytest.fixture(scope="module", params=["host", *sample(["fastest"], NATIVE_X86_64)])
def host(request, builds):
    return builds[request.param].load_exactly()


def flip(data, index):
    index %= len(data)
    return data[:index] + bytes([data[index] ^ 1 << index % 7]) + data[index + 1 :]


def verdicts(lib, name, sig, msg, pk, **options):
    """Those of the three verifiers. Four copies fill the lanes of a batch."""
    n = n_of(name)
    steps = ["begin", ("signature", sig[:n]), ("message", msg), ("signature", sig[n:]), "end"]
    return {
        lib.verify(name, sig, msg, pk, **options),
        lib.stream("verify", name, pk, steps, **options).codes[-1],
        *lib.verify_batch(name, [{"sig": sig, "msg": msg, "pk": pk}] * 4, **options)[1],
    }


def signature_parts(name):
    """The number of n-byte values in R, in each FORS secret and path, and in each layer's parts."""
    layers, height, fors_trees, fors_height = DIMENSIONS[shape_of(name)]
    return [1, *[1, fors_height] * fors_trees, *[2 * n_of(name), 3, height] * layers]


def values_to_change(name):
    """One value in each part, at a place that moves from part to part."""
    first = 0
    for number, count in enumerate(signature_parts(name)):
        yield from range(first, first + count) if THOROUGH else [first + number // 6 % count]
        first += count
    yield first - 1


def bytes_to_change(data):
    return range(len(data)) if THOROUGH else [*range(0, len(data), len(data) // 4), -1]


@pytest.mark.parametrize("name", ALL_SETS)
def test_a_changed_bit_in_any_part_is_rejected(host, signed_by, name):
    signed, n = signed_by(name), n_of(name)
    valid = {"sig": signed.sig, "msg": signed.msg, "pk": signed.pk, "context": signed.context}
    assert host.verify(name, **valid) == Code.OK
    assert n * sum(signature_parts(name)) == len(signed.sig)

    places = [("sig", n * value + value % n) for value in values_to_change(name)]
    for part in ("msg", "pk", "context") if signed.context else ("msg", "pk"):
        places += [(part, index) for index in bytes_to_change(valid[part])]
    for part, index in places:
        changed = valid | {part: flip(valid[part], index)}
        assert host.verify(name, **changed) == Code.BAD_SIGNATURE, (part, index)


@pytest.mark.parametrize("name", SIGNING_SETS)
def test_verifying_compares_the_whole_root(host, signed_by, name):
    """A changed root also changes the digest, so only a signature made under it gets that far."""
    signed = signed_by(name)
    made = host.stream("sign", name, flip(signed.sk, -1), ["begin", "rewind", "end"])
    assert (made.codes[-1], len(made.written)) == (Code.KEY_MISMATCH, len(signed.sig))
    pk = flip(signed.sk, -1)[len(signed.pk) :]
    assert verdicts(host, name, made.written, b"", pk) == {Code.BAD_SIGNATURE}


@pytest.mark.parametrize("name", SIGNING_SETS)
def test_a_key_whose_root_does_not_match_gives_no_signature(host, signed_by, name):
    signed, n = signed_by(name), n_of(name)
    assert host.check_secret_key(name, signed.sk) == Code.OK
    for end_of_part in (n, 3 * n, 4 * n):
        assert host.check_secret_key(name, flip(signed.sk, end_of_part - 1)) == Code.KEY_MISMATCH
    assert host.sign(name, b"", flip(signed.sk, -1)) == (Code.KEY_MISMATCH, bytes(len(signed.sig)))


@pytest.mark.parametrize("name", SIGNING_SETS)
def test_outputs_may_overlap_inputs(host, signed_by, name):
    signed = signed_by(name)
    assert host.keygen_in_place(name, signed.seed) == (Code.OK, signed.pk, signed.sk)
    options = {"context": signed.context, "deterministic": 1, "verify_after_sign": 1}
    assert host.sign_in_place(name, signed.msg, signed.sk, **options) == (Code.OK, signed.sig)


@pytest.mark.parametrize("name", SIGNING_SETS)
def test_null_with_length_zero_is_the_empty_message_and_context(host, signed_by, name):
    signed = signed_by(name)
    code, sig = host.sign(name, Null(), signed.sk, context=Null(), deterministic=1)
    assert code == host.verify(name, sig, b"", signed.pk, context=b"") == Code.OK
    assert verdicts(host, name, sig, Null(), signed.pk, context=Null()) == {Code.OK}


@pytest.mark.parametrize("name", FIPS_SETS)
def test_a_context_of_255_bytes_works_and_256_is_refused(host, signed_by, name):
    signed = signed_by(name)
    assert len(signed.context) == 255
    checked = (host, name, signed.sig, signed.msg, signed.pk)
    assert verdicts(*checked, context=signed.context) == {Code.OK}
    # In one byte, 511 would be 255 again.
    for context in (signed.context + b"x", Unreadable(511)):
        assert verdicts(*checked, context=context) == {Code.CONTEXT_LENGTH}
        refused = (Code.CONTEXT_LENGTH, FILLER * len(signed.sig))
        assert host.sign(name, signed.msg, signed.sk, context=context) == refused
        assert host.stream("sign", name, signed.sk, ["begin"], context=context).codes == [
            refused[0]
        ]


@pytest.mark.parametrize("name", SPHINCS_SETS)
def test_sphincs_takes_no_context(host, signed_by, name):
    signed = signed_by(name)
    found = verdicts(host, name, signed.sig, signed.msg, signed.pk, context=b"x")
    assert found == {host.sign(name, b"", signed.sk, context=b"x")[0]} == {Code.CONTEXT_UNSUPPORTED}


@pytest.mark.parametrize("name", FIPS_SETS)
def test_only_at_192f_does_a_fips_signature_pass_as_sphincs(host, signed_by, name):
    """There a FORS index is one byte, so the standards' bit orders agree. The docs warn of it."""
    signed, namesake = signed_by(name), name.replace("SLH-DSA", "sphincs") + "-simple"
    assert host.verify(namesake, signed.sig, signed.msg, signed.pk) == Code.BAD_SIGNATURE
    code = host.verify(namesake, signed.sig, b"\0\xff" + signed.context + signed.msg, signed.pk)
    assert code == (Code.OK if shape_of(name) == "192f" else Code.BAD_SIGNATURE)


def test_a_signature_of_the_wrong_length_is_rejected_untouched(lib):
    for name in ALL_SETS:
        _, pk_bytes, _, size = lib.sizes(name)
        pk, lengths = bytes(pk_bytes), (0, 1, size - 1, size + 1, 2 * size)
        items = [{"sig": Unreadable(length), "msg": b"", "pk": pk} for length in lengths]
        codes = [lib.verify(name, **item) for item in items] + lib.verify_batch(name, items)[1]
        assert set(codes) == {Code.SIGNATURE_LENGTH}, name
