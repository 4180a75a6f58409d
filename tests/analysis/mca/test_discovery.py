import pytest

from lanesmith.analysis.mca.discovery import find_mca
from lanesmith.errors import LanesmithError
from lanesmith.isa.aarch64.mca_text import TARGET


def test_the_model_that_really_ran_is_named(mca):
    assert mca.scheduling_model == "Cortex-A57"
    assert find_mca(TARGET, "cortex-a55", mca.program).scheduling_model == "Cortex-A55"


def test_a_processor_that_llvm_lacks_is_an_error(mca):
    with pytest.raises(LanesmithError, match="does not know the processor 'cortex-a27'"):
        find_mca(TARGET, "cortex-a27", mca.program)


def test_the_newest_is_preferred(tmp_path, monkeypatch, mca):
    for name, major in (("llvm-mca", 15), ("llvm-mca-100", 100), ("llvm-mca-19", 19)):
        version = f'[ "$1" = --version ] && echo LLVM version {major}.0.1 && exit'
        (tmp_path / name).write_text(f'#!/bin/sh\n{version}\nexec "{mca.program}" "$@"\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_mca(TARGET, "cortex-a72").version == "100.0.1"


def test_an_old_or_wrong_or_missing_program_is_refused(tmp_path, monkeypatch):
    old = tmp_path / "old"
    old.write_text("#!/bin/sh\necho LLVM version 13.0.1\n")
    old.chmod(0o755)
    with pytest.raises(LanesmithError, match="is LLVM 13, and 14 or later"):
        find_mca(TARGET, "cortex-a72", str(old))
    with pytest.raises(LanesmithError, match="is not llvm-mca"):
        find_mca(TARGET, "cortex-a72", "true")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(LanesmithError, match="apt-get install llvm"):
        find_mca(TARGET, "cortex-a72")
