"""Prints llvm-mca's cycles without and with `--pipeline`: `make bench-pipelining`."""

from pathlib import Path

from lanesmith.analysis.analyze import analyze, mca_for
from lanesmith.api import kernel, loop
from lanesmith.api.definition import describe
from lanesmith.cores import load_core
from lanesmith.pipeline.generate import generate
from lanesmith.pipeline.recipe import Recipe
from lanesmith.toolchain.assembler import Source

CORES = ("cortex-a55", "cortex-a72")


def chain(steps):
    @kernel("uint32_t a[256]", name=f"chain{steps}")
    def example(a):
        for i in loop(64):
            x = a[i]
            for n in range(steps):
                x = (x ^ x >> 15) * (0x85EBCA6B + 2 * n)
            a[i] = x

    return describe(example)


KERNELS = {
    "chain3": chain(3),
    "chain16": chain(16),
    **dict.fromkeys(("haetae_ntt", "haetae_invntt_tomont", "haetae_pointwise_montgomery")),
}


def cycles(name, core_name, pipeline):
    core = load_core(core_name)
    text = generate(Recipe(name, core_name, pipeline=pipeline, description=KERNELS[name]))
    (function,) = analyze(Source(text, Path(f"{name}.S")), core, mca_for(core, None))
    return f"{function.whole_call.pinned:,.0f}"


if __name__ == "__main__":
    print("| Kernel |", " | ".join(CORES), "|")
    print("|---" * (1 + len(CORES)) + "|")
    for name in KERNELS:
        cells = (" → ".join(cycles(name, core, on) for on in (False, True)) for core in CORES)
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)
