"""The Keccak kernels of x86-64, against hashlib."""

import hashlib
import re
from random import Random

import pytest

from support import emulator, tools
from support.paths import KERNELS

RATE = 168  # Of SHAKE128.
CORES = ("zen3", "zen5", "skylake-x")


def files(pattern):
    paths = [path for core in CORES for path in sorted((KERNELS / core).glob(pattern))]
    assert paths
    return pytest.mark.parametrize("path", paths, ids=[f"{p.parent.name}-{p.stem}" for p in paths])


def lanes_of(path):
    return int(match[1]) if (match := re.search(r"x(\d)", path.stem)) else 1


@pytest.fixture
def call(path, tmp_path):
    """Takes the buffers by name, and gives them as the kernel leaves them."""
    tools.run("clang", "--target=x86_64-linux-gnu", "-c", path, "-o", tmp_path / "kernel.o")
    image = emulator.link((tmp_path / "kernel.o").read_bytes(), f"lanesmith_{path.stem}")
    declarations = re.search(r"^// void \w+\((.*)\)$", path.read_text(), re.MULTILINE)[1]

    def run(buffers):
        outcome = emulator.call(image, declarations.split(", "), buffers)
        assert not outcome.faults
        return outcome.buffers

    return run


def interleave(rows):
    return b"".join(row[at : at + 8] for at in range(0, len(rows[0]), 8) for row in rows)


def shake128_block(message, number):
    return hashlib.shake_128(message).digest(RATE * (number + 1))[-RATE:]


@files("keccakf1600*.S")
def test_two_permutations_squeeze_shake128(path, call):
    """The second depends on every word of the first, the capacity too."""
    messages = [Random(lane).randbytes(RATE - 1) for lane in range(lanes_of(path))]
    join = interleave if path.stem.endswith("_words") else b"".join
    data = join([message + b"\x9f" + bytes(32) for message in messages])
    is_rate = join([b"\1" * RATE + bytes(32)] * len(messages))
    for number in range(2):
        data = call({"state": data})["state"]
        rates = bytes(byte for byte, wanted in zip(data, is_rate, strict=True) if wanted)
        assert rates == join([shake128_block(message, number) for message in messages])


@files("keccak_absorb*.S")
@pytest.mark.parametrize(("name", "rate"), [("sha3_512", 72), ("sha3_256", 136)])
def test_the_masks_keep_out_what_lies_past_the_rate(path, call, name, rate):
    messages = [Random(lane).randbytes(2 * rate - 1) for lane in range(lanes_of(path))]
    buffers = {
        "state": bytes(200 * len(messages)),
        "masks": (b"\xff" * (rate - 72)).ljust(RATE - 72, b"\0"),
    }
    for at in (0, rate):
        padded = ((message + b"\x86" + b"\x55" * RATE)[at : at + RATE] for message in messages)
        buffers = call(buffers | {f"in[{lane}]": block for lane, block in enumerate(padded)})
    digests = [hashlib.new(name, message).digest() for message in messages]
    assert buffers["state"].startswith(interleave(digests))


@files("sphincs_shake_f*.S")
def test_one_shake_hash_in_each_lane(path, call):
    n = int(re.search(r"_f(\d+)", path.stem)[1])
    messages = [Random(lane).randbytes(2 * n + 32) for lane in range(lanes_of(path))]
    found = call({"out": bytes(n * len(messages)), "in": interleave(messages)})["out"]
    assert found == interleave([hashlib.shake_256(message).digest(n) for message in messages])


@pytest.mark.parametrize(("core", "ternary", "others"), [("skylake-x", 60, 30), ("zen5", 35, 60)])
def test_the_core_decides_how_much_logic_has_three_inputs(core, ternary, others):
    text = (KERNELS / core / "sphincs_shake_f16x8_words.S").read_text()
    loop = re.search(r"^\d+:\n(.*?)jne", text, re.DOTALL | re.MULTILINE)[1]
    assert loop.count("vpternlogq") == 2 * ternary
    assert len(re.findall("vpxorq|vpro[lr]q", loop)) == 2 * others
