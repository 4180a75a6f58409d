"""Functions that test_aarch64.py runs in the worker."""

import ctypes
import os
import platform
import threading

import cffi


def identity():
    return platform.machine(), os.getpid()


def echo(value):
    print("echoing")
    return value


def divide(a, b):
    return a / b


def raise_unpicklable():
    raise ValueError("holds a lock", threading.Lock())


def crash():
    ctypes.string_at(8)


def hang():
    threading.Event().wait()


def call_twice(library, value):
    ffi = cffi.FFI()
    ffi.cdef("long twice(long);")
    return ffi.dlopen(str(library)).twice(value)
