"""Loops, tables, and what arguments may share."""

import re
import struct
from functools import partial
from random import Random
from types import SimpleNamespace

import pytest

from api.support import assembly, run
from lanesmith.api import LanesmithError, kernel, loop, swap_bytes, table, transpose, u32x4, view
from lanesmith.api.definition import describe
from lanesmith.ir import interpreter


def packed(values):
    return struct.pack(f"<{len(values)}I", *values)


@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_run_time_count_with_a_value_from_before_the_loop(count):
    @kernel(
        "uint8_t *restrict out", "const uint8_t *in", "const uint32_t key[restrict 4]", "size_t n"
    )
    def masked(out, source, key, n):
        mask = key[0] * 3 + u32x4(0, 1, 2, 3)
        for i in loop(n):
            for half in range(2):
                view(out, u32x4)[2 * i + half] = view(source, u32x4)[i * 2 + 1 - half] ^ mask

    words, key = list(range(100, 100 + 8 * count)), [5, 6, 7, 8]
    arguments = {"in": packed(words), "out": bytes(32 * count), "key": packed(key), "n": count}
    expected = [words[i ^ 4] ^ (3 * key[i % 4] + i % 4) for i in range(8 * count)]
    assert run(masked, assembly(masked), **arguments)["out"] == packed(expected)


def test_several_fixed_loops_walk_tables_and_one_array():
    @kernel("uint32_t a[64]", "uint32_t total[restrict 4]")
    def example(a, total):
        squares = table(u32x4, (n * n for n in range(64)))
        total[0] = 0
        for i in loop(16):
            a[i] += squares[i]
        for i in loop(8):
            total[0] += a[i + 8] - squares[1]
        a[0] = a[15]

    result = run(example, assembly(example), a=packed(range(64)), total=packed([9] * 4))
    a = [n + n * n for n in range(64)]
    assert result["total"] == packed([sum(a[32 + j :: 4]) - 8 * (4 + j) ** 2 for j in range(4)])
    assert result["a"] == packed(a[60:] + a[4:])


def test_an_iteration_sees_what_the_one_before_stored():
    @kernel("uint32_t a[32]")
    def sums(a):
        for i in loop(7):
            a[i + 1] += a[i]

    expected = [sum(range(n % 4, n + 1, 4)) for n in range(32)]
    assert run(sums, assembly(sums), a=packed(range(32)))["a"] == packed(expected)


def test_the_largest_index_works():
    @kernel("uint32_t *a", "size_t n")
    def far(a, n):
        for i in loop(n):
            a[255 * i + 4095] = 1

    ones = packed([1] * 4)
    expected = bytes(16 * 4095) + ones + bytes(16 * 254) + ones
    assert run(far, assembly(far), a=bytes(len(expected)), n=2)["a"] == expected


def test_a_mistake_that_shows_only_with_unequal_counts_is_refused():
    @kernel("uint32_t *a", "size_t n", "size_t m")
    def example(a, n, m):
        total, last = a[0], a[1]
        for i in loop(n):
            total = last = total + a[i]
        for i in loop(m):
            a[i] = last

    with pytest.raises(LanesmithError, match="would not do what they do in Python"):
        describe(example)


def crowded(module, a, n):
    """Runs on the API's vectors, and as it stands on plain numbers."""
    before = [a[k] for k in range(34)]
    a[0] = total = before[0] + before[1]
    for _ in range(2):
        for i in module.loop(n):
            total = total * 3 + before[7] + a[i]
        before[3] += total
    for k in range(34):
        a[k] = before[33 - k] ^ total
    for i in module.loop(n):
        a[i] += 1


def test_values_that_a_loop_never_changes_need_not_fit_the_registers():
    example = kernel("uint32_t *a", "size_t n", name="example")(
        partial(crowded, SimpleNamespace(loop=loop))
    )
    text = assembly(example)
    for n in (0, 3):
        a = [k**5 + 1 for k in range(34)]
        result = run(example, text, a=bytes(splatted(a)), n=n)
        crowded(SimpleNamespace(loop=range), a, n)
        assert result["a"] == splatted(a)


def test_hoisting_stops_before_the_stack_is_full():
    @kernel("uint32_t a[8]", "const uint32_t key[restrict 4]")
    def example(a, key):
        for i in loop(2):
            x, k = a[i], key[0]
            for _ in range(260):
                k += k >> 3
                x = k - (x ^ k)
            a[i] = x

    a, k = list(range(8)), 16
    for _ in range(260):
        k = (k + (k >> 3)) % 2**32
        a = [(k - (x ^ k)) % 2**32 for x in a]
    result = run(example, assembly(example), a=packed(range(8)), key=packed([16] * 4))
    assert result["a"] == packed(a)


def test_bytes_swapped_twice_between_transposes():
    @kernel("uint64_t a[4]")
    def example(a):
        a[1], a[0] = transpose([swap_bytes(swap_bytes(x)) for x in transpose([a[0], a[1]])])

    assert run(example, assembly(example), a=packed(range(8)))["a"] == packed(
        [4, 5, 6, 7, 0, 1, 2, 3]
    )


def contracts(function):
    described = describe(kernel("uint32_t c[8]", "const uint32_t a[8]")(function))
    return [parameter.contract for parameter in described.parameters]


def test_the_contract_says_how_arrays_may_overlap():
    def loads_first(c, a):
        c[0], c[1] = a[1], a[0]

    def by_turns(c, a):
        for i in range(2):
            c[i] = a[i] + 1

    assert contracts(loads_first) == ["read or written", "read"]
    assert contracts(by_turns) == [
        "read or written; may be a, but not overlap in part",
        "read; may be c, but not overlap in part",
    ]


def random_loops(seed, module, a, out, n):
    """Runs on the API's vectors, and as it stands on plain numbers."""
    random = Random(seed)
    zero = module.constant(0)
    names = [a[0], a[1] * 3, zero, zero, a[2], module.constant(5)]

    def change(program, *extra):
        for goal, left, right, operation in program:
            choices = [*names, *extra]
            x, y = choices[left % len(choices)], choices[right % len(choices)]
            names[goal] = (x, x + y, x ^ y, x - y)[operation]

    def draw():
        return [tuple(map(random.randrange, (6, 8, 8, 4))) for _ in range(random.randrange(7))]

    for _ in range(random.randint(1, 3)):
        program, stored = draw(), random.randrange(8)
        for i in module.loop(random.choice([n, n, 1, 2, 5])):
            change(program, a[i + 1])
            if stored < len(names):
                (a if stored % 2 else out)[i + 2] = names[stored]
        change(draw())
    for i in random.sample(range(6), 3):
        out[8 + i] = names[i]


def test_variables_pass_through_loops_as_in_python():
    traced = SimpleNamespace(loop=loop, constant=u32x4)
    plain = SimpleNamespace(loop=range, constant=int)
    accepted = 0
    for seed in range(200):
        declarations = ("uint32_t *restrict a", "uint32_t *out", "size_t n")
        example = kernel(*declarations, name="example")(partial(random_loops, seed, traced))
        try:
            description = describe(example)
        except LanesmithError as error:
            assert re.search("too few times|body changes|may differ|in Python", str(error))  # noqa: PT017
            continue
        accepted += 1
        text = assembly(example) if seed % 5 == 0 else None
        for n in (0, 1, 2, 6):
            a, out = ([Random(name).getrandbits(32) + 7919 * i for i in range(16)] for name in "ao")
            memory = {"a": splatted(a), "out": splatted(out)}
            random_loops(seed, plain, a, out, n)
            if text:
                memory = run(example, text, **{k: bytes(v) for k, v in memory.items()}, n=n)
            else:
                interpreter.run(description, memory, {"n": n})
            assert memory == {"a": splatted(a), "out": splatted(out)}, seed
    assert accepted > 60


def splatted(values):
    return bytearray(packed([value % 2**32 for value in values for _ in range(4)]))
