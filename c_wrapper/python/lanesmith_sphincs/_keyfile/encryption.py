"""Passphrase-protected PKCS#8: PBES2 of RFC 8018, with PBKDF2 or the scrypt of RFC 7914.

This is slow to import and most keys have no passphrase, so callers import it on demand.
"""

import hashlib
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from asn1crypto import core
from asn1crypto.keys import EncryptedPrivateKeyInfo
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.ciphers.modes import CBC
from cryptography.hazmat.primitives.padding import PKCS7

from lanesmith_sphincs._errors import InvalidKey
from lanesmith_sphincs._keyfile import der

ITERATIONS = 600_000
# A file chooses its own cost, so these bound the time and memory that opening it can take.
MAX_ITERATIONS = 10_000_000
MAX_SCRYPT_BYTES = 256 << 20
MAX_SCRYPT_BLOCKS = 1024
_MAX_PARAMETER_BYTES = 4096  # asn1crypto is slow on long tags and identifiers.

_SCRYPT = "1.3.6.1.4.1.11591.4.11"
_HMACS = ("sha1", "sha224", "sha256", "sha384", "sha512")
_CIPHERS: dict[str, type[AES | TripleDES]] = {
    "aes128_cbc": AES,
    "aes192_cbc": AES,
    "aes256_cbc": AES,
    "tripledes_3key": TripleDES,
}

_Derivation = Callable[[memoryview], bytes]


class _ScryptParams(core.Sequence):  # type: ignore[misc]
    _fields = [  # noqa: RUF012 - asn1crypto rewrites this list
        ("salt", core.OctetString),
        ("n", core.Integer),
        ("r", core.Integer),
        ("p", core.Integer),
        ("key_length", core.Integer, {"optional": True}),
    ]


def encrypt(plain: bytes, passphrase: memoryview) -> bytes:
    if not passphrase:
        raise ValueError("the passphrase is empty")
    salt, iv = os.urandom(16), os.urandom(16)
    key = hashlib.pbkdf2_hmac("sha256", passphrase, salt, ITERATIONS, 32)
    padded = _through(PKCS7(AES.block_size).padder(), plain)
    pbkdf2 = {
        "salt": {"specified": salt},
        "iteration_count": ITERATIONS,
        "prf": {"algorithm": "sha256", "parameters": core.Null()},
    }
    pbes2 = {
        "key_derivation_func": {"algorithm": "pbkdf2", "parameters": pbkdf2},
        "encryption_scheme": {"algorithm": "aes256_cbc", "parameters": iv},
    }
    info = {
        "encryption_algorithm": {"algorithm": "pbes2", "parameters": pbes2},
        "encrypted_data": _through(Cipher(AES(key), CBC(iv)).encryptor(), padded),
    }
    return bytes(EncryptedPrivateKeyInfo(info).dump())


def decrypt(node: der.Node, passphrase: memoryview) -> der.Node:
    """The PrivateKeyInfo inside an EncryptedPrivateKeyInfo."""
    try:
        derive, cipher, iv, sealed = _parse(node)
    except InvalidKey:
        raise
    except (ValueError, TypeError, AttributeError):  # asn1crypto parses a field when it is read.
        raise der.Malformed from None
    padded = _through(Cipher(cipher(derive(passphrase)), CBC(iv)).decryptor(), sealed)
    # CBC has no check value, so only the plaintext's shape shows a wrong passphrase.
    try:
        inner, rest = der.split(_through(PKCS7(cipher.block_size).unpadder(), padded))
        inner.fields(3, 5)
        if not rest:
            return inner
    except ValueError:
        pass
    raise InvalidKey("the passphrase is wrong, or the key is damaged")


def _through(context: Any, data: bytes) -> bytes:
    return bytes(context.update(data) + context.finalize())


def _parse(node: der.Node) -> tuple[_Derivation, type[AES | TripleDES], bytes, bytes]:
    """The key derivation, the cipher, the IV and the ciphertext."""
    if len(node.fields(2, 2)[0].contents) > _MAX_PARAMETER_BYTES:
        raise der.Malformed
    info = EncryptedPrivateKeyInfo(contents=node.contents)
    pbes2 = info["encryption_algorithm"]
    if pbes2["algorithm"].native != "pbes2":
        raise _unsupported("encryption scheme", pbes2)
    scheme = pbes2["parameters"]["encryption_scheme"]
    cipher = _CIPHERS.get(scheme["algorithm"].native)
    if cipher is None:
        raise _unsupported("cipher", scheme)
    iv, sealed = scheme.encryption_iv, info["encrypted_data"].native
    if 8 * len(iv) != cipher.block_size or not sealed or len(sealed) % len(iv):
        raise der.Malformed
    function = pbes2["parameters"]["key_derivation_func"]
    return _derivation(function, scheme.key_length), cipher, iv, sealed


def _derivation(function: Any, size: int) -> _Derivation:
    if function["algorithm"].native == "pbkdf2":
        return _pbkdf2(function["parameters"], size)
    if function["algorithm"].dotted == _SCRYPT:
        return _scrypt(_ScryptParams.load(function["parameters"].dump()), size)
    raise _unsupported("key derivation", function)


def _pbkdf2(settings: Any, size: int) -> _Derivation:
    count, digest = _integer(settings["iteration_count"]), settings["prf"]["algorithm"].native
    if not 1 <= count <= MAX_ITERATIONS:
        raise InvalidKey(
            f"the key asks for {count:,} iterations of PBKDF2; "
            f"the limits are 1 and {MAX_ITERATIONS:,}"
        )
    if digest not in _HMACS:
        raise _unsupported("PBKDF2 hash", settings["prf"])
    if settings["salt"].name != "specified":
        raise der.Malformed
    salt = settings["salt"].native
    return partial(hashlib.pbkdf2_hmac, digest, salt=salt, iterations=count, dklen=size)


def _scrypt(settings: _ScryptParams, size: int) -> _Derivation:
    n, r, p = (_integer(settings[name]) for name in "nrp")
    if min(n - 1, r, p) < 1 or n & (n - 1) or n.bit_length() > 16 * r:
        raise der.Malformed("its scrypt parameters are invalid")
    if 128 * n * r * p > MAX_SCRYPT_BYTES or r * p > MAX_SCRYPT_BLOCKS:
        raise InvalidKey(
            f"the key's scrypt parameters are over the limits: {MAX_SCRYPT_BYTES >> 20} MiB for "
            f"128 * N * r * p, and {MAX_SCRYPT_BLOCKS:,} for r * p"
        )
    salt, memory = settings["salt"].native, 2 * MAX_SCRYPT_BYTES
    return partial(hashlib.scrypt, salt=salt, n=n, r=r, p=p, maxmem=memory, dklen=size)


def _integer(field: Any) -> int:
    """Through der, which refuses one that is too long to print."""
    return der.Node(der.INTEGER, field.contents).integer()


def _unsupported(part: str, identifier: Any) -> InvalidKey:
    oid = der.Node(der.OID, identifier["algorithm"].contents).oid()
    return InvalidKey(
        f"the key's {part}, {oid}, is not supported; "
        "convert it with `openssl pkcs8 -topk8 -v2 aes-256-cbc`"
    )
