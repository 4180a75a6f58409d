import shutil

import pytest

from support.paths import SCRIPTS


@pytest.fixture
def checkout(machine):
    machine.add("python", 'exit "${PIP_STATUS:-0}"')
    machine.add("python3", 'rm -rf .venv; mkdir -p .venv/bin; cp "$PATH/python" .venv/bin')
    directory = machine.directory / "a checkout"
    (directory / "scripts").mkdir(parents=True)
    shutil.copy(SCRIPTS / "make-venv", directory / "scripts")
    (directory / "pyproject.toml").write_text("first")
    return directory


def make_venv(machine, checkout, **options):
    """Returns how often, so far, the environment has been created and pip has run."""
    machine.run(checkout / "scripts" / "make-venv", **options)
    pip_calls = [words for words in machine.calls("python") if "pip" in words]
    return len(machine.calls("python3")), len(pip_calls)


def test_pip_runs_again_only_when_the_project_changes(machine, checkout):
    assert make_venv(machine, checkout) == (1, 1)
    assert make_venv(machine, checkout) == (1, 1)
    (checkout / "pyproject.toml").write_text("second")
    assert make_venv(machine, checkout) == (1, 2)


def test_a_failed_install_is_done_again(machine, checkout):
    assert make_venv(machine, checkout, status=1, PIP_STATUS="1") == (1, 1)
    assert make_venv(machine, checkout) == (1, 2)


def test_a_moved_checkout_gets_a_new_environment(machine, checkout):
    make_venv(machine, checkout)
    assert make_venv(machine, checkout.rename(checkout.with_name("moved"))) == (2, 2)


def test_a_python_that_is_not_used_is_named(machine, checkout):
    make_venv(machine, checkout)
    machine.add("same", "echo .venv/bin/python")
    machine.add("other", 'echo "$0"')
    script = checkout / "scripts" / "make-venv"
    assert machine.run(script, PYTHON="same").stderr == ""
    assert "remove it to have it made with other" in machine.run(script, PYTHON="other").stderr


def test_every_run_brings_the_c_library_up_to_date(machine, checkout):
    make_venv(machine, checkout)
    make_venv(machine, checkout)
    assert machine.calls("python").count(["c_wrapper/python/native_build/library.py"]) == 2
