"""User kernels of several shapes. `SIZE` in the environment is about how many instructions."""

import os

from lanesmith.api import Array, Count, kernel, loop, rotl, u32x4

SIZE = int(os.environ.get("SIZE", "1000"))
VECTORS = 4096  # The most that an offset reaches.


@kernel("uint32_t state[64]")
def rounds(state: Array) -> None:
    x = [state[i] for i in range(16)]
    for n in range(SIZE // 15):
        a, b, c, d = (4 * row + (n + row * (n // 4 % 2)) % 4 for row in range(4))
        for first, second in ((16, 12), (8, 7)):
            x[a] += x[b]
            x[d] = rotl(x[d] ^ x[a], first)
            x[c] += x[d]
            x[b] = rotl(x[b] ^ x[c], second)
    for i in range(16):
        state[i] = x[i]


@kernel("uint32_t *a")
def one_array(a: Array) -> None:
    for n in range(SIZE // 6):
        i, j = 2 * n % 64, (6 * n + 1) % 64
        x, y = a[i], a[j]
        a[i], a[j] = x + y, x - y


@kernel("uint32_t *c", "const uint32_t *a")
def in_place(c: Array, a: Array) -> None:
    for i in range(SIZE // 13):
        for _ in range(2):
            c[i] = (c[i] + a[i + 1]) * a[i + 2]
        c[i] ^= c[i] >> 3 if i % 4 else c[i] << 1


@kernel("uint32_t *out", "const uint32_t *a")
def loads_then_stores(out: Array, a: Array) -> None:
    x = a[0]
    for n in range(SIZE // 4):
        x = x * a[n % VECTORS] if n % 2 else x - a[n % VECTORS]
    for n in range(SIZE // 4):
        out[n % VECTORS] = x = x * x


@kernel("uint32_t out[4]", "const uint32_t *a")
def long_sum(out: Array, a: Array) -> None:
    out[0] = sum((a[n % VECTORS] for n in range(SIZE // 2)), u32x4(1))


@kernel("uint32_t *state")
def spilling(state: Array) -> None:
    x = [state[i] for i in range(64)]
    for n in range(SIZE // 5):
        x[n % 64] = x[n % 64] * x[(n + 23) % 64] ^ x[(n + 41) % 64]
        if n % 8 == 0:
            state[64 + n // 8] = x[n % 64]
    for i in range(64):
        state[i] = x[i]


@kernel("uint32_t state[16]")
def constants(state: Array) -> None:
    x = [state[i] for i in range(4)]
    for n in range(SIZE * 4 // 13):
        x[n % 4] = x[n % 4] * (2 * (n % 3000) + 3) ^ n % 3000 + 1
    for i in range(4):
        state[i] = x[i]


@kernel("uint32_t *restrict out", "const uint32_t *a", "size_t n")
def long_loop(out: Array, a: Array, n: Count) -> None:
    for _ in loop(n):
        for k in range(SIZE // 4):
            out[k % VECTORS] += a[7 * k % VECTORS]


@kernel("uint32_t *a")
def many_loops(a: Array) -> None:
    for n in range(SIZE // 30):
        for i in loop(8):
            x = a[i + n % 8]
            for _ in range(8):
                x = x * x ^ x >> 7
            a[i + n % 8] = x


@kernel("uint32_t *state", "size_t n")
def crowded_loop(state: Array, n: Count) -> None:
    x = [state[i] for i in range(16)]
    for _ in loop(n):
        y = x + [state[16 + i] for i in range(32)]
        for k in range(SIZE // 3):
            i, j = k % 48, (k + 23) % 48
            y[i], y[j] = y[i] * y[j], y[i] - y[j]
        x = [y[i] - y[i + 16] * y[i + 32] for i in range(16)]
        del y
    for i in range(16):
        state[i] = x[i]
