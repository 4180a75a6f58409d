"""Each item of a batch gets the verdict that it would get alone."""

import functools

import pytest

from support.library import FIPS, SIG_BYTES, Code, Null, n_of


@pytest.fixture(scope="module")
def items_of(fastest):
    """Four valid items, each with its own key and message, and its own mode if the set has any."""
    modes = [{}, {"context": b"one"}, {"prehash": "SHA2-512", "context": b"two"}, {"internal": 1}]

    @functools.cache
    def make(name):
        items = []
        for number, mode in enumerate(modes if name.startswith("SLH") else [{}] * 4):
            _, pk, sk = fastest.keygen(name, bytes([number]) * (3 * n_of(name)))
            msg = b"m" * (50 * number)
            _, sig = fastest.sign(name, msg, sk, deterministic=1, threads=2, **mode)
            items.append({"sig": sig, "msg": msg, "pk": pk, **mode})
        return items

    return make


def damaged(item, part, index):
    data = bytearray(item[part])
    data[index] ^= 1
    return item | {part: bytes(data)}


@pytest.mark.parametrize(
    "name",
    [
        FIPS,
        "sphincs-sha2-128f-robust",
        "SLH-DSA-SHA2-192f",
        "sphincs-shake-128f-robust",
        "SLH-DSA-SHAKE-256f",
    ],
)
def test_mixed_keys_pass_and_a_bad_item_fails_alone_in_any_lane(lib, items_of, name):
    items = items_of(name)
    assert lib.verify_batch(name, items) == (Code.OK, [Code.OK] * 4)
    for lane, (part, index) in enumerate([("sig", 40), ("sig", -1), ("pk", 0), ("pk", -1)]):
        batch, expected = items.copy(), [Code.OK] * 4
        batch[lane], expected[lane] = damaged(items[lane], part, index), Code.BAD_SIGNATURE
        assert lib.verify_batch(name, batch) == (Code.BAD_SIGNATURE, expected)


@pytest.mark.parametrize("threads", [0, 2, 3, 32])
def test_rejected_items_and_any_number_of_threads(lib, items_of, threads):
    good = items_of(FIPS)
    cases = [
        (good[0] | {"sig": bytes(SIG_BYTES - 1)}, Code.SIGNATURE_LENGTH),
        (good[0] | {"sig": good[0]["sig"] + b"\0"}, Code.SIGNATURE_LENGTH),
        (good[0] | {"sig": Null()}, Code.SIGNATURE_LENGTH),
        (good[0] | {"pk": bytes(31)}, Code.PUBLIC_KEY_LENGTH),
        (good[0] | {"msg": Null(1)}, Code.NULL_POINTER),
        (good[1] | {"context": bytes(256)}, Code.CONTEXT_LENGTH),
        (good[1] | {"context": b"other"}, Code.BAD_SIGNATURE),
        (good[2] | {"prehashed": 1}, Code.DIGEST_LENGTH),
        (damaged(good[3], "msg", 0), Code.BAD_SIGNATURE),
    ]
    items, expected = [], []
    for number, (item, verdict) in enumerate(cases):
        items += [good[number % 4], item]
        expected += [Code.OK, verdict]
    assert lib.verify_batch(FIPS, items, threads=threads) == (Code.SIGNATURE_LENGTH, expected)


@pytest.mark.parametrize("count", range(8))
def test_any_count(lib, items_of, count):
    items = (items_of(FIPS) * 2)[:count]
    assert lib.verify_batch(FIPS, items) == (Code.OK, [Code.OK] * count)


def test_an_item_without_options_takes_the_batchs(lib, items_of):
    plain, with_context = items_of(FIPS)[:2]
    bare = {part: with_context[part] for part in ("sig", "msg", "pk")}
    result = lib.verify_batch(FIPS, [bare, plain, plain | {"context": b""}], context=b"one")
    assert result == (Code.BAD_SIGNATURE, [Code.OK, Code.BAD_SIGNATURE, Code.OK])


def test_a_rejected_call_leaves_no_passing_verdict(lib, items_of):
    items = items_of(FIPS)
    for arguments, code in [
        ({"name": "no-such-set"}, Code.UNKNOWN_PARAMS),
        ({"reserved": [1]}, Code.RESERVED_OPTION),
        ({"null": ["items"]}, Code.NULL_POINTER),
    ]:
        assert lib.verify_batch(**{"name": FIPS, "items": items} | arguments) == (code, [code] * 4)
    assert lib.verify_batch(FIPS, items, null=["verdicts"])[0] == Code.NULL_POINTER
    assert lib.verify_batch(FIPS, [], null=["items", "verdicts"], threads=4) == (Code.OK, [])
