"""The core kernel: one SHA-2 compression in each lane. It uses the public API alone."""

from lanesmith.algorithms.sha2 import BLOCK_WORDS, STATE_WORDS, Sha2
from lanesmith.api import Array, KernelDefinition, Vector, kernel, step


def core_kernel(sha: Sha2, vector_bits: int) -> KernelDefinition:
    word, lanes, bits = f"uint{sha.word_bits}_t", vector_bits // sha.word_bits, 8 * sha.word_bits

    @kernel(
        f"{word} state[8][{lanes}] // state[word][lane]: read, then updated",
        f"const {word} w[16][{lanes}] // w[word][lane]: the block, as native words",
        name=f"sha{bits}x{lanes}_words",
        summary=f"One SHA-{bits} compression in each lane.",
    )
    def compress(state: Array, w: Array) -> None:
        block = [_load(w, "w[{}]", t) for t in range(BLOCK_WORDS)]
        before = [_load(state, "state[{}]", i) for i in range(STATE_WORDS)]
        for i, after in enumerate(sha.compress(before, block)):
            with step("state[{}]", i):
                state[i] = after

    return compress


def _load(array: Array, name: str, index: int) -> Vector:
    with step(name, index):
        return array[index]
