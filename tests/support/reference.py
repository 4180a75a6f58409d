"""The SPHINCS+ team's reference code, built for this machine, as an oracle."""

import ctypes

from lanesmith.bench import peers, programs
from lanesmith.bench.instances import choose
from lanesmith.toolchain import compilers


class Reference:
    def __init__(self, name):
        (instance,) = choose([name])
        randomness = peers.sphincs_tree() / "ref/randombytes.c"
        arguments = ["-O2", "-shared", "-fPIC", *programs.reference_sources(instance), randomness]
        self._code = ctypes.CDLL(compilers.build("reference.so", compilers.host_gcc(), arguments))

    def keygen(self, seed):
        pk = ctypes.create_string_buffer(self._code.crypto_sign_publickeybytes())
        sk = ctypes.create_string_buffer(self._code.crypto_sign_secretkeybytes())
        assert len(seed) == self._code.crypto_sign_seedbytes()
        assert self._code.crypto_sign_seed_keypair(pk, sk, seed) == 0
        return pk.raw, sk.raw

    def sign(self, message, sk):
        signature = ctypes.create_string_buffer(self._code.crypto_sign_bytes())
        size = ctypes.byref(ctypes.c_size_t())
        assert self._code.crypto_sign_signature(signature, size, *_sized(message), sk) == 0
        return signature.raw

    def accepts(self, signature, message, pk):
        return self._code.crypto_sign_verify(*_sized(signature), *_sized(message), pk) == 0


def _sized(data):
    return data, ctypes.c_size_t(len(data))
