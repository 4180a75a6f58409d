"""`make install`, and programs in an empty folder that find the result."""

import os
import re
import shlex
import shutil
from importlib.metadata import version

import pytest

from support import tools
from support.paths import ROOT

PREFIX = "/opt/lane smith"
PROJECT = """
cmake_minimum_required(VERSION 3.13)
project(app C)
find_package(lanesmith {version} REQUIRED)
foreach(kind lanesmith static)
  add_executable(${{kind}} app.c)
  target_link_libraries(${{kind}} PRIVATE lanesmith::${{kind}})
endforeach()
"""


def make(target, stage, prefix=PREFIX, status=0):
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    variables = (f"PREFIX={prefix}", f"DESTDIR={stage}")
    return tools.run("make", target, *variables, cwd=ROOT, env=environment, status=status)


@pytest.fixture
def installed(tmp_path):
    """Staged, so every path that is used is not the one that was configured."""
    make("install", tmp_path / "stage")
    shutil.copy(ROOT / "c_wrapper/examples/sign_file.c", tmp_path / "app.c")
    return tmp_path / f"stage{PREFIX}"


def needed_by(program):
    return re.findall(r"NEEDED.*\[(liblanesmith.*)\]", tools.run("readelf", "-d", program).stdout)


def with_pkg_config(installed, folder):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(installed / "lib/pkgconfig")}

    def ask(*options):
        return shlex.split(tools.run("pkg-config", *options, "lanesmith", env=environment).stdout)

    assert ask("--modversion") == [version("lanesmith")]
    assert ask("--cflags") == [f"-I{PREFIX}/include"]
    flags = ("--define-prefix", "--cflags", "--libs")
    tools.run("gcc", "app.c", *ask(*flags), "-o", "lanesmith", cwd=folder)
    tools.run("gcc", "-static", "app.c", *ask(*flags, "--static"), "-o", "static", cwd=folder)


def with_cmake(installed, folder):
    configure = ("cmake", ".", f"-DCMAKE_PREFIX_PATH={installed}")
    (folder / "CMakeLists.txt").write_text(PROJECT.format(version="999"))
    assert version("lanesmith") in tools.run(*configure, cwd=folder, status=1).stderr
    (folder / "CMakeLists.txt").write_text(PROJECT.format(version="0.1"))
    tools.run(*configure, cwd=folder)
    tools.run("cmake", "--build", folder)


def test_the_installed_library(installed, tmp_path):
    """One test, because parallel ones would link the same file."""
    environment = {**os.environ, "LD_LIBRARY_PATH": str(installed / "lib")}
    for build in (with_pkg_config, with_cmake):
        build(installed, tmp_path)
        for name, libraries in (("lanesmith", ["liblanesmith.so.0"]), ("static", [])):
            assert needed_by(tmp_path / name) == libraries
            tools.run(tmp_path / name, tmp_path / "app.c", env=environment)
            (tmp_path / name).unlink()

    headers = "".join(path.read_text() for path in (installed / "include").iterdir())
    exported = tools.run("nm", "-Dj", "--defined-only", installed / "lib/liblanesmith.so").stdout
    assert set(exported.split()) == set(re.findall(r"(?m)^\w.*\b(lanesmith_\w+)\(", headers))

    for prefix in ("relative", "/a;b"):
        assert "must be an absolute path" in make("install", tmp_path / "no", prefix, 2).stderr
    assert not list(tmp_path.glob("no*"))

    (installed / "lib/other.a").touch()
    assert "not installed in" in make("uninstall", tmp_path / "stage", "/wrong").stderr
    assert "warning" not in make("uninstall", tmp_path / "stage").stderr
    assert [path.name for path in installed.rglob("*") if not path.is_dir()] == ["other.a"]
