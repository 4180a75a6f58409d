"""Signatures against packages that share no code with the library."""

import random

import pytest
import slhdsa
from pqcrypto.sign import slh_dsa_sha2_128f as pqcrypto
from slhdsa.lowlevel.parameters import sha2_128f

from support.library import FIPS, Code, Null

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
    pqcrypto.verify(pk, msg, sig, context)  # Raises unless it is valid.


@pytest.mark.parametrize(("msg", "context"), MESSAGES_AND_CONTEXTS)
def test_we_accept_pqcryptos_key_and_signature(lib, msg, context):
    pk, sk = pqcrypto.keygen()
    sig = pqcrypto.sign(sk, msg, context)
    assert lib.verify(FIPS, sig, msg or Null(), pk, context=context or Null()) == Code.OK
    assert lib.verify(FIPS, sig, msg + b"\0", pk, context=context) == Code.BAD_SIGNATURE


def test_every_message_length_across_a_block(builds, signed):
    host = builds["host"].load("portable")
    key = slhdsa.PublicKey.from_digest(signed.pk, sha2_128f)
    for length in range(66):
        msg = bytes(range(length))
        code, sig = host.sign(FIPS, msg, signed.sk, deterministic=1)
        assert code == Code.OK
        assert key.verify_pure(msg, sig), length
