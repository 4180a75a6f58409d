"""Passphrase-protected PKCS#8: PBES2 of RFC 8018, with PBKDF2 or the scrypt of RFC 7914."""

import hashlib
import os
from typing import Any

from lanesmith_sphincs._errors import InvalidKey
from lanesmith_sphincs._keyfile import der

ITERATIONS = 600_000
# A file chooses its own cost, so these bound the time and memory that opening it can take.
MAX_ITERATIONS = 10_000_000
MAX_SCRYPT_BYTES = 256 << 20
MAX_SCRYPT_BLOCKS = 1024

_PBES2 = "1.2.840.113549.1.5.13"
_PBKDF2 = "1.2.840.113549.1.5.12"
_SCRYPT = "1.3.6.1.4.1.11591.4.11"
_HMAC_SHA256 = "1.2.840.113549.2.9"
_HMACS = {
    "1.2.840.113549.2.7": "sha1",
    "1.2.840.113549.2.8": "sha224",
    _HMAC_SHA256: "sha256",
    "1.2.840.113549.2.10": "sha384",
    "1.2.840.113549.2.11": "sha512",
}
_AES_256_CBC = "2.16.840.1.101.3.4.1.42"
_TRIPLE_DES_CBC = "1.2.840.113549.3.7"
# The size of the key, and of a block.
_CIPHERS = {
    "2.16.840.1.101.3.4.1.2": (16, 16),
    "2.16.840.1.101.3.4.1.22": (24, 16),
    _AES_256_CBC: (32, 16),
    _TRIPLE_DES_CBC: (24, 8),
}


def encrypt(plain: bytes, passphrase: memoryview) -> bytes:
    if not passphrase:
        raise ValueError("the passphrase is empty")
    key_size, block_size = _CIPHERS[_AES_256_CBC]
    salt, iv = os.urandom(16), os.urandom(block_size)
    key = hashlib.pbkdf2_hmac("sha256", passphrase, salt, ITERATIONS, key_size)
    padding = block_size - len(plain) % block_size
    encryptor = _cipher(_AES_256_CBC, key, iv).encryptor()
    sealed = encryptor.update(plain + bytes([padding] * padding)) + encryptor.finalize()
    settings = der.write(
        der.SEQUENCE,
        der.write(der.OCTET_STRING, salt),
        der.write_integer(ITERATIONS),
        _identifier(_HMAC_SHA256, der.write(der.NULL)),
    )
    steps = der.write(
        der.SEQUENCE,
        _identifier(_PBKDF2, settings),
        _identifier(_AES_256_CBC, der.write(der.OCTET_STRING, iv)),
    )
    return der.write(der.SEQUENCE, _identifier(_PBES2, steps), der.write(der.OCTET_STRING, sealed))


def decrypt(node: der.Node, passphrase: memoryview) -> der.Node:
    """The PrivateKeyInfo inside an EncryptedPrivateKeyInfo."""
    identifier, octets = node.fields(2, 2)
    scheme, steps = identifier.fields(2, 2)
    if scheme.oid() != _PBES2:
        raise _unsupported("encryption scheme", scheme)
    derivation, encryption = steps.fields(2, 2)
    cipher, *parameters = encryption.fields(1, 2)
    if cipher.oid() not in _CIPHERS:
        raise _unsupported("cipher", cipher)
    key_size, block_size = _CIPHERS[cipher.oid()]
    iv = parameters[0].expect(der.OCTET_STRING) if parameters else b""
    sealed = octets.expect(der.OCTET_STRING)
    if len(iv) != block_size or not sealed or len(sealed) % block_size:
        raise der.Malformed
    decryptor = _cipher(cipher.oid(), _derive(derivation, passphrase, key_size), iv).decryptor()
    padded = decryptor.update(sealed) + decryptor.finalize()
    # CBC has no check value, so only the plaintext's shape shows a wrong passphrase.
    try:
        inner, padding = der.split(padded)
        inner.fields(3, 5)
        if 1 <= len(padding) <= block_size and set(padding) == {len(padding)}:
            return inner
    except der.Malformed:
        pass
    raise InvalidKey("the passphrase is wrong, or the key is damaged")


def _derive(derivation: der.Node, passphrase: memoryview, size: int) -> bytes:
    function, settings = derivation.fields(2, 2)
    if function.oid() == _PBKDF2:
        return _pbkdf2(settings, passphrase, size)
    if function.oid() == _SCRYPT:
        return _scrypt(settings, passphrase, size)
    raise _unsupported("key derivation", function)


def _pbkdf2(settings: der.Node, passphrase: memoryview, size: int) -> bytes:
    salt, count, *optional = settings.fields(2, 4)
    if not 1 <= count.integer() <= MAX_ITERATIONS:
        raise InvalidKey(
            f"the key asks for {count.integer():,} iterations of PBKDF2; "
            f"the limits are 1 and {MAX_ITERATIONS:,}"
        )
    digest = "sha1"
    if optional and optional[-1].tag == der.SEQUENCE:
        hmac = optional[-1].fields(1, 2)[0]
        if hmac.oid() not in _HMACS:
            raise _unsupported("PBKDF2 hash", hmac)
        digest = _HMACS[hmac.oid()]
    return hashlib.pbkdf2_hmac(
        digest, passphrase, salt.expect(der.OCTET_STRING), count.integer(), size
    )


def _scrypt(settings: der.Node, passphrase: memoryview, size: int) -> bytes:
    salt, *numbers = settings.fields(4, 5)
    n, r, p = (number.integer() for number in numbers[:3])
    if min(n - 1, r, p) < 1 or n & (n - 1) or n.bit_length() > 16 * r:
        raise der.Malformed("its scrypt parameters are invalid")
    if 128 * n * r * p > MAX_SCRYPT_BYTES or r * p > MAX_SCRYPT_BLOCKS:
        raise InvalidKey(
            f"the key's scrypt parameters are over the limits: {MAX_SCRYPT_BYTES >> 20} MiB for "
            f"128 * N * r * p, and {MAX_SCRYPT_BLOCKS:,} for r * p"
        )
    return hashlib.scrypt(
        passphrase,
        salt=salt.expect(der.OCTET_STRING),
        n=n,
        r=r,
        p=p,
        maxmem=2 * MAX_SCRYPT_BYTES,
        dklen=size,
    )


def _cipher(oid: str, key: bytes, iv: bytes) -> Any:
    # Slow to import, and most keys have no passphrase.
    from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    return Cipher(TripleDES(key) if oid == _TRIPLE_DES_CBC else algorithms.AES(key), modes.CBC(iv))


def _identifier(oid: str, parameters: bytes) -> bytes:
    return der.write(der.SEQUENCE, der.write_oid(oid), parameters)


def _unsupported(part: str, oid: der.Node) -> InvalidKey:
    return InvalidKey(
        f"the key's {part}, {oid.oid()}, is not supported; "
        "convert it with `openssl pkcs8 -topk8 -v2 aes-256-cbc`"
    )
