"""The library's two builds, loaded through cffi or linked into a test program."""

import fcntl
import functools
import hashlib
import os
import pickle
import random
import shutil
from pathlib import Path

import pytest

from c_wrapper import hash_calls
from c_wrapper.backends import FAMILIES, cpu_for, has_own_kernels
from support import aarch64, library, tools
from support.library import FIPS, FIPS_SETS, Code, n_of
from support.paths import ROOT

BUILD = ROOT / os.environ.get("BUILD", "build")
PROGRAMS = Path(__file__).with_name("programs")
INCLUDES = [f"-I{ROOT}/c_wrapper/include", f"-I{ROOT}/c_wrapper/src"]


def made_once(path, make):
    """Calls make(path), unless an earlier test or another worker has."""
    done = path.with_name(f"{path.name}.done")
    with done.open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.read_text():
            make(path)
            done.write_text("done")
    return path


def linked(shared, name, *command):
    """The program that this command links, which names no output."""
    folder = shared / hashlib.sha256(repr(command).encode()).hexdigest()[:16]
    folder.mkdir(exist_ok=True)
    return made_once(folder / name, lambda program: tools.run(*command, "-o", program))


class Loaded:
    """Offers the methods of support.library.Library, run in the Python that fits the build."""

    def __init__(self, machine, path, backend):
        self._machine, self._path, self._backend = machine, path, backend

    def __getattr__(self, method):
        if method.startswith("_"):
            raise AttributeError(method)

        def call(*arguments, **keywords):
            request = (self._path, self._backend, method, arguments, keywords)
            if self._machine == "host":
                return library.invoke(*request)
            return aarch64.call(library.invoke, *request, cpu=cpu_for(self._backend))

        return call


class Build:
    def __init__(self, machine, scratch, shared):
        self.machine, self.scratch, self._shared = machine, scratch, shared
        self.directory = BUILD / machine
        # Named, because qemu's Cortex-A72 claims the SHA-2 extension that a Raspberry Pi 4 lacks.
        self.backend = "portable" if machine == "host" else "neon"

    def load(self, backend):
        """The shared library, as it behaves with LANESMITH_BACKEND set to `backend`."""
        copy = self.scratch / f"liblanesmith-{backend}.so"
        if not copy.exists():
            shutil.copy(self.directory / "liblanesmith.so", copy)
        return Loaded(self.machine, copy, backend)

    def load_exactly(self, backend):
        loaded = self.load(backend)
        assert loaded.backend() == (Code.OK, backend)
        return loaded

    def caller(self, backend):
        """Gives call(function, cases), which runs function(library, *case) for each case."""
        path = self.scratch / f"hash-{backend}.so"
        if not path.exists():
            shutil.copy(self.directory / "liblanesmith.so", path)

        def call(function, cases=((),)):
            request = (path, backend, function, list(cases))
            if self.machine == "host":
                return hash_calls.invoke(*request)
            return aarch64.call(hash_calls.invoke, *request, cpu=cpu_for(backend))

        return call

    def link(self, name, *extra, static=True):
        """Link programs/`name`.c against the static library."""
        compiler = "cc" if self.machine == "host" else tools.AARCH64_GCC
        flags = ["-O2", "-static" if static else "-pie", "-pthread", *INCLUDES]
        inputs = [PROGRAMS / f"{name}.c", *extra, self.directory / "liblanesmith.a"]
        return linked(self._shared, name, compiler, *flags, *inputs)

    def run(self, program, *arguments, backend=None, **options):
        """The library obeys `backend` or fails. "" leaves the choice to it."""
        backend = self.backend if backend is None else backend
        emulated = functools.partial(aarch64.run, cpu=cpu_for(backend))
        runner = tools.run if self.machine == "host" else emulated
        environment = os.environ | {"LANESMITH_BACKEND": backend}
        return runner(program, *arguments, env=environment, cwd=self.scratch, **options)


class Variant:
    """The host's library from another compiler or other flags. Its programs link dynamically."""

    def __init__(self, archive, compile_command, scratch, shared):
        self.archive, self.compile_command = archive, compile_command
        self.scratch, self._shared = scratch, shared

    def link(self, name, *extra):
        inputs = [PROGRAMS / f"{name}.c", *extra, self.archive]
        return linked(self._shared, name, *self.compile_command, "-pthread", *INCLUDES, *inputs)

    def run(self, program, *arguments, variables=None, **options):
        # The sanitizers cannot start under some kernels' address randomisation. The leak checker
        # needs ptrace, which containers may forbid, and the library allocates nothing.
        environment = {"PATH": os.environ["PATH"], "ASAN_OPTIONS": "detect_leaks=0"}
        command = ["setarch", os.uname().machine, "-R", program, *arguments]
        return tools.run(*command, env=environment | (variables or {}), cwd=self.scratch, **options)


def make_in(folder, *arguments, **options):
    folder.mkdir(parents=True, exist_ok=True)
    # Parallel test workers share the build directory.
    with (folder / "tests.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        tools.run("make", "-f", "c_wrapper/lib.mk", *arguments, cwd=ROOT, **options)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder that this run's parallel workers have in common."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def variant(tmp_path_factory, shared):
    def make(name, compiler, flags):
        folder = BUILD / "variants" / name
        settings = [f"BUILD={folder}", f"CC={compiler}", f"CFLAGS={flags}"]
        make_in(folder, "-j2", *settings, "lib-host", env={"PATH": os.environ["PATH"]})
        archive, scratch = folder / "host/liblanesmith.a", tmp_path_factory.mktemp(name)
        return Variant(archive, [compiler, *flags.split()], scratch, shared)

    return make


@pytest.fixture(scope="session")
def sanitized(variant):
    """Under AddressSanitizer and UndefinedBehaviorSanitizer, with coverage for the fuzzer."""
    checks = "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
    return variant("sanitized", "clang", f"-O1 {checks} -fno-sanitize-coverage=trace-cmp")


@pytest.fixture(scope="session")
def builds(tmp_path_factory, shared):
    make_in(BUILD, "lib", "test-libs", "examples")
    machines = ("host", "aarch64")
    return {name: Build(name, tmp_path_factory.mktemp(name), shared) for name in machines}


@pytest.fixture(scope="session", params=["host", "aarch64"])
def build(request, builds):
    return builds[request.param]


def hashing_in(family):
    """A fixture that calls a function of hash_calls or sha3_calls, with each back end in turn."""

    @pytest.fixture(scope="session", params=[b for b in FAMILIES if has_own_kernels(b, family)])
    def hashing(request, builds):
        if request.param == "host":
            return builds["host"].caller("portable")
        return builds["aarch64"].caller(request.param)

    return hashing


sha256, keccak = hashing_in("sha2"), hashing_in("shake")


@pytest.fixture(scope="session")
def lib(build):
    """The portable kernels on the host, and the generated ones on AArch64."""
    return build.load_exactly(build.backend)


@pytest.fixture(scope="session")
def signed(builds):
    """A key pair and a deterministic signature, for tests that only need a valid set."""
    host = builds["host"].load("portable")
    seed, msg = bytes(range(48)), b"a message"
    made, pk, sk = host.keygen(FIPS, seed)
    done, sig = host.sign(FIPS, msg, sk, deterministic=1)
    assert made == done == Code.OK
    return library.Signed(seed, pk, sk, msg, sig)


@pytest.fixture(scope="session")
def signed_by(builds, shared):
    """Gives any set's keys and deterministic signature, with the longest context that it takes."""
    host = builds["host"].load("portable")

    def sign(name):
        rng = random.Random(name)
        seed, msg = rng.randbytes(3 * n_of(name)), rng.randbytes(150)
        context = rng.randbytes(255 if name in FIPS_SETS else 0)
        made, pk, sk = host.keygen(name, seed)
        done, sig = host.sign(name, msg, sk, context=context, deterministic=1)
        assert made == done == Code.OK
        return library.Signed(seed, pk, sk, msg, sig, context)

    def kept(name):
        # Signing with an s set takes seconds.
        path = shared / f"{name}.signed"
        made_once(path, lambda path: path.write_bytes(pickle.dumps(sign(name))))
        return pickle.loads(path.read_bytes())

    return kept
