"""The compiled C library. cffi releases the GIL around every call into it."""

from pathlib import Path
from typing import Any

try:
    from lanesmith_sphincs._native.declarations import ffi

    lib: Any = ffi.dlopen(str(Path(__file__).with_name("liblanesmith.so")))
except (ImportError, OSError) as error:
    raise ImportError(
        f"lanesmith's C library cannot be loaded ({error}); install lanesmith again with pip, "
        "or in a checkout run: make setup"
    ) from None

__all__ = ["ffi", "lib"]
