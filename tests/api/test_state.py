"""A loop body whose Python state changes, however late, gives right code or a refusal."""

import cProfile
import gc
import re
import sys
from pathlib import Path
from random import Random

import pytest

from lanesmith.algorithms.sources import describer_of
from lanesmith.errors import LanesmithError
from lanesmith.ir import interpreter

LIBRARY = """\
import array, collections, contextlib, ctypes, dataclasses, datetime, enum, functools, io, itertools
import logging, math, operator, os, random, secrets, statistics, sys, threading, time
from fractions import Fraction
import numpy
import sha256 as neighbour

G = 0
def tick():
    global G
    G += 1
    return G
def by_import():
    import sha256
    sha256.n += 1
    return sha256.n
def by_default(calls=[]):
    calls.append(0)
    return len(calls)
def by_attribute():
    by_attribute.n += 1
    return by_attribute.n
by_attribute.n = 0
def counter():
    n = 0
    def step():
        nonlocal n
        n += 1
        return n
    return step
def naturals():
    yield from range(1000)
class Plain:
    n = 0
    def step(self):
        self.n += 1
        return self.n
class Child(Plain):
    def run(self, a, n):
        for i in loop(n):
            a[i] += super().step() > 80
class Slotted:
    __slots__ = ("n",)
@functools.lru_cache(8)
def square(n):
    return n * n
MEMO = {}
def cube(n):
    if n not in MEMO:
        MEMO[n] = n**3
    return MEMO[n]
@functools.cache
def from_file():
    with open(__file__) as file:
        return len(file.readline())
@dataclasses.dataclass(frozen=True)
class Settings:
    shift: int = 3
class Kind(enum.IntEnum):
    ONE = 1
Pair = collections.namedtuple("Pair", "x y")
def handed_on(n):
    yield from loop(n)
def doubled(n):
    for i in loop(n):
        yield 2 * i
def numbered(n):
    k = 0
    for i in loop(n):
        yield k > 80, i
        k += 1
def zipped(n):
    for k, i in zip(itertools.count(), loop(n)):
        yield k > 80, i
"""
NEIGHBOUR = "n = 0\ndef step():\n    global n\n    n += 1\n    return n\n"
COUNT = 100

# What comes before the loop, and a number that grows by one in each iteration.
STATES = [
    ("s = 0", "(s := s + 1)"),
    ("s = counter()", "s()"),
    ("", "tick()"),
    ("", "neighbour.step()"),
    ("", "by_import()"),
    ("", "by_default()"),
    ("", "by_attribute()"),
    ("s = Plain()", "s.step()"),
    ("s = Plain().step", "s()"),
    ("", "setattr(Plain, 'n', Plain.n + 1) or Plain().n"),
    ("s = Slotted(); s.n = 0", "setattr(s, 'n', s.n + 1) or s.n"),
    ("s = 'n'", "setattr(neighbour, s, getattr(neighbour, s) + 1) or getattr(neighbour, s)"),
    ("", "globals().update(H=globals().get('H', 0) + 1) or globals()['H']"),
    ("s = []", "s.append(0) or len(s)"),
    ("s = ({'k': [0]},)", "s[0].update(k=[s[0]['k'][0] + 1]) or s[0]['k'][0]"),
    ("s = set()", "s.add(len(s)) or len(s)"),
    ("s = collections.deque(range(999))", "s.rotate(-1) or s[0]"),
    ("s = collections.OrderedDict.fromkeys(range(999))", "s.move_to_end(k := next(iter(s))) or k"),
    ("s = collections.Counter()", "s.update('k') or s['k']"),
    ("s = bytearray(1)", "operator.setitem(s, 0, s[0] + 1) or s[0]"),
    ("s = array.array('I', [0])", "operator.setitem(s, 0, s[0] + 1) or s[0]"),
    ("s = numpy.zeros(3)", "int(numpy.add(s, 1, out=s)[1])"),
    ("s = numpy.array([Plain()])", "s[0].step()"),
    ("s = iter(range(999))", "next(s)"),
    ("s = itertools.count().__next__", "s()"),
    ("s = functools.partial(next, itertools.cycle(range(999)))", "s()"),
    ("s = naturals()", "next(s)"),
    ("s = io.StringIO()", "s.write('.') and s.tell()"),
    ("s = ctypes.c_int()", "setattr(s, 'value', s.value + 1) or s.value"),
    ("s = threading.local(); s.n = 0", "setattr(s, 'n', s.n + 1) or s.n"),
    ("", "square(1) and square.cache_info().hits"),
    ("s = logging.Logger('s'); s.n = 0", "setattr(s, 'n', s.n + 1) or s.n"),
    ("s = logging.Logger('s')", "s.setLevel(s.level + 1) or s.level"),
    ("s = logging.Logger('s', 1)", "s.setLevel(k := s.getEffectiveLevel() + 1) or k"),
    ("random.seed(5); s = statistics.NormalDist()", "99 * (s.samples(1)[0] > 2.2)"),
    ("s = numpy.zeros(2)[:1]", "operator.setitem(s.base, 1, s.base[1] + 1) or int(s.base[1])"),
    ("s = lambda: 0", "(d := s.__annotations__).update({len(d): 0}) or len(d)"),
    ("", "setattr(Plain, '__name__', Plain.__name__ + '.') or len(Plain.__name__)"),
    ("s = set(range(200))", "s.add(k := s.pop()) or k"),
    ("s = random.Random(4)", "99 * (s.random() < 0.02)"),
    ("random.seed(4)", "99 * (random.random() < 0.02)"),
    ("s = numpy.random.default_rng(0)", "99 * int(s.random() > 0.99)"),
]
OUTSIDE = [
    "time.time()",
    "functools.partial(time.monotonic)()",
    "datetime.datetime.now().year",
    "os.urandom(1)[0]",
    "secrets.randbits(8)",
    "random.Random().random()",
    "numpy.random.rand()",
    "len(open(__file__, 'rb', 0).close() or '')",
    "sys._getframe(1).f_lineno",
]
CONSUMERS = [
    "for k, i in enumerate(loop(N)): a[i] += k > LATE",
    "for i, k in zip(loop(N), itertools.count()): a[i] += k > LATE",
    "for i, k in zip(loop(N), [0] * 81 + [LATE < 99] * 99): a[i] += k",
    "for i in map(lambda i, k: i + (k > LATE), loop(N), range(999)): a[i] += 1",
    "for i, k in zip(handed_on(N), (k > LATE for k in range(999))): a[i] += k",
    "for i, k in zip((i for i in loop(N)), [0] * 81 + [LATE < 99] * 99): a[i] += k",
    "for i in itertools.islice(loop(N), LATE): a[i] += 1",
    "for i in itertools.compress(loop(N), [1] * LATE + [0] * 999): a[i] += 1",
    "a[0] += len([operator.setitem(a, i, 1) for i in loop(N)]) > LATE",
    "a[0] += sum(operator.setitem(a, i, 1) or 1 for i in loop(N)) > LATE",
    "s = loop(N)\nfor k in range(999):\n  k = k > LATE\n  for i in s:\n    a[i] += k\n    break",
    "s = doubled(N)\nfor k in range(999):\n  k = k > LATE\n  for i in s:\n    a[i] += k\n    break",
    "k = 0\nfor i in loop(N):\n  k += 1\n  if k > LATE: break\n  a[i] += 1",
    "k = 0\nfor i in loop(N):\n  k += 1\n  if k > LATE: continue\n  a[i] += 1",
    "k = 0\nfor i in loop(N):\n  k += 1\n  if k > LATE: return\n  a[i] += 1",
    "k = 0\nfor i in loop(N):\n  k += 1\n  a[i] += 1\nelse: a[0] += k > LATE",
    "for i in loop(N):\n  tick()\n  a[i] += 1\na[0] += tick() > LATE",
]
HARMLESS = [
    "for i in loop(N):\n  t = a[i]\n  for r in range(3): t += r\n  a[i] = t",
    "for i in loop(N):\n  s = zip([a[i]], itertools.count())\n  for x, k in s: a[i] = x + k",
    "v = [a[0], a[1]]\nfor i in loop(N): v = [v[1], v[0] + a[i]]\na[0] = v[0]",
    "s = Plain(); s.v = {'x': a[0]}\nfor i in loop(N): s.v['x'] += a[i]\na[0] = s.v['x']",
    "for i in loop(N): a[i] += square(3) + square(4) + cube(5) + from_file()",
    "for i in loop(N): a[i] += Settings().shift + Kind.ONE + Pair(1, 2).y + math.isqrt(9)",
    "s = numpy.arange(4)\nfor i in loop(N): a[i] += int(numpy.sum(s)) + int(Fraction(8, 2))",
    "for i in loop(N): a[i] += random.Random(3).getrandbits(9)",
    "for i in loop(N):\n  print('at', i, file=sys.stderr)\n  logging.debug('%s', i)\n  a[i] += 1",
    "k = 0\nfor i in loop(N):\n  k += 1\n  if k % 9 == 0: print(f'{k}')\n  a[i] += 1\nprint(k)",
    "k = 0\ndef f(x):\n  nonlocal k\n  k += 1\n  return x + 1\nfor i in loop(N): a[i] = f(a[i])",
    "start, s = time.time(), naturals()\nk = next(s)\nfor i in loop(N): a[i] += k\ntime.time()",
    "f = part('f')(lambda x: x + 1)\nfor i in loop(N):\n  with step('s'): a[i] = f(a[i])",
    "for r in range(2):\n  for i in loop(N):\n    a[i] += r\n    continue\n  else: a[0] += 1",
    "for i in loop(N):\n  s = {1, 2}\n  while s: a[i] += s.pop()",
    "s = logging.getLogger('s')\nfor i in loop(N): s.debug(s.name); a[i] += len(Kind.__name__)",
    "for i in handed_on(N): a[i] += 1",
    "for i in doubled(N): a[i] += 1",
    "t = a[0]\nfor x in (a[i] + 1 for i in loop(N)): t += x\na[0] = t",
    "s = loop(N)\nfor i in s: a[i] += 1",
]


@pytest.fixture(autouse=True, scope="module")
def _small_heap():
    """Tracing a loop in a generator walks the heap, which earlier tests have filled."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sha256.py").write_text(NEIGHBOUR)


def source(body, count, late=80):
    body = re.sub(r"\bN\b", str(count), body).replace("LATE", str(late))
    return f"{LIBRARY}def body(a, n):\n" + "".join(f"  {line}\n" for line in body.split("\n"))


def described(text):
    path = Path(f"k{len(list(Path().iterdir()))}.py")
    path.write_text(
        f"{text}from lanesmith.api import *\nf = kernel('uint32_t *a', 'size_t n')(body)\n"
    )
    return describer_of(f"{path}:f")(128)


def assert_right(text):
    """Python itself is the reference: `range` for `loop`, and numbers for vectors."""
    description = described(text)
    plain = "loop = lambda n: iter(range(n))\nstep = contextlib.nullcontext\n"
    plain += "part = lambda _: lambda f: f\n"
    for n in (0, 1, COUNT):
        numbers = list(Random(n).randbytes(400))
        memory = {"a": splatted(numbers)}
        interpreter.run(description, memory, {"n": n})
        Path("plain.py").write_text(text + plain)
        neighbour, scope = type(sys)("sha256"), {"__name__": __name__, "__file__": "plain.py"}
        exec(NEIGHBOUR, vars(neighbour))
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "sha256", neighbour)
            exec(compile(text + plain, "plain.py", "exec"), scope)
            scope["body"](numbers, n)
        assert memory == {"a": splatted(numbers)}


def splatted(numbers):
    return bytearray(b"".join((each % 2**32).to_bytes(4, "little") * 4 for each in numbers))


def assert_refused_at_the_loop(text):
    with pytest.raises(LanesmithError) as caught:
        described(text)
    line = re.match(r"k\d+\.py:(\d+): this loop", str(caught.value))
    assert line, caught.value
    assert "loop(" in text.split("\n")[int(line[1]) - 1]


@pytest.mark.parametrize(("before", "number"), STATES)
def test_state_is_found_wherever_it_lives(before, number):
    body = f"{before}\nfor i in loop(N): a[i] += ({number}) > LATE"
    assert_refused_at_the_loop(source(body, "n", late=10**6))
    assert_refused_at_the_loop(source(body, COUNT))


def test_state_is_found_on_the_loop_itself():
    body = "s = loop(n); s.k = 0\nfor i in s: s.k += 1; a[i] += s.k > LATE"
    assert_refused_at_the_loop(source(body, "n"))


@pytest.mark.parametrize(("before", "number"), STATES[::4])
def test_a_fixed_loop_whose_state_never_shows_is_right(before, number):
    assert_right(source(f"{before}\nfor i in loop(N): a[i] += ({number}) > LATE", COUNT, 10**6))


@pytest.mark.parametrize(
    "body",
    [
        "k = 90\nfor i in loop(n):\n  k -= 1\n  try: print(1 // k)\n  except Exception: a[i] = 1",
        "k = 2.0\nfor i in loop(n):\n  try: k **= 1.1\n  except OverflowError: a[i] = 1",
        (
            "with contextlib.redirect_stdout(io.StringIO()) as s:\n"
            "  for i in loop(n): print(); a[i] += s.tell() > LATE"
        ),
        "s = collections.Counter\nfor i in loop(n):\n  s.calls += 1\n  a[i] += s.calls > LATE",
    ],
)
def test_state_that_shows_in_a_roundabout_way(body, monkeypatch):
    monkeypatch.setattr("collections.Counter.calls", 0, raising=False)
    assert_refused_at_the_loop(source(body, "n"))


@pytest.mark.parametrize("number", OUTSIDE)
def test_the_world_outside_counts_as_state(number):
    assert_refused_at_the_loop(source(f"for i in loop(n): a[i] += ({number}) < -1", "n"))


@pytest.mark.parametrize("body", CONSUMERS)
def test_what_consumes_or_leaves_a_loop(body):
    assert_refused_at_the_loop(source(body, "n"))
    assert_right(source(body, COUNT, late=900))


@pytest.mark.parametrize(
    "body",
    ["for k, i in numbered(N): a[i] += k", "for k, i in zipped(N): a[i] += k", "Child().run(a, N)"],
)
@pytest.mark.parametrize("count", ["n", COUNT])
def test_state_in_another_frame(body, count):
    assert_refused_at_the_loop(source(body, count))


@pytest.mark.parametrize("body", HARMLESS)
def test_a_harmless_body_works(body):
    assert_right(source(body, "n"))


def test_code_after_a_fixed_loop_sees_the_final_state():
    body = "k, x, y = 0, a[0], a[1]\nfor i in loop(N):\n  k += 1\n  x, y = y, x\n  a[i] += 1"
    assert_right(source(f"{body}\na[0] = x + k", 99))


def test_a_fixed_loop_that_is_too_long_to_compare_is_refused():
    body = "for i in loop(65535):\n  tick()\n  for _ in range(9): a[0] += 1"
    with pytest.raises(LanesmithError, match=r"`G` changes .* over 500,000 operations"):
        described(source(body, 0))


def test_a_profiler_and_the_collector_are_put_back():
    profile = cProfile.Profile()
    with profile:
        assert_refused_at_the_loop(source("for i in loop(n): break", 0))
        Random(0).betavariate(1, 1)
    assert any("betavariate" in str(entry.code) for entry in profile.getstats())
    assert (sys.getprofile(), gc.isenabled()) == (None, True)
