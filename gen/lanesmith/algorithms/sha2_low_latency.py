"""SHA-2's round with one more addition, and three steps from e to the next e in place of four.

It pays where one vector alone leaves the core waiting, as on Zen 5.
"""

from dataclasses import astuple

from lanesmith.algorithms import sha2
from lanesmith.algorithms.sha2 import Sha2, Words, big_sigma, ch, maj
from lanesmith.api import Vector, part


class _LowLatency(Sha2):
    def round(self, variables: Words, k: int, w: Vector) -> Words:
        a, b, c, d, e, f, g, h = variables
        with part("e"):
            new_e = d + h + big_sigma("Sigma1", e, self.big_sigma1) + ch(e, f, g) + k + w
        with part("a"):
            new_a = (new_e - d) + big_sigma("Sigma0", a, self.big_sigma0) + maj(a, b, c)
        return new_a, a, b, c, new_e, e, f, g


SHA256 = _LowLatency(*astuple(sha2.SHA256))
