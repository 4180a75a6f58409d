"""A cache saves work, and can neither change a signature nor spoil one."""

import pytest

from support.library import ALL_SETS, FILLER, FIPS, SIG_BYTES, Code, Null, n_of

N, WOTS_BYTES, TREE_BYTES = 16, 35 * 16, 15 * 16
REFUSED = (Code.CACHE_MISMATCH, bytes(SIG_BYTES))


@pytest.fixture(scope="module")
def host(builds):
    return builds["host"].load("portable")


@pytest.fixture(scope="module")
def cache(host, signed):
    code, two_layers = host.prepare_key(FIPS, 2, signed.sk)
    assert code == Code.OK
    return two_layers


def flipped(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


def test_the_sizes(host):
    sizes = [host.cache_size(FIPS, layers) for layers in (0, 1, 2, 3, 7, 8, 22, 2**32 - 1)]
    assert sizes == [0, 240, 6640, 57840, 239_673_840, 0, 0, 0]
    assert host.cache_size(None, 1) == 0
    for name in ALL_SETS:
        assert 0 < host.cache_size(name, 1) < host.cache_size(name, 2)
        assert host.cache_size(name, 8 if name.count("f") else 3) == 0


@pytest.mark.parametrize("threads", [1, 3])
def test_both_builds_make_one_cache_and_the_plain_signature(lib, signed, cache, threads):
    prepared = lib.prepare_key(FIPS, 2, signed.sk, cache=len(cache) + 1, threads=threads)
    assert prepared == (Code.OK, cache + FILLER)
    result = lib.sign_prepared(FIPS, signed.msg, signed.sk, cache, deterministic=1, threads=threads)
    assert result == (Code.OK, signed.sig)


@pytest.mark.parametrize(
    ("name", "layers", "mode"),
    [
        (FIPS, 1, {"context": b"pure"}),
        (FIPS, 3, {"prehash": "SHA3-256", "context": b"x"}),
        (FIPS, 2, {"prehash": "SHA2-256", "prehashed": 1}),
        (FIPS, 2, {"internal": 1}),
        ("SLH-DSA-SHA2-128s", 1, {}),
        ("sphincs-sha2-256f-robust", 2, {}),
        ("SLH-DSA-SHAKE-192f", 2, {}),
    ],
)
def test_every_mode_and_family_gives_the_plain_bytes(host, name, layers, mode):
    _, _, sk = host.keygen(name, bytes(range(3 * n_of(name))))
    _, cache = host.prepare_key(name, layers, sk, threads=2)
    options = {"randomness": bytes(n_of(name)), **mode}
    _, plain = host.sign(name, bytes(32), sk, **options)
    assert host.sign_prepared(name, bytes(32), sk, cache, **options) == (Code.OK, plain)


def test_damage_is_refused_wherever_the_signature_reads_it(host, signed, cache):
    top_layer = signed.sig[-(WOTS_BYTES + 3 * N) :]
    tree_start = cache.index(top_layer[:WOTS_BYTES]) + WOTS_BYTES
    paths = top_layer[WOTS_BYTES:] + signed.sig[-len(top_layer) - 3 * N : -len(top_layer)]
    both_trees = [*range(0, TREE_BYTES, N), *range(tree_start, tree_start + TREE_BYTES, N)]
    refused = 0
    for at in [*both_trees, tree_start - WOTS_BYTES, tree_start - N]:
        is_read = at not in both_trees or cache[at : at + N] in paths
        result = host.sign_prepared(
            FIPS, signed.msg, signed.sk, flipped(cache, at), deterministic=1
        )
        assert result == (REFUSED if is_read else (Code.OK, signed.sig)), at
        refused += is_read
    assert refused == 2 * 3 + 2


def test_another_keys_cache_is_refused(lib, signed):
    _, _, other = lib.keygen(FIPS, flipped(signed.seed, 0))
    _, cache = lib.prepare_key(FIPS, 1, other)
    assert lib.sign_prepared(FIPS, signed.msg, signed.sk, cache) == REFUSED


@pytest.mark.parametrize("index", [0, 32, 63], ids=["SK.seed", "PK.seed", "PK.root"])
def test_a_damaged_key_gives_no_cache_and_no_signature(host, signed, cache, index):
    sk = flipped(signed.sk, index)
    assert host.prepare_key(FIPS, 2, sk) == (Code.KEY_MISMATCH, bytes(len(cache)))
    assert host.sign_prepared(FIPS, signed.msg, sk, cache) == REFUSED


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        ({"name": "no-such-set"}, Code.UNKNOWN_PARAMS),
        ({"layers": 0}, Code.CACHE_LAYERS),
        ({"layers": 8}, Code.CACHE_LAYERS),
        ({"cache": TREE_BYTES - 1}, Code.CACHE_LENGTH),
        ({"cache": Null(TREE_BYTES)}, Code.NULL_POINTER),
        ({"sk": Null(64)}, Code.NULL_POINTER),
        ({"sk": bytes(63)}, Code.SECRET_KEY_LENGTH),
    ],
)
def test_preparing_refuses(lib, signed, mistake, expected):
    valid = {"name": FIPS, "layers": 1, "sk": signed.sk, "cache": TREE_BYTES}
    code, cache = lib.prepare_key(**valid | mistake)
    assert code == expected
    assert not cache.strip(FILLER)


@pytest.mark.parametrize(
    ("wrong", "expected"),
    [
        (Null(), Code.CACHE_LENGTH),
        (bytes(TREE_BYTES - 1), Code.CACHE_LENGTH),
        (bytes(TREE_BYTES + 1), Code.CACHE_LENGTH),
        (Null(TREE_BYTES), Code.NULL_POINTER),
    ],
    ids=["empty", "short", "long", "missing"],
)
def test_signing_refuses(lib, signed, wrong, expected):
    assert lib.sign_prepared(FIPS, signed.msg, signed.sk, wrong) == (expected, FILLER * SIG_BYTES)


def test_the_example_runs(build):
    output = build.run(build.directory / "sign_many", FIPS, 2).stdout
    assert output == "signed and verified 4 messages with a cache of 6640 bytes\n"
