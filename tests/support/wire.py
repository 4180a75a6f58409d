"""Messages between the tests and the AArch64 worker, which may be another version of Python."""

import io
import pickle
from pathlib import Path


class _Pickler(pickle.Pickler):
    # pathlib's classes have moved between modules, so a path travels as text.
    def persistent_id(self, obj):
        return str(obj) if isinstance(obj, Path) else None


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, pid):
        return Path(pid)


def encode(value):
    buffer = io.BytesIO()
    _Pickler(buffer, protocol=4).dump(value)
    return buffer.getvalue()


def decode(data):
    return _Unpickler(io.BytesIO(data)).load()
