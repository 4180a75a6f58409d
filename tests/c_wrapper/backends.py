"""The back ends of generated kernels, and the processor that qemu plays for each."""

import os

from support import aarch64

GENERATED = ["neon", "neon-inorder", "sha2", "sha2-inorder", "sha3"]
# The families in which each has kernels of its own. `make test` leaves out the rest.
FAMILIES = {
    "host": ["sha2", "shake"],
    "neon": ["sha2", "shake"],
    "neon-inorder": ["sha2", "shake"],
    "sha2": ["sha2", "shake"],
    "sha2-inorder": ["sha2"],
    "sha3": ["shake"],
}
# Elsewhere that is the default processor, and naming it would start a second AArch64 Python.
_CORTEX_A72 = "cortex-a72" if os.uname().machine == "aarch64" else ""


def has_own_kernels(backend, name):
    """`name` is a family or a parameter set."""
    return any(family in name.lower() for family in FAMILIES[backend])


def cpu_for(backend):
    """ARMv8.0 with SHA-2 for sha2, so that a later instruction there would trap."""
    return {"sha2": _CORTEX_A72, "sha3": aarch64.WITH_EXTENSIONS}.get(str(backend)[:4], "")
