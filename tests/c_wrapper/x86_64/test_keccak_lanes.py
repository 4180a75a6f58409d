"""How full Keccak's lanes are, by counting the calls of its kernels."""

import random

import pytest

from c_wrapper.backends import needs_bochs


@pytest.fixture(scope="module")
def calls(builds):
    """Of keccakf1600, the absorbing kernel of four lanes, F, and the absorbing kernel of eight."""

    def count(backend, *arguments):
        program = builds[backend].link("count_keccak", "-Wl,--wrap=lsm_chosen_kernels")
        return tuple(map(int, builds[backend].run(program, *arguments).stdout.split()))

    return count


@pytest.mark.parametrize(("backend", "lanes"), [("avx2", 4), ("avx512", 8)])
def test_many_keeps_the_lanes_full(calls, backend, lanes):
    lengths = random.Random(1).choices(range(2000), k=200)
    ones, fours, _, eights = calls(backend, "many", *lengths)
    blocks = sum(length // 136 + 1 for length in lengths)
    assert blocks <= lanes * (ones + fours + eights) < 1.02 * blocks


def test_the_last_messages_move_to_narrower_kernels(calls):
    blocks = [2] * 5 + [5] * 2 + [9]
    assert calls("avx512", "many", *(136 * each - 1 for each in blocks)) == (4, 3, 0, 2)


@pytest.mark.parametrize(("backend", "lanes"), [("avx2", 4), ("avx512", 8)])
def test_signing_runs_f_in_every_lane(calls, backend, lanes):
    tree, fors = 8 * 35 * 16, 33 * 64 * 2
    work, hashes = ("keygen", tree) if needs_bochs(backend) else ("sign", 22 * tree + fors)
    _, _, fused, _ = calls(backend, work, "SLH-DSA-SHAKE-128f")
    assert lanes * fused == hashes
