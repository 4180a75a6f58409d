"""Usage: demo_check.py KERNEL.so

Checks lanesmith_sha256x4_words against hashlib. Runs in the AArch64 Python, and uses the kernel as
an outside program would: through cffi and its C prototype.
"""

import hashlib
import os
import struct
import sys
from typing import Any

import cffi

LANES = 4
LONGEST = 300
# FIPS 180-4, section 5.3.3.
INITIAL_STATE = struct.unpack(
    ">8I", bytes.fromhex("6a09e667 bb67ae85 3c6ef372 a54ff53a 510e527f 9b05688c 1f83d9ab 5be0cd19")
)

ffi = cffi.FFI()
ffi.cdef("void lanesmith_sha256x4_words(uint32_t state[8][4], const uint32_t w[16][4]);")


def padded(message: bytes) -> bytes:
    return message + b"\x80" + bytes((55 - len(message)) % 64) + struct.pack(">Q", 8 * len(message))


def digests(kernel: Any, messages: list[bytes]) -> list[bytes]:
    """Hash four messages of one length, one in each lane."""
    state = ffi.new("uint32_t[8][4]", [[word] * LANES for word in INITIAL_STATE])
    lanes = [struct.iter_unpack(">16I", padded(message)) for message in messages]
    for blocks in zip(*lanes, strict=True):
        w = ffi.new("uint32_t[16][4]", list(zip(*blocks, strict=True)))
        kernel.lanesmith_sha256x4_words(state, w)
    return [struct.pack(">8I", *(row[lane] for row in state)) for lane in range(LANES)]


def main(library: str) -> None:
    kernel = ffi.dlopen(library)
    checked = 0
    for length in range(LONGEST + 1):
        messages = [os.urandom(length) for _ in range(LANES)]
        for message, digest in zip(messages, digests(kernel, messages), strict=True):
            if digest != hashlib.sha256(message).digest():
                sys.exit(f"error: the kernel's digest is wrong for the message {message.hex()!r}")
            checked += 1
    print(f"{checked} digests of random messages of 0 to {LONGEST} bytes all match.")


if __name__ == "__main__":
    main(sys.argv[1])
