"""What this machine's processor can run."""

import os
import platform
import re
from functools import cache
from pathlib import Path

IS_X86_64 = platform.machine() == "x86_64"
LACKS = "LANESMITH_HOST_LACKS"
# The base and the values of --extension, with the names that Linux has for their parts.
FLAGS = {
    "avx2": {"avx2", "bmi1", "bmi2"},
    "avx512": {"avx2", "bmi1", "bmi2", "avx512f", "avx512vl", "avx512bw", "avx512dq"},
    "sha2": {"sha_ni"},
}


@cache
def real_extensions():
    """What the library will find, whatever the tests pretend."""
    cpuinfo = Path("/proc/cpuinfo")
    if not (IS_X86_64 and cpuinfo.exists()):
        return frozenset()
    flags = set(re.search(r"(?m)^flags\s*:(.*)", cpuinfo.read_text())[1].split())
    return frozenset(name for name, parts in FLAGS.items() if parts <= flags)


def extensions():
    lacking = set(filter(None, os.environ.get(LACKS, "").split(",")))
    if not lacking <= FLAGS.keys():
        raise ValueError(f"{LACKS} takes some of {','.join(FLAGS)}, not {os.environ[LACKS]!r}")
    return frozenset(name for name in real_extensions() if not lacking & {name, *FLAGS[name]})


def has(*names):
    return "avx2" in extensions() and extensions() >= {*names}
