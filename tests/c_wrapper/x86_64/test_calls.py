"""Each back end gives portable's bytes in every way of calling, whatever its number of lanes."""

import itertools
import random

import pytest

from c_wrapper.backends import X86_64, has_own_kernels, needs_bochs
from c_wrapper.sampling import FAST_SETS, THOROUGH
from support.library import DIMENSIONS, FIPS, Code, n_of, shape_of

SHAKE = "SLH-DSA-SHAKE-128f"
FEW = [FIPS, "SLH-DSA-SHA2-192f", "SLH-DSA-SHA2-256f", SHAKE, "SLH-DSA-SHAKE-192f"]
FEW += ["SLH-DSA-SHAKE-256f", "sphincs-sha2-192f-robust", "sphincs-shake-128f-robust"]


def on_each(natively, in_bochs):
    """`make test-thorough` takes every f set, and in Bochs those that `make test` runs natively."""
    if THOROUGH:
        natively, in_bochs = FAST_SETS, natively
    cases = [
        (backend, name)
        for backend in X86_64
        for name in (in_bochs if needs_bochs(backend) else natively)
        if THOROUGH or has_own_kernels(backend, name)
    ]
    return pytest.mark.parametrize(("backend", "name"), cases)


def few(backend, natively, in_bochs):
    return in_bochs if needs_bochs(backend) else natively


def signs(backend):
    """A whole signature takes seconds in Bochs."""
    return THOROUGH or not needs_bochs(backend)


@pytest.fixture
def lib(builds, backend):
    return builds[backend].load_exactly()


@pytest.fixture(scope="module")
def portable(builds):
    return builds["host"].load_exactly()


@on_each(FEW, [FIPS])
def test_a_bad_item_fails_alone_in_any_lane_of_any_batch(backend, lib, signed_by, name):
    signed, rng = signed_by(name), random.Random(name)
    good = {"sig": signed.sig, "msg": signed.msg, "pk": signed.pk, "context": signed.context}
    for count in few(backend, [1, 3, 5, 8, 9, 16, 17, 35], [2]):
        items, expected = [good] * count, [Code.OK] * count
        for lane in {rng.randrange(count), count - 1}:
            sig = bytearray(signed.sig)
            sig[rng.randrange(len(sig))] ^= 1
            items[lane], expected[lane] = good | {"sig": bytes(sig)}, Code.BAD_SIGNATURE
        threads = 2 if count > 16 else 0
        assert lib.verify_batch(name, items, threads=threads) == (Code.BAD_SIGNATURE, expected)


@on_each([FIPS, SHAKE], [])
def test_each_lane_of_a_full_batch_has_its_own_key(lib, fastest, name):
    items = []
    for key in range(3):
        _, pk, sk = fastest.keygen(name, random.Random(key).randbytes(3 * n_of(name)))
        items.append({"sig": fastest.sign(name, b"lane", sk)[1], "msg": b"lane", "pk": pk})
    items = [items[lane % 3] for lane in range(16)]
    items[13] = items[13] | {"pk": items[12]["pk"]}
    expected = [Code.BAD_SIGNATURE if lane == 13 else Code.OK for lane in range(16)]
    assert lib.verify_batch(name, items) == (Code.BAD_SIGNATURE, expected)


# In 16 lanes, the FORS trees of 256s are built from the most subtrees.
@on_each([*FEW, "SLH-DSA-SHA2-256s"], [FIPS, SHAKE])
def test_a_stream_that_stops_after_fors_has_written_the_right_start(lib, signed_by, name):
    signed, (_, _, trees, height) = signed_by(name), DIMENSIONS[shape_of(name)]
    steps = [
        "begin",
        ("message", signed.msg),
        "rewind",
        ("message", signed.msg),
        ("end", 2 * trees),
    ]
    result = lib.stream("sign", name, signed.sk, steps, context=signed.context, deterministic=1)
    assert result.codes[-1] == Code.WRITE_FAILED
    assert result.written == signed.sig[: n_of(name) * (1 + trees * (1 + height))]


@on_each(FEW, [FIPS])
def test_a_signature_verifies_in_pieces_of_any_size(backend, lib, signed_by, name):
    signed, n = signed_by(name), n_of(name)
    for size in few(backend, [n + 1, 609, 5000, 50_000], [5000]):
        rest = [("signature", signed.sig[at : at + size]) for at in range(n, len(signed.sig), size)]
        steps = ["begin", ("signature", signed.sig[:n]), ("message", signed.msg), *rest, "end"]
        result = lib.stream("verify", name, signed.pk, steps, context=signed.context)
        assert set(result.codes) == {Code.OK}, size


@on_each([*FEW, "SLH-DSA-SHA2-128s"], [FIPS])
def test_threads_give_one_threads_bytes(backend, lib, signed_by, name):
    signed = signed_by(name)
    for threads in few(backend, [2, 3, 7, 32] if name.count("128f") else [3], [3]):
        assert lib.keygen(name, signed.seed, threads=threads) == (Code.OK, signed.pk, signed.sk)
        options = {"context": signed.context, "deterministic": 1, "threads": threads}
        if signs(backend):
            assert lib.sign(name, signed.msg, signed.sk, **options) == (Code.OK, signed.sig)


@on_each(FEW, [FIPS])
def test_a_cache_is_the_same_whichever_back_end_made_it(backend, lib, portable, signed_by, name):
    signed = signed_by(name)
    for layers, threads in few(backend, [(1, 1), (2, 3)] if "128" in name else [(1, 2)], [(1, 2)]):
        _, cache = portable.prepare_key(name, layers, signed.sk)
        assert lib.prepare_key(name, layers, signed.sk, threads=threads) == (Code.OK, cache)
        options = {"context": signed.context, "deterministic": 1}
        if signs(backend):
            result = lib.sign_prepared(name, signed.msg, signed.sk, cache, **options)
            assert result == (Code.OK, signed.sig)


@pytest.mark.parametrize("backend", X86_64)
def test_a_long_message_and_each_prehash_reach_the_same_digest(backend, lib, fastest, signed_by):
    """Both hash one message at a time, with other kernels than the trees'."""
    cases = [(FIPS, {}), ("SLH-DSA-SHA2-192f", {}), (SHAKE, {})]
    cases += [
        (FIPS, {"prehash": each}) for each in ("SHA2-224", "SHA2-384", "SHA3-512", "SHAKE-128")
    ]
    cases = cases if signs(backend) else cases[:2]
    for (name, options), length in itertools.product(cases, few(backend, [111, 20_001], [3001])):
        signed, msg = signed_by(name), random.Random(length).randbytes(length)
        _, sig = fastest.sign(name, msg, signed.sk, **options)
        assert lib.verify(name, sig, msg, signed.pk, **options) == Code.OK, (name, options)


@pytest.mark.parametrize("backend", X86_64)
def test_no_call_returns_with_the_upper_halves_of_registers_in_use(builds, backend):
    """Otherwise the caller's next SSE instruction can cost hundreds of cycles."""
    build = builds[backend]
    lines = build.run(build.link("upper_halves")).stdout.splitlines()
    assert len(lines) > 20
    assert [line for line in lines if not line.startswith("clean ")] == ["dirty fill_a_register()"]
