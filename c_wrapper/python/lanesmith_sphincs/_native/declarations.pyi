# The build writes declarations.py from the C headers.
from typing import Any

ffi: Any
