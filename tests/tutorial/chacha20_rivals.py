"""`make bench-chacha20`: the tutorial's kernel against the same algorithm in NEON intrinsics.

Each runs in the emulator, must encrypt as `cryptography` does, and is timed from what it executed.
"""

import struct
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import unicorn

from lanesmith.analysis.analyze import mca_for
from lanesmith.analysis.figures import measure
from lanesmith.cli.analysis_text import cycles, models, say
from lanesmith.cli.terminal import console, table
from lanesmith.cores import load_core
from lanesmith.isa.aarch64.decoder import decode_word
from lanesmith.pipeline.generate import generate
from lanesmith.pipeline.recipe import Recipe
from lanesmith.testing.runners.aarch64.emulator import STACK_TOP, emulating
from lanesmith.toolchain.assembler import Source, assemble
from support import emulator, tools
from support.paths import ROOT
from test_chacha20 import counters_from, expected

KERNEL = f"{ROOT}/examples/chacha20/chacha20.py:chacha20x4"
CORE = "cortex-a72"
COMPILERS = {"gcc": [tools.AARCH64_GCC], "clang": ["clang", "--target=aarch64-linux-gnu"]}
VARIANTS = [
    " ".join(choices)
    for choices in product(
        ("-DJOIN=vsraq_n_u32", "-DJOIN=vsraq_n_u32 -DOPAQUE=1", "-DJOIN=vsriq_n_u32"),
        ("-DUNROLL=1", "-DUNROLL=2", "-DUNROLL=10"),
        ("-DABREAST=1", "-DABREAST=2", "-DABREAST=4"),
        ("-mcpu=generic", f"-mcpu={CORE}"),
    )
]


def generated():
    text = generate(Recipe(KERNEL, core=CORE))
    return emulator.link(assemble(Source(text, Path("chacha20x4.S"))), "lanesmith_chacha20x4")


def compiled(compiler, flags):
    with TemporaryDirectory() as folder:
        source, output = Path(__file__).with_name("chacha20_neon.c"), Path(folder, "neon.o")
        strict = ("-std=c11", "-Wall", "-Wextra", "-Werror", "-fno-stack-protector")
        tools.run(*COMPILERS[compiler], "-O3", *strict, *flags.split(), "-c", source, "-o", output)
        return emulator.link(output.read_bytes(), "chacha20x4")


def trace(image, groups):
    """The instructions of one call, whose result is checked."""
    random, counter = Random(groups), 2**32 - 6
    key, nonce, message = (random.randbytes(size) for size in (32, 16, 256 * groups))
    addresses, words = [], []

    def on_instruction(_cpu, address, *_):
        words.extend(struct.unpack_from("<I", image.contents, address - image.base))

    with emulating(image) as machine:
        for data in (bytes(len(message)), message, key, nonce, bytes(counters_from(counter))):
            addresses.append(machine.place(data))
            machine.allow(addresses[-1], len(data), writing=data not in (message, key, nonce))
        # A compiler stores below sp in the instruction that lowers it.
        machine.allow(STACK_TOP - 4096, 4096, writing=True)
        machine.cpu.hook_add(unicorn.UC_HOOK_CODE, on_instruction)
        out, counters = addresses[0], addresses[-1]
        faults = machine.run([*addresses[:2], groups, *addresses[2:]], 1_000_000)
        assert not faults, faults
        assert machine.read(out, len(message)) == expected(message, key, counter, nonce)
        assert machine.read(counters, 16) == bytes(counters_from(counter + 4 * groups))
    return words


def per_group(image, core, mca):
    """What each further 256 bytes add to a call, timed as a loop that keeps running."""
    shorter, longer = trace(image, 4), trace(image, 5)
    period, middle = len(longer) - len(shorter), len(longer) // 2
    iteration = longer[middle : middle + period]
    assert iteration == longer[middle - period : middle]
    return measure([decode_word(word) for word in iteration], core, mca, is_loop=True)


def main():
    core = load_core(CORE)
    mca, out = mca_for(core), console()
    rows = table("Code", "Instructions", "Floor", "Pinned", "Board", numeric=(1, 2, 3, 4))
    results, notes = {"lanesmith": per_group(generated(), core, mca)}, []
    for name, command in COMPILERS.items():
        timed = {flags: per_group(compiled(name, flags), core, mca) for flags in VARIANTS}
        best = min(timed, key=lambda flags: timed[flags].board_estimate)
        results[name] = timed[best]
        version = tools.run(*command, "--version").stdout.splitlines()[0]
        notes.append(f"{version}, best of {len(timed)}: -O3 {best}")
    for name, each in results.items():
        times = (each.slot_floor, each.pinned, each.board_estimate)
        rows.add_row(name, str(each.instructions), *map(cycles, times))
    say(out, *models(core, mca), "ChaCha20, per 256 bytes of a long message:", "")
    out.print(rows)
    say(out, "", *notes)


if __name__ == "__main__":
    main()
