"""Each limit of the manual: a kernel within it generates, and one beyond is refused early."""

import os
import re

import pytest

from lanesmith.api import LanesmithError, kernel, loop, rotl, step, table, u32x4
from lanesmith.api.definition import describe
from lanesmith.passes.sched import critical_path
from lanesmith.pipeline.generate import generate
from lanesmith.pipeline.recipe import Recipe

THOROUGH = bool(os.environ.get("LANESMITH_THOROUGH"))


def generated(definition, **options):
    return generate(Recipe("k.py:k", description=describe(definition), **options))


def arguments(count):
    @kernel(*(f"uint32_t a{n}[4]" for n in range(count)))
    def k(*arrays):
        arrays[-1][0] = 1

    return k


def with_body(body):
    """From `body(a, size)`, a function that gives the kernel of each size."""
    return lambda size: kernel("uint32_t *a", name="k")(lambda a: body(a, size))


@with_body
def constants(a, count):
    x = a[0]
    for n in range(count):
        x = x * x ^ n + 1000
    a[0] = x


@with_body
def added_constants(a, count):
    x = a[0]
    for n in range(count):
        x = rotl(x, 3) + (n + 1000)
    a[0] = x


@with_body
def carried(a, count):
    values = [a[n] for n in range(count)]
    for _ in loop(3):
        values = [each * each for each in values]
    for n, each in enumerate(values):
        a[n] = each


@with_body
def tables(a, count):
    a[0] = sum((table(u32x4, [n] * 4)[0] for n in range(count)), a[0])


@with_body
def live(a, count):
    values = [a[0]]
    for _ in range(count):
        values.append(values[-1] * values[-1])
    x = values.pop()
    for each in reversed(values):
        x = x * x ^ each
    a[0] = x


@with_body
def invariant(a, count):
    values = [a[0]]
    for _ in range(count):
        values.append(values[-1] * values[-1])
    a[0] = x = values.pop()
    for _ in loop(3):
        for each in values:
            x = x * x ^ each
    a[0] = x


@with_body
def fixed_count(a, count):
    for _ in loop(count):
        a[0] += 1


@with_body
def offset(a, index):
    a[index] = 1


@with_body
def stride(a, multiple):
    for i in loop(2):
        a[multiple * i] = 1


@with_body
def kept(a, iterations):
    values = [a[n] for n in range(iterations)]
    for _ in loop(40):
        values = [*values[1:], values[0] + 1]
    a[0] = values[0]


@pytest.fixture
def no_scheduling(monkeypatch):
    def fail(*_):
        pytest.fail("an expensive pass ran before the refusal")

    monkeypatch.setattr(critical_path, "DependenceGraph", fail)
    for name in ("passes.sched.software_pipeline.choice.plans", "pipeline.selfcheck.SelfCheck"):
        monkeypatch.setattr(f"lanesmith.{name}", fail)


# A kernel, a size at or near the limit, one that is known early not to, and the message.
LIMITS = {
    "arguments": (arguments, 8, 9, "1 to 8 C declarations"),
    "constants": (constants, 4096 if THOROUGH else 300, 4097, "at most 4,096 different constants"),
    "carried": (carried, 31, 32, "carries 32 values, and the limit is 31"),
    "general registers": (tables, 17, 18, "over 18 general registers"),
    "spills": (live, 282, 330, "bytes of stack and the limit is 4080"),
    "invariant": (invariant, 240, 256, "bytes of stack and the limit is 4080"),
    "fixed count": (fixed_count, 65_535, 65_536, "1 to 65,535"),
    "offset": (offset, 4095, 4096, "at most 4,095"),
    "stride": (stride, 255, 256, "at most 255"),
    "kept": (kept, 31, 32, "carries 32 values"),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_kernel_within_a_limit_generates(limit):
    make, size, _, _ = LIMITS[limit]
    assert "ret" in generated(make(size), schedule="source")


@pytest.mark.usefixtures("no_scheduling")
@pytest.mark.parametrize("limit", LIMITS)
def test_a_limit_is_refused_before_scheduling(limit):
    make, _, size, message = LIMITS[limit]
    with pytest.raises(LanesmithError, match=message):
        generated(make(size), schedule="search", pipeline=True)


@pytest.mark.usefixtures("no_scheduling")
def test_the_search_for_a_selection_does_not_delay_a_refusal():
    with pytest.raises(LanesmithError, match=r"test_limits.py:\d+: .* bytes of stack"):
        generated(live(330), select="shortest")


def test_a_stack_just_over_the_limit_is_refused_before_allocation(monkeypatch):
    monkeypatch.delattr("lanesmith.passes.regalloc.allocate._first_free")
    with pytest.raises(LanesmithError, match=r"needs about \d+ bytes of stack"):
        generated(live(290))


@pytest.mark.usefixtures("no_scheduling")
@pytest.mark.parametrize(
    ("size", "options", "message"),
    [(200, {}, "bytes of stack"), (0, {"spills": False}, "allow spills")],
)
def test_a_later_block_is_refused_before_the_first_is_scheduled(size, options, message):
    @kernel("uint32_t *a")
    def k(a):
        invariant(size + 1)._function(a)
        for _ in loop(2):
            a[1] += 1
        live(200)._function(a)

    with pytest.raises(LanesmithError, match=message):
        generated(k, **options)


def test_operations_are_refused_while_the_function_runs(monkeypatch):
    monkeypatch.setattr("lanesmith.api.tracing.MAX_OPERATIONS", 1000)
    with pytest.raises(LanesmithError, match="at most 1,000 operations"):
        describe(live(10**9))


@pytest.mark.usefixtures("no_scheduling")
def test_tables_beyond_the_reach_of_the_code_are_refused(monkeypatch):
    monkeypatch.setattr("lanesmith.targets.pool._MAX_START", 47)
    with pytest.raises(LanesmithError, match="tables can take at most 16 MiB"):
        generated(tables(4))


def test_the_forecast_follows_the_chosen_schedule():
    @kernel("uint32_t *restrict out", "const uint32_t *a")
    def k(out, a):
        values = []
        for n in range(400):
            with step("round {}", n):
                values.append(a[n] * a[n] + 1)
        for n, each in enumerate(values):
            out[n] = each

    assert not re.search(r"\bsp\b", generated(k, schedule="interleaved"))
    with pytest.raises(LanesmithError, match="bytes of stack"):
        generated(k, schedule="source")


def test_a_selection_that_packs_the_constants_may_bring_them_within_the_limit(monkeypatch):
    monkeypatch.setattr("lanesmith.targets.aarch64.frame.MAX_SCALED_OFFSET", 15)
    with pytest.raises(LanesmithError, match="at most 16 different constants"):
        generated(added_constants(40))
    assert "mla" in generated(added_constants(40), select="shortest")
