"""The order in which the terms of a sum are added."""

from lanesmith.ir.builder import rotr
from support.dataflow import kernel_of, mix, until


def test_constants_in_a_sum_merge():
    assert mix(until("reassociate", kernel_of(lambda x, y: x + 1 + y + 2))) == {"ldr": 1, "add": 2}


def test_the_slowest_term_is_added_last():
    kernel = until("reassociate", kernel_of(lambda x, y, z: rotr(x, 1) + y + z))
    (store,) = (node for node in kernel.nodes() if node.op.name == "str")
    assert {arg.op.name for arg in store.args[0].args} == {"add", "usra"}
