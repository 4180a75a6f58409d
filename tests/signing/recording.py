"""What OpenSSL writes for fixed inputs. samples/openssl-digests.json holds its SHA-256."""

import hashlib
import json

from signing.command import SAMPLES

MESSAGE = b"A message for both sides to sign.\n"
CONTEXT = b"firmware"
PASSPHRASE = b"sample"
SAMPLE_SET = "SLH-DSA-SHA2-128s"  # Of the certificate and the encrypted keys.
ENCRYPTED_KEYS = sorted(SAMPLES.glob("openssl-encrypted-*.pem"))


def recorded(name):
    return json.loads((SAMPLES / "openssl-digests.json").read_text())[name]


def digests(files):
    return {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
