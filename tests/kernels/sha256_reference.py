"""SHA-256's padding and compression, sharing nothing with the generator.

hashlib is the oracle wherever it can be, but it cannot start from an arbitrary state.
"""

import struct
from decimal import Decimal

MASK = 0xFFFFFFFF
PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, n))]
INITIAL_STATE = tuple(int(Decimal(p).sqrt() * 2**32) & MASK for p in PRIMES[:8])
K = tuple(int(Decimal(p) ** (Decimal(1) / 3) * 2**32) & MASK for p in PRIMES)


def pad(message):
    return message + b"\x80" + bytes((55 - len(message)) % 64) + struct.pack(">Q", 8 * len(message))


def digest(state):
    return struct.pack(">8I", *state)


def compress(state, data):
    """Absorb whole blocks."""
    for block in struct.iter_unpack(">16I", data):
        w = list(block)
        while len(w) < 64:
            s0 = _rotations(w[-15], 7, 18) ^ (w[-15] >> 3)
            s1 = _rotations(w[-2], 17, 19) ^ (w[-2] >> 10)
            w.append((w[-16] + s0 + w[-7] + s1) & MASK)
        working = state
        for constant, word in zip(K, w, strict=True):
            a, b, c, d, e, f, g, h = working
            t1 = h + _rotations(e, 6, 11, 25) + ((e & f) | (~e & g)) + constant + word
            t2 = _rotations(a, 2, 13, 22) + ((a & b) | (a & c) | (b & c))
            working = ((t1 + t2) & MASK, a, b, c, (d + t1) & MASK, e, f, g)
        state = tuple((x + y) & MASK for x, y in zip(state, working, strict=True))
    return state


def _rotations(word, *amounts):
    result = 0
    for amount in amounts:
        result ^= (word << 32 | word) >> amount
    return result & MASK
