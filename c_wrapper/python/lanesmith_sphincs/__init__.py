"""SLH-DSA (FIPS 205) and SPHINCS+ 3.1 signatures. Only the names below are public.

Start at `SecretKey`, which signs, and `PublicKey`, which verifies.
"""

from lanesmith_sphincs._backend import backend
from lanesmith_sphincs._batch import sha256_many, verify_batch
from lanesmith_sphincs._errors import InvalidKey, InvalidSignature
from lanesmith_sphincs._params import ParameterSet, parameter_sets
from lanesmith_sphincs._public_key import PublicKey
from lanesmith_sphincs._secret_key import SecretKey

__all__ = [
    "InvalidKey",
    "InvalidSignature",
    "ParameterSet",
    "PublicKey",
    "SecretKey",
    "backend",
    "parameter_sets",
    "sha256_many",
    "verify_batch",
]

# Tracebacks and pickles then use the public names, and the private modules stay free to move.
for _class in (InvalidKey, InvalidSignature, ParameterSet, PublicKey, SecretKey):
    _class.__module__ = __name__
