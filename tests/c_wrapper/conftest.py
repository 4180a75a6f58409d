"""The library's two builds, loaded through cffi or linked into a test program."""

import fcntl
import os
import shutil
from pathlib import Path

import pytest

from support import aarch64, library, tools
from support.library import FIPS, Code
from support.paths import ROOT

BUILD = ROOT / os.environ.get("BUILD", "build")
PROGRAMS = Path(__file__).with_name("programs")
INCLUDES = [f"-I{ROOT}/c_wrapper/include", f"-I{ROOT}/c_wrapper/src"]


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
            return aarch64.call(library.invoke, *request)

        return call


class Build:
    def __init__(self, machine, scratch):
        self.machine, self.scratch = machine, scratch
        self.directory = BUILD / machine
        self.has_neon = machine == "aarch64" or os.uname().machine == "aarch64"

    def load(self, backend):
        """The shared library, as it behaves with LANESMITH_BACKEND set to `backend`."""
        copy = self.scratch / f"liblanesmith-{backend}.so"
        if not copy.exists():
            shutil.copy(self.directory / "liblanesmith.so", copy)
        return Loaded(self.machine, copy, backend)

    def link(self, name, *extra):
        """Link programs/`name`.c against the static library."""
        compiler = "cc" if self.machine == "host" else tools.AARCH64_GCC
        program = self.scratch / name
        flags = ["-O2", "-static", "-pthread", *INCLUDES, "-o", program]
        archive = self.directory / "liblanesmith.a"
        tools.run(compiler, *flags, PROGRAMS / f"{name}.c", *extra, archive)
        return program

    def run(self, program, *arguments, backend="", **options):
        runner = tools.run if self.machine == "host" else aarch64.run
        environment = os.environ | {"LANESMITH_BACKEND": backend}
        return runner(program, *arguments, env=environment, cwd=self.scratch, **options)


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    BUILD.mkdir(parents=True, exist_ok=True)
    # Parallel test workers share the build directory.
    with (BUILD / "tests.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        tools.run("make", "-f", "c_wrapper/lib.mk", "lib", "test-libs", "examples", cwd=ROOT)
    return {name: Build(name, tmp_path_factory.mktemp(name)) for name in ("host", "aarch64")}


@pytest.fixture(scope="session", params=["host", "aarch64"])
def build(request, builds):
    return builds[request.param]


@pytest.fixture(scope="session")
def lib(build):
    """The portable kernels on the host, and the generated ones on AArch64."""
    backend = "portable" if build.machine == "host" else "neon"
    loaded = build.load(backend)
    assert loaded.backend() == (Code.OK, backend)
    return loaded


@pytest.fixture(scope="session")
def signed(builds):
    """A key pair and a deterministic signature, for tests that only need a valid set."""
    host = builds["host"].load("portable")
    seed, msg = bytes(range(48)), b"a message"
    made, pk, sk = host.keygen(FIPS, seed)
    done, sig = host.sign(FIPS, msg, sk, deterministic=1)
    assert made == done == Code.OK
    return library.Signed(seed, pk, sk, msg, sig)
