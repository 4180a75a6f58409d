"""Writes down all that some variables lead to, in a form that can be compared.

Objects are numbered as they are met, so a new list equals the one that it replaces. None of the
user's code runs here.
"""

import gc
import inspect
import logging
import operator
import re
import struct
import sys
import types
import weakref
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from random import Random
from typing import Any

from lanesmith.api.state.liveness import only_counted
from lanesmith.api.state.trusted import is_own, is_trusted

_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # Of `type.__flags__`.
_ATOMS = frozenset({type(None), type(...), bool, int, str, bytes, types.CodeType})
_CACHE = type(cache(len))
_CONSTANTS = (
    *(types.GetSetDescriptorType, types.MemberDescriptorType, types.MethodDescriptorType),
    *(types.WrapperDescriptorType, types.ClassMethodDescriptorType, types.GenericAlias),
    *(types.UnionType, type(NotImplemented), re.Pattern, logging.Logger),
)
# Types written in C that show the garbage collector all their state.
_TRANSPARENT = frozenset(
    {
        *(object, slice, property, staticmethod, classmethod, partial, _CACHE, types.CellType),
        *(types.MethodType, types.MethodWrapperType, types.MappingProxyType),
        *(types.SimpleNamespace, operator.itemgetter, operator.attrgetter, operator.methodcaller),
        *(type({}.keys()), type({}.values()), type({}.items())),
    }
)
_BUFFERS = ("bytearray", "memoryview", "array", "ndarray")
_CLASS_METADATA = re.compile(r"__(annotat|dataclass|orig|param|type_param|protocol)\w*|_abc_impl")
# With these, code can reach an attribute that it does not name.
_REFLECTION = {"getattr", "setattr", "hasattr", "attrgetter", "methodcaller"}
_REFLECTION |= {"__dict__", "__getattribute__", "__setattr__"}
# With these, code can read back what it has printed.
_READING_BACK = {"tell", "seek", "getvalue", "getbuffer"}

StandIn = Callable[[object], Sequence[object] | None]


class UnknownStateError(Exception):
    """Says what was met whose state cannot be seen."""


def is_count(value: object) -> bool:
    return type(value) in (bool, int, float)


class Snapshot:
    def __init__(self, attributes: Collection[str], stand_in: StandIn) -> None:
        """Of a module, only `attributes` count. `stand_in` may give the parts of an object."""
        self._attributes, self._stand_in = attributes, stand_in
        self._is_reflective = not _REFLECTION.isdisjoint(attributes)
        self._numbers: dict[int, int] = {}
        self._met: list[object] = []  # Kept, so that no address is used again.
        self.variables: list[tuple[str, list[object]]] = []

    def add(self, name: str, value: object) -> None:
        tokens: list[object] = []
        waiting = [value]
        while waiting:
            each = waiting.pop()
            if (kind := type(each)) in _ATOMS:
                tokens += kind, each
            elif kind in (float, complex, range):
                tokens.append(repr(each))
            elif id(each) in self._numbers:
                tokens.append((self._numbers[id(each)],))
            else:
                self._numbers[id(each)] = len(self._met)
                self._met.append(each)
                parts = self._stand_in(each) or [*self._parts(each), *self._named(each)]
                tokens.append(len(parts))
                waiting += parts
        self.variables.append((name, tokens))

    def reaches(self, value: object) -> bool:
        return id(value) in self._numbers

    def _named(self, value: Any) -> Iterator[object]:
        """What is left out of an object's parts, unless the code names it."""
        kind = type(value)
        if issubclass(kind, type | logging.Logger):
            for name, each in vars(value).items():
                if name in self._attributes and not hasattr(type(each), "__get__"):
                    yield from (name, each)
        if kind is types.FunctionType and "__annotations__" in self._attributes:
            yield value.__annotations__
        if issubclass(kind, type) and "__name__" in self._attributes:
            yield value.__name__
        if kind.__name__ == "ndarray" and "base" in self._attributes:
            yield value.base

    def _parts(self, value: Any) -> Sequence[object]:
        kind = type(value)
        is_output = value is sys.stdout or value is sys.stderr
        if issubclass(kind, _CONSTANTS) or (
            is_output and _READING_BACK.isdisjoint(self._attributes)
        ):
            return [id(value)]
        if issubclass(kind, type):
            return _class_parts(value)
        if issubclass(kind, types.ModuleType):
            return self._module_parts(value)
        if kind is types.FunctionType:
            return _function_parts(value)
        if kind is types.BuiltinFunctionType:
            return _builtin_parts(value)
        if kind is _CACHE and "cache_info" in self._attributes:
            raise UnknownStateError("a cache's statistics")
        native = next(filter(_is_native, kind.__mro__))
        return [*_native_parts(value, native), *_attributes(value), kind]

    def _module_parts(self, module: types.ModuleType) -> list[object]:
        found = vars(module)
        names = [
            name
            for name in found
            if name in self._attributes or (self._is_reflective and not name.startswith("__"))
        ]
        return [id(module), *names, *map(found.__getitem__, names)]


def _is_native(kind: type) -> bool:
    return kind.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE or isinstance(
        vars(kind).get("__new__"), types.BuiltinFunctionType
    )


def _class_parts(kind: type) -> list[object]:
    module = kind.__module__
    if _is_native(kind) or (is_trusted(module) and _is_defined_in(module, kind)):
        if not is_trusted(module, kind.__name__):
            raise UnknownStateError(f"{module}.{kind.__name__}")
        return [id(kind)]
    entries = (entry for entry in vars(kind).items() if not _CLASS_METADATA.fullmatch(entry[0]))
    return [*chain.from_iterable(entries), *kind.__bases__, type(kind)]


def _is_defined_in(module: str, kind: type) -> bool:
    """A class that a library makes for the user may bear the library's name."""
    return getattr(sys.modules.get(module), "__dict__", {}).get(kind.__name__) is kind


def _function_parts(function: types.FunctionType) -> list[object]:
    module, code = function.__globals__.get("__name__"), function.__code__
    if is_own(module):
        return [code, vars(function)]
    if is_trusted(module) and not is_trusted(module, code.co_name):
        raise UnknownStateError(f"{module}.{code.co_name}")
    cells = [
        cell
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True)
        if not (any(map(is_count, gc.get_referents(cell))) and name in only_counted(code))
    ]
    settings = function.__defaults__, function.__kwdefaults__, function.__doc__, vars(function)
    return [code, id(function.__globals__), function.__name__, *settings, *cells]


def _builtin_parts(function: types.BuiltinFunctionType) -> list[object]:
    owner = function.__self__
    if owner is not None and not isinstance(owner, types.ModuleType):
        return [function.__name__, owner]
    if function.__module__ and not is_trusted(function.__module__, function.__name__):
        raise UnknownStateError(f"{function.__module__}.{function.__name__}")
    if not (function.__module__ or function.__qualname__.endswith(".maketrans")):
        raise UnknownStateError(function.__qualname__)
    return [id(function)]


def _attributes(value: object) -> Iterable[object]:
    """Its `__dict__` and its slots."""
    kind = type(value)
    if kind.__dictoffset__:
        yield object.__getattribute__(value, "__dict__")
    for base in (base for base in kind.__mro__ if "__slots__" in vars(base)):
        for slot in vars(base).values():
            if isinstance(slot, types.MemberDescriptorType):
                try:
                    yield slot.__get__(value)
                except AttributeError:
                    yield slot


def _native_parts(value: Any, native: Any) -> Iterable[object]:  # noqa: C901
    """The state that the part written in C holds."""
    if native in (list, tuple, set, frozenset, deque):
        return [*native.__iter__(value), *([value.maxlen] if native is deque else [])]
    if native in (dict, OrderedDict, defaultdict):
        factory = [value.default_factory] if native is defaultdict else []
        return [*chain.from_iterable(native.items(value)), *factory]
    if native in (int, float, complex, str, bytes):
        return list(native.__getnewargs__(value))
    if native is object or native.__name__ == "_lru_list_elem":  # Its cache shows what it holds.
        return []
    if native in _TRANSPARENT or native.__name__ == "_tuplegetter":
        return gc.get_referents(value)
    if native in Random.__bases__:
        return list(native.getstate(value))
    if native is weakref.ref:
        return [weakref.ref.__call__(value)]
    if native is struct.Struct:
        return [value.format]
    if native is types.GeneratorType and inspect.getgeneratorstate(value) != inspect.GEN_SUSPENDED:
        is_new = inspect.getgeneratorstate(value) == inspect.GEN_CREATED
        return [value.gi_code, *(value.gi_frame.f_locals.values() if is_new else ())]
    if is_trusted(native.__module__):
        bases = {base.__name__ for base in native.__mro__}
        if bases & {"ufunc", "_ArrayFunctionDispatcher", "dtype"}:  # NumPy's.
            return [id(value)]
        if bases & {*_BUFFERS, "generic"} and (contents := _buffer_parts(value)):
            return contents
    raise UnknownStateError(f"an object of type {type(value).__name__}")


def _buffer_parts(value: Any) -> list[object] | None:
    try:
        with memoryview(value) as view:
            if "O" not in view.format:  # Those are references.
                return [view.format, view.shape, view.strides, view.tobytes()]
    except (TypeError, ValueError):
        pass
    return None
