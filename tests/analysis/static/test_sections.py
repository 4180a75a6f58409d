"""Control flow in a made-up instruction set, whose instructions differ in length."""

from lanesmith.analysis.static.fixed_loops import Unroller
from lanesmith.analysis.static.functions import find_functions
from lanesmith.analysis.static.sections import Label, Section
from lanesmith.isa.decoded import Count, Decoded, Effects, Flow


def instruction(mnemonic, size, effects, **facts):
    return Decoded(size=size, mnemonic=mnemonic, operands="", steps=(), effects=effects, **facts)


BY_FIRST_BYTE = {
    ord("s"): instruction("set", 3, Effects(writes=("n",)), count=Count(None, 3)),
    ord("d"): instruction("down", 1, Effects(("n",), ("n",)), count=Count("n", -1)),
    ord("w"): instruction("work", 5, Effects()),
    ord("a"): instruction(
        "again",
        2,
        Effects(("n",)),
        flow=Flow.CONDITIONAL,
        displacement=-6,
        branches_if_nonzero=True,
    ),
    ord("r"): instruction("return", 1, Effects(), flow=Flow.STOP),
}
CODE = b"s..w....da.r"


class MadeUpDecoder:
    alignment = 1

    def decode(self, code, offset):
        return BY_FIRST_BYTE[code[offset]]


def section(contents, marks):
    labels = [Label("f", 0, 0, is_function=True, is_global=True)]
    return Section(1, ".text", contents, labels, marks, {}, MadeUpDecoder())


def test_a_sweep_steps_by_each_size_and_skips_data():
    swept = section(CODE + b"???r", [(0, True), (12, False), (15, True)])
    assert list(swept.code_between(0, 100)) == [0, 3, 8, 9, 11, 15]


def test_a_loop_is_found_and_unrolled():
    (function,) = find_functions(section(CODE, [(0, True)]))
    assert (function.loop_starts(), function.off_path()) == ([3], 0)
    executed = [each.mnemonic for each in Unroller().unrolled(function)]
    assert executed == ["set", *["work", "down", "again"] * 3, "return"]
