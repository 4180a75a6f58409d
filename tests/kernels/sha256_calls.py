"""Runs in the AArch64 worker: the four-way SHA-256 kernels, called through cffi."""

from typing import NamedTuple

import cffi

from kernels.guarded import Guarded

ffi = cffi.FFI()
ffi.cdef("""
    void lanesmith_sha256x4_words(uint32_t state[8][4], const uint32_t w[16][4]);
    void lanesmith_sha256x4_blocks(uint32_t state[8][4], const uint8_t *const in[4], size_t blocks);
""")


class Job(NamedTuple):
    """A state and input, laid out as the kernel takes them. Offsets are those of Guarded.place."""

    state: bytes
    inputs: list[bytes]
    state_offset: int | None
    input_offsets: list[int | None]


def words(library, jobs):
    """One call for each of a job's inputs. Returns the final states."""
    kernel = ffi.dlopen(str(library))
    state, block = Guarded(128), Guarded(256)
    results = []
    for job in jobs:
        address = ffi.cast("void *", state.place(job.state, job.state_offset))
        for data in job.inputs:
            w = ffi.cast("void *", block.place(data, job.input_offsets[0]))
            kernel.lanesmith_sha256x4_words(address, w)
            assert block.read() == data, "the kernel changed its input"
        results.append(state.read())
    return results


def blocks(library, jobs):
    """One call for each job, whose inputs are the four lanes. Returns the final states."""
    kernel = ffi.dlopen(str(library))
    state = Guarded(128)
    lanes = [Guarded(max(len(job.inputs[0]) for job in jobs)) for _ in range(4)]
    results = []
    for job in jobs:
        address = ffi.cast("void *", state.place(job.state, job.state_offset))
        pointers = list(map(Guarded.place, lanes, job.inputs, job.input_offsets))
        table = ffi.new("uint8_t *[4]", pointers)
        kernel.lanesmith_sha256x4_blocks(address, table, len(job.inputs[0]) // 64)
        assert [lane.read() for lane in lanes] == job.inputs, "the kernel changed its input"
        assert list(table) == pointers, "the kernel changed the array of pointers"
        results.append(state.read())
    return results
