"""Small kernels for testing passes: written in a line, or drawn at random."""

import operator
from collections import Counter
from dataclasses import replace
from random import Random

from hypothesis import strategies as st

from lanesmith.cores import Timing, load_core
from lanesmith.ir.builder import Builder, rotr, swap_bytes, transpose
from lanesmith.ir.interpreter import run
from lanesmith.ir.labels import step
from lanesmith.ir.lanes import RegClass, Shape
from lanesmith.passes.context import Machine
from lanesmith.passes.rewrites import CONSTANTS, OptionalRewrite
from lanesmith.pipeline.lowering import passes
from lanesmith.pipeline.registry import SCHEDULES
from lanesmith.pipeline.settings import Settings
from lanesmith.targets.aarch64.target import AARCH64

A72 = load_core("cortex-a72")
SETTINGS = Settings(AARCH64, A72, "usra")
VECTOR_RULES = AARCH64.classes[RegClass.VECTOR]
ALL_REWRITES = (OptionalRewrite("", 0), OptionalRewrite("", 1), CONSTANTS)
SHAPE = Shape(32, 4)
VECTORS = 48  # In each of the two buffers.


def builder(shape=SHAPE, *, restrict=False):
    k = Builder(shape)
    return (
        k,
        k.pointer("out", "void *out", "results"),
        k.pointer("in", "void *in", "inputs", restrict=restrict),
    )


def kernel_of(function):
    """Stores what `function` returns, given a loaded word for each of its parameters."""
    k, out, source = builder()
    results = function(*(k.load(source, i) for i in range(function.__code__.co_argcount)))
    for i, word in enumerate(results if isinstance(results, tuple | list) else [results]):
        k.store(out, i, word)
    return k.finish("example", "An example.")


def until(last, kernel, schedule="list", settings=SETTINGS):
    """The kernel after the pass named `last`, with no self-check to hide behind."""
    for name, run_pass in passes(SCHEDULES[schedule], settings).items():
        kernel = run_pass(kernel)
        if name == last:
            return kernel
    raise KeyError(last)


def lowered(kernel, schedule, settings):
    for run_pass in passes(SCHEDULES[schedule], settings).values():
        kernel = run_pass(kernel)
    return kernel


def mix(kernel):
    """How often each operation occurs, plain loads and stores apart."""
    return Counter(node.op.name for node in kernel.nodes() if not node.buffer)


def random_memory(seed, *, aliased=False):
    random = Random(seed)
    out, source = (bytearray(random.randbytes(16 * VECTORS)) for _ in range(2))
    return {"out": out, "in": out if aliased else source}


def result_of(kernel, seed=0, *, aliased=False, iterations=3):
    memory = random_memory(seed, aliased=aliased)
    run(kernel, memory, {"n": iterations})
    return memory


def with_registers(count, settings=SETTINGS):
    rules = replace(VECTOR_RULES, registers=VECTOR_RULES.registers[:count])
    return replace(settings, target=AARCH64.with_class(RegClass.VECTOR, rules))


def machine(settings):
    return Machine(settings.target, settings.core)


def random_kernel(seed, size):
    """Every operation, shared values, constants, and stores that later loads read back."""
    random = Random(seed)
    k, out, source = builder(random.choice([SHAPE, SHAPE, Shape(64, 2)]))
    bits = k.shape.bits
    words = [k.load(source, 0)]

    def word():
        return random.choice(words[-4:] if random.random() < 0.6 else words)

    def count():
        return random.randrange(1, bits)

    def store():
        k.store(random.choice([out, source]), random.randrange(8), word())
        return []

    binary = [operator.add, operator.sub, operator.xor, operator.and_, operator.or_]
    moves = [
        *[lambda: [random.choice(binary)(word(), word())]] * 5,
        lambda: [k.load(random.choice([out, source]), random.randrange(8))],
        lambda: [k.load(source, random.randrange(VECTORS))],
        lambda: [k.word(random.choice([0, -1, random.getrandbits(bits)]))],
        lambda: [((x := word()) & word()) ^ (~x & word())],
        lambda: [word() + word() + random.getrandbits(bits) + word() + 1],
        lambda: [rotr(word(), count())],
        lambda: [word() + (rotr(x := word(), count()) ^ rotr(x, count())) + word()],
        lambda: [random.choice([operator.lshift, operator.rshift])(word(), count())],
        lambda: [random.choice([operator.invert, swap_bytes])(word())],
        lambda: transpose([word() for _ in range(k.lanes)]),
        store,
    ]
    for i in range(size):
        with step(random.choice(["main {}", "main {}", "side {}"]), i):
            words += random.choice(moves)()
    for i in range(random.randint(1, VECTORS - 8)):
        k.store(out, 8 + i, random.choice(words))
    return k.finish("random", "Random dataflow.")


@st.composite
def cores(draw):
    pipes = ("P0", "P1", "P2")

    def timing():
        latency = draw(st.integers(1, 9))
        chosen = tuple(sorted(draw(st.sets(st.sampled_from(pipes), min_size=1))))
        return Timing(chosen, latency, draw(st.integers(1, 3)), draw(st.integers(1, latency)))

    return replace(
        A72,
        pipes=pipes,
        dispatch_width=draw(st.integers(1, 8)),
        reorder_buffer=draw(st.sampled_from([1, 16, 128])),
        timings={name: timing() for name in A72.timings},
    )


kernels = st.builds(random_kernel, st.integers(0, 2**32), st.integers(0, 150))
