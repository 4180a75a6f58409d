"""A message over 4 GiB, hashed in full. It takes minutes, so only `make test-huge` runs this."""

import hashlib
import hmac

import pytest

from support.library import FIPS, Code, Sparse, n_of

MESSAGE = Sparse(2**32, b"the part that a 32-bit offset misses")


def absorbed(state):
    zeros = bytes(2**20)
    for _ in range(MESSAGE.zeros // len(zeros)):
        state.update(zeros)
    state.update(MESSAGE.tail)
    return state


def randomizer(name, sk):
    """R of deterministic signing with an empty context: FIPS 205 section 11."""
    n = n_of(name)
    sk_prf, prefix = sk[n : 2 * n], sk[2 * n : 3 * n] + b"\0\0"
    if "SHAKE" in name:
        return absorbed(hashlib.shake_256(sk_prf + prefix)).digest(n)
    return absorbed(hmac.new(sk_prf, prefix, "sha256" if n == 16 else "sha512")).digest()[:n]


# One set for each hash that a message goes through.
@pytest.mark.parametrize("name", [FIPS, "SLH-DSA-SHA2-192f", "SLH-DSA-SHAKE-128f"])
def test_it_signs_and_verifies(builds, signed_by, name):
    host, keys = builds["host"].load(None), signed_by(name)
    code, sig = host.sign(name, MESSAGE, keys.sk, deterministic=1)
    assert code == host.verify(name, sig, MESSAGE, keys.pk) == Code.OK
    assert sig.startswith(randomizer(name, keys.sk))
    changed = Sparse(MESSAGE.zeros, MESSAGE.tail[:-1] + b"!")
    assert host.verify(name, sig, changed, keys.pk) == Code.BAD_SIGNATURE


def test_its_prehash_is_hashlibs(lib, signed):
    code, sig = lib.sign(FIPS, MESSAGE, signed.sk, prehash="SHA2-256")
    digest = absorbed(hashlib.sha256()).digest()
    assert code == lib.verify(FIPS, sig, digest, signed.pk, prehash="SHA2-256", prehashed=1) == 0
