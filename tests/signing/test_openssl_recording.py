"""Against OpenSSL's recorded output. `make test-openssl` checks the recording, and much more."""

import pytest

from lanesmith_sphincs import PublicKey, SecretKey
from signing import recording
from signing.command import FIPS_SETS, SAMPLES, key_of, sphincs
from signing.recording import CONTEXT, MESSAGE, SAMPLE_SET


@pytest.mark.parametrize("name", FIPS_SETS)
def test_key_files_and_signatures_are_byte_identical(name):
    key = key_of(name)
    files = {"key.pem": key.to_pem(), "key.pub.pem": key.public_key().to_pem()}
    if name.endswith("f"):
        files["plain.sig"] = key.sign(MESSAGE, deterministic=True)
        files["context.sig"] = key.sign(MESSAGE, CONTEXT, deterministic=True)
    assert recording.digests(files).items() <= recording.recorded(name).items()


@pytest.mark.parametrize("path", recording.ENCRYPTED_KEYS, ids=lambda path: path.stem)
def test_encrypted_keys_open(path):
    key = SecretKey.from_pem(path.read_bytes(), recording.PASSPHRASE)
    assert key.to_bytes() == key_of(SAMPLE_SET).to_bytes()


def test_a_certificate_supplies_the_key(folder):
    certificate = SAMPLES / "openssl-certificate.der"
    assert PublicKey.from_der(certificate.read_bytes()) == key_of(SAMPLE_SET).public_key()
    (folder / "a.sig").write_bytes(key_of(SAMPLE_SET).sign(b"first"))
    assert sphincs("verify", "--key", certificate, "a").stdout == b"a: OK\n"
