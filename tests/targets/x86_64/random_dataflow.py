"""Seeded kernels with all that only the built-in descriptions can say, and a way to run one."""

import operator
from dataclasses import replace
from pathlib import Path
from random import Random

from lanesmith.ir import builder, ops, sha256_ops
from lanesmith.ir.builder import Builder
from lanesmith.ir.interpreter import run
from lanesmith.ir.labels import step
from lanesmith.ir.lanes import RegClass, Shape
from lanesmith.pipeline.generate import prepare, run_job
from lanesmith.pipeline.recipe import Recipe
from lanesmith.toolchain.assembler import Source, assemble
from support import emulator

_BINARY = (operator.add, operator.sub, operator.xor, operator.and_, operator.or_)
_SPAN = 256  # Bytes of a buffer that one iteration may reach, less a vector.


def generated(description, registers=None, **options):
    job = prepare(Recipe("example", symbol="example", description=description, **options))
    if registers:
        target = job.settings.target
        rules = target.classes[RegClass.VECTOR]
        fewer = replace(rules, registers=rules.registers[-registers:])
        settings = replace(job.settings, target=target.with_class(RegClass.VECTOR, fewer))
        job = job._replace(settings=settings)
    return run_job(job)


def assert_runs_as_described(text, description, symbol="example", counts=(0, 3)):
    image = emulator.link(assemble(Source(text, Path("example.S"))), symbol)
    declarations = [each.declaration for each in description.parameters]
    has_count = any(not isinstance(loop.count, int) for loop in description.loops)
    for count in counts if has_count else counts[:1]:
        arguments = emulator.random_arguments(description, count, count)
        numbers = {p.name: count for p in description.parameters if not p.declared.is_pointer}
        memory = {name: bytearray(v) for name, v in arguments.items() if name not in numbers}
        outcome = emulator.call(image, declarations, arguments | numbers)
        run(description, memory, numbers)
        assert outcome == (memory, set())


class _Writer:
    def __init__(self, seed, widest_bits, has_sha):
        self.random = random = Random(seed)
        bits = 32 if has_sha else random.choice([32, 64])
        width = random.choice([each for each in (128, 256, 512, 512) if each <= widest_bits])
        self.k = k = Builder(Shape(bits, width // bits))
        self.has_masks, self.has_sha = widest_bits == 512, has_sha
        self.count = k.parameter("n", "size_t n", "")
        names = [f"a{i}" for i in range(random.choice([2, 2, 5, 7]))]
        self.buffers = [k.pointer(name, f"uint8_t *{name}", "") for name in names]
        # Scalar and vector code may share no memory that either stores.
        self.own = {RegClass.VECTOR: self.buffers[:-1], RegClass.GENERAL: self.buffers[-1:]}
        self.table = k.table("numbers", [random.getrandbits(64) for _ in range(128)], bits=64)
        has_scalars = random.random() < 0.4
        self.shapes = [k.shape, *[Shape.scalar(bits)] * (has_scalars and len(names) < 7)]

    def place(self, shape, *, is_read=False):
        buffers = [*self.own[shape.reg_class], *[self.table] * is_read]
        return self.random.choice(buffers), 8 * self.random.randrange(_SPAN // 8)

    def load(self, shape):
        return self.k.load_at(*self.place(shape, is_read=True), shape)

    def store(self, word):
        self.k.store_at(*self.place(word.node.shape), word)
        return word

    def work(self, pools):
        for i in range(self.random.randint(1, 50)):
            with step(self.random.choice(["main {}", "main {}", "side {}"]), i):
                pool = self.random.choice(pools)
                x, y, z = (self.random.choice(pool[-4:] if n else pool) for n in (1, 0, 0))
                moves = self.common(x, y, z)
                if pool is pools[0]:
                    moves += self.of_vectors(x, y, z)
                else:
                    lane = self.random.randrange(self.k.lanes)
                    moves += [lambda: x + builder.scalar_of(pools[0][-1], lane)]  # noqa: B023
                pool.append(self.random.choice(moves)())
                if self.random.random() < 0.15:
                    self.store(pool[-1])

    def common(self, x, y, z):
        random, shape = self.random, x.node.shape
        count = random.choice([1, 8, shape.bits // 2, shape.bits - 1, random.randrange(shape.bits)])
        join, other = random.choices(_BINARY, k=2)
        number = random.choice([-1, 5, 1 << 31, random.getrandbits(shape.bits)])
        return [
            *[lambda: join(x, y), lambda: join(x, self.load(shape))] * 2,
            lambda: join(x, number),
            lambda: join(~x, other(y, z)),
            lambda: (x & y) ^ (x & z) ^ (y & z),
            lambda: self.load(shape),
            lambda: ~x,
            lambda: builder.rotr(x, count),
            lambda: x.shifted(random.choice([ops.SHL, ops.SHR, ops.SAR]), count),
            lambda: builder.swap_bytes(x),
        ]

    def of_vectors(self, x, y, z):
        random, k, (bits, lanes, _) = self.random, self.k, self.k.shape
        part = 1 << random.randrange(lanes.bit_length() - 1)
        first, join = part * random.randrange(lanes // part), random.choice(_BINARY)
        some = k.shape._replace(lanes=random.randint(1, lanes) if self.has_masks else part)
        repeated = random.choice([1, 128 // bits][: 1 + (lanes * bits > 128)])
        rows = [x, y, z, x ^ y] * 4
        blend = [i + random.choice([0, lanes]) for i in range(lanes)]
        pieces = (builder.lanes_of(word, first, part) for word in (x, y))
        moves = [
            lambda: builder.shuffle(x, y, indices=random.choices(range(2 * lanes), k=lanes)),
            lambda: builder.shuffle(x, indices=random.choices(range(lanes), k=lanes)),
            lambda: builder.shuffle(x, y, indices=blend),
            lambda: builder.shuffle(x, y, indices=range(part, part + lanes)),
            lambda: random.choice(builder.transpose(rows[: 2 * part], widest_first=first > 0)),
            lambda: builder.rotl_each(x, random.choices(range(bits), k=lanes)),
            lambda: join(x, k.load_broadcast(*self.place(k.shape, is_read=True), k.shape)),
            lambda: builder.spread(self.load(k.shape._replace(lanes=repeated)), lanes),
            lambda: builder.spread(builder.lanes_of(x, 0, repeated), lanes),
            lambda: join(x, builder.widen(self.load(some), lanes)),
            lambda: builder.widen(~self.store(builder.lanes_of(x, first, part)), lanes),
            lambda: builder.widen(self.store(builder.lanes_of(x, 0, some.lanes)), lanes),
            lambda: builder.widen(builder.pair(*pieces), lanes),
            lambda: self.bytes_within_groups(x, y),
        ]
        if self.has_sha:
            two = (sha256_ops.BEGIN_WORDS, sha256_ops.ADD_SIGMA1)
            moves += [lambda: x.apply(sha256_ops.TWO_ROUNDS, y, z)] * 8
            moves += [lambda: y.apply(sha256_ops.TWO_ROUNDS, z, builder.swap_bytes(x))] * 3
            moves += [lambda: x.apply(random.choice(two), y)] * 2
            moves += [lambda: x.apply(sha256_ops.FINISH_WORDS, y, z)]
        return moves

    def bytes_within_groups(self, x, y):
        size = x.node.shape.size
        picks = [
            i - i % 16 + self.random.randrange(16) + self.random.choice([0, size])
            for i in range(size)
        ]
        mixed = builder.shuffle(*(builder.with_lanes_of(v, 8) for v in (x, y)), indices=picks)
        return builder.with_lanes_of(mixed, x.node.shape.bits)

    def stage(self, words):
        """Some work, after which the words have other values or have changed places."""
        pools = [[w for w in words if w.node.shape == shape] for shape in self.shapes]
        self.work(pools)
        own = {pool[0].node.shape: pool for pool in pools}
        choices = (
            [w, w + own[w.node.shape][-1], self.random.choice(own[w.node.shape])] for w in words
        )
        return [self.random.choice(each) for each in choices]


def random_kernel(seed, widest_bits, *, has_sha=False):
    writer = _Writer(seed, widest_bits, has_sha)
    random, k = writer.random, writer.k
    words = [
        writer.load(shape) for shape in writer.shapes for _ in range(random.choice([1, 5, 14, 34]))
    ]
    for _ in range(random.randint(1, 3)):
        if count := random.choice([None, 2, 3, writer.count]):
            moving = [random.choice(writer.buffers), *[writer.table] * isinstance(count, int)]
            words = k.iterate(count, words, writer.stage, dict.fromkeys(moving, 64))
        else:
            words = k.carry(writer.stage(words))
    for i, word in enumerate(words):
        k.store_at(writer.own[word.node.shape.reg_class][0], i * word.node.shape.size, word)
    for buffer in writer.buffers[1:-1]:  # So that every argument is used.
        k.store(buffer, 0, words[0])
    return k.finish("example", "Random dataflow.")
