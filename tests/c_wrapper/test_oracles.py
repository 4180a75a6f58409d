"""Signatures against packages that share no code with the library."""

import hashlib
import random

import pqcrypto.sign
import pytest
import slhdsa
from slhdsa.lowlevel.parameters import sha2_128f

from support.library import FIPS, FIPS_SETS, SPHINCS_SETS, Code, Null, is_fast, n_of
from support.reference import Reference

PQCRYPTO = pqcrypto.sign.slh_dsa_sha2_128f
# The name in hashlib, and the block size.
PREHASHES = {
    "SHA2-224": ("sha224", 64),
    "SHA2-256": ("sha256", 64),
    "SHA2-384": ("sha384", 128),
    "SHA2-512": ("sha512", 128),
    "SHA2-512/224": ("sha512_224", 128),
    "SHA2-512/256": ("sha512_256", 128),
    "SHA3-224": ("sha3_224", 144),
    "SHA3-256": ("sha3_256", 136),
    "SHA3-384": ("sha3_384", 104),
    "SHA3-512": ("sha3_512", 72),
    "SHAKE-128": ("shake_128", 168),
    "SHAKE-256": ("shake_256", 136),
}
MESSAGES_AND_CONTEXTS = [
    pytest.param(b"", b"", id="empty"),
    pytest.param(b"abc", bytes(range(255)), id="longest-context"),
    pytest.param(random.Random(1).randbytes(100_001), b"files", id="long-message"),
]


@pytest.mark.parametrize(("msg", "context"), MESSAGES_AND_CONTEXTS)
def test_deterministic_signature_equals_slh_dsas(lib, signed, msg, context):
    expected = slhdsa.SecretKey.from_digest(signed.sk, sha2_128f).sign_pure(msg, ctx=context)
    assert lib.sign(FIPS, msg, signed.sk, context=context, deterministic=1) == (Code.OK, expected)


@pytest.mark.parametrize(("msg", "context"), MESSAGES_AND_CONTEXTS)
def test_pqcrypto_accepts_our_random_key_and_signature(lib, msg, context):
    made, pk, sk = lib.keygen(FIPS)
    done, sig = lib.sign(FIPS, msg or Null(), sk, context=context or Null())
    assert made == done == Code.OK
    PQCRYPTO.verify(pk, msg, sig, context)  # Raises unless it is valid.


@pytest.mark.parametrize(("msg", "context"), MESSAGES_AND_CONTEXTS)
def test_we_accept_pqcryptos_key_and_signature(lib, msg, context):
    pk, sk = PQCRYPTO.keygen()
    sig = PQCRYPTO.sign(sk, msg, context)
    assert lib.verify(FIPS, sig, msg or Null(), pk, context=context or Null()) == Code.OK
    assert lib.verify(FIPS, sig, msg + b"\0", pk, context=context) == Code.BAD_SIGNATURE


def test_every_message_length_across_a_block(fastest, signed):
    key = slhdsa.PublicKey.from_digest(signed.pk, sha2_128f)
    for length in range(66):
        msg = bytes(range(length))
        code, sig = fastest.sign(FIPS, msg, signed.sk, deterministic=1)
        assert code == Code.OK
        assert key.verify_pure(msg, sig), length


@pytest.mark.parametrize("name", [name for name in FIPS_SETS if is_fast(name)])
def test_an_empty_message_passes_both_ways_with_pqcrypto(builds, name):
    host = builds["host"].load(None)
    oracle = getattr(pqcrypto.sign, name.lower().replace("-", "_"))
    _, pk, sk = host.keygen(name)
    oracle.verify(pk, b"", host.sign(name, Null(), sk)[1], b"")  # Raises unless it is valid.
    assert host.verify(name, oracle.sign(sk, b"", b""), Null(), pk) == Code.OK


@pytest.mark.parametrize("name", [name for name in SPHINCS_SETS if name.endswith("f-robust")])
def test_robust_keys_and_signatures_pass_both_ways_with_the_reference_code(builds, name):
    host = builds["host"].load(None)
    oracle = Reference(name)
    seed, msg = random.Random(name).randbytes(3 * n_of(name)), b"robust"
    pk, sk = oracle.keygen(seed)
    assert host.keygen(name, seed) == (Code.OK, pk, sk)
    assert oracle.accepts(host.sign(name, msg, sk)[1], msg, pk)
    sig = oracle.sign(msg, sk)
    assert not oracle.accepts(sig, b"other", pk)
    assert host.verify(name, sig, msg, pk) == Code.OK
    assert host.verify(name.replace("robust", "simple"), sig, msg, pk) == Code.BAD_SIGNATURE


@pytest.mark.parametrize("prehash", PREHASHES)
def test_a_signature_of_hashlibs_digest_is_one_of_the_message(builds, signed, prehash):
    host, arm = builds["host"].load(None), builds["aarch64"].load_exactly("neon")
    function, block = PREHASHES[prehash]
    size = {"SHAKE-128": [32], "SHAKE-256": [64]}.get(prehash, [])
    options = {"prehash": prehash.lower(), "context": bytes(255)}
    # On either side of where the padding needs another block.
    for length in (0, block - block // 8 - 1, block - block // 8, block - 1, block, 3 * block + 1):
        msg = random.Random(length).randbytes(length)
        digest = hashlib.new(function, msg).digest(*size)
        _, sig = host.sign(FIPS, digest, signed.sk, prehashed=1, **options)
        assert host.verify(FIPS, sig, msg, signed.pk, **options) == Code.OK, length
    assert arm.verify(FIPS, sig, msg, signed.pk, **options) == Code.OK
    assert arm.verify(FIPS, sig, digest, signed.pk, prehashed=1, **options) == Code.OK
    assert host.verify(FIPS, sig, digest, signed.pk, context=bytes(255)) == Code.BAD_SIGNATURE
