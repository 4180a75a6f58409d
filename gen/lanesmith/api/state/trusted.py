"""The library code that is known to keep no state of its own which could change a result."""

import sys
import sysconfig

# What they write is not read back, so nothing that runs beneath them counts.
_OUTPUT = frozenset({"logging", "warnings", "_warnings", "_py_warnings", "importlib"})
# Their functions depend on their arguments alone. Their objects are compared like any others.
_LIBRARIES = _OUTPUT | frozenset(
    """abc _abc array base64 binascii bisect _bisect _blake2 builtins cmath collections _collections
    _collections_abc contextlib copy copyreg dataclasses enum fractions functools _functools hashlib
    _hashlib heapq _heapq itertools json math numbers operator _operator pprint random _random re
    reprlib _sha2 _sha3 _sha256 _sha512 sre_compile sre_parse statistics string struct _struct
    textwrap types typing weakref _weakref _weakrefset zlib""".split()  # noqa: SIM905
)
_EXCEPT_NAMES = frozenset(
    """NormalDist SystemRandom __import__ breakpoint datetime64 dir eval exec fromfile genfromtxt
    globals id import_module input kde_random load loadtxt locals memmap open reload vars""".split()  # noqa: SIM905
)
_OWN = ("lanesmith.api", "lanesmith.ir", "lanesmith.errors")
_STANDARD_FOLDERS = (sysconfig.get_path("stdlib"), sys.base_exec_prefix)


def is_own(module: object) -> bool:
    return isinstance(module, str) and module.startswith(_OWN)


def is_output(module: object) -> bool:
    return _is_among(_OUTPUT, module)


def is_trusted(module: object, name: str = "") -> bool:
    """For a module's name, and perhaps that of a function or class in it."""
    is_numpy = f"{module}.".startswith("numpy.") and not str(module).startswith("numpy.random")
    is_library = is_numpy or _is_among(_LIBRARIES, module)
    return is_own(module) or (is_library and name not in _EXCEPT_NAMES)


def _is_among(packages: frozenset[str], module: object) -> bool:
    """A user's module may have the name of a standard one."""
    package = str(module).partition(".")[0]
    if package not in packages or package not in sys.modules:
        return False
    file = getattr(sys.modules[package], "__file__", None)
    return file is None or file.startswith(_STANDARD_FOLDERS)
