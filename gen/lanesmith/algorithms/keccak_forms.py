"""Keccak's kernels for x86-64 by name: the plain descriptions, and the forms that are generated."""

from collections.abc import Callable, Mapping
from functools import partial

from lanesmith.algorithms import keccak_lanes, keccak_planes, keccak_rows
from lanesmith.algorithms.keccak import Permute, plainly
from lanesmith.ir.graph import Kernel
from lanesmith.ir.lanes import Shape

_Describers = Mapping[str, Callable[[int], Kernel]]


def _fixed(describe: Callable[..., Kernel], *arguments: object) -> Callable[[int], Kernel]:
    """The name fixes the lanes, whatever the target's width."""
    return lambda _: describe(*arguments)


def _permutations(permute: Permute, *widths: int) -> _Describers:
    return {
        f"keccakf1600x{lanes}": _fixed(keccak_lanes.permutation, Shape(64, lanes), permute)
        for lanes in widths
    }


def _interleaved(permute: Permute, *widths: int) -> _Describers:
    kernels: dict[str, Callable[..., Kernel]] = {
        "keccakf1600x{}_words": keccak_lanes.words,
        "keccak_absorbx{}": keccak_lanes.absorb,
        **{
            f"sphincs_shake_f{n}x{{}}_words": partial(keccak_lanes.shake_f, n=n)
            for n in (16, 24, 32)
        },
    }
    return {
        name.format(lanes): _fixed(describe, Shape(64, lanes), permute)
        for name, describe in kernels.items()
        for lanes in widths
    }


def _one_lane(permute: Permute) -> _Describers:
    """Where vectors have four pipes, 25 of them with one lane each beat five full ones."""
    return {"keccakf1600x1_words": _fixed(keccak_lanes.words, Shape(64, 1), permute)}


PUBLIC = _permutations(plainly, 8)
PRIVATE = {**_one_lane(plainly), **_interleaved(plainly, 4, 8)}
AVX2 = {
    "keccakf1600": _fixed(
        keccak_lanes.permutation, Shape.scalar(64), keccak_rows.IN_GENERAL_REGISTERS
    ),
    **_permutations(keccak_rows.IN_16_VECTORS, 2, 4),
    **_one_lane(keccak_rows.IN_16_VECTORS),
    **_interleaved(keccak_rows.IN_16_VECTORS, 4),
}
AVX512 = {
    "keccakf1600": _fixed(keccak_planes.permutation),
    **_permutations(keccak_rows.IN_32_VECTORS, 2, 4, 8),
    **_one_lane(keccak_rows.IN_32_VECTORS),
    **_interleaved(keccak_rows.IN_32_VECTORS, 4, 8),
}
