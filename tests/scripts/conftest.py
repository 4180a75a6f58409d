"""A pretend machine, on whose PATH the set-up scripts find only the tools a test puts there."""

import shutil

import pytest

from support import tools

HARMLESS = (
    "awk bash cat chmod cmp cp dirname env ln mkdir mktemp mv realpath rm sort tail touch xargs"
)


class Machine:
    def __init__(self, directory):
        self.directory = directory
        self.bin = directory / "bin"
        self.bin.mkdir()
        self.log = directory / "log"
        self.log.touch()
        for name in [*HARMLESS.split(), "echo", "true"]:
            (self.bin / name).symlink_to(shutil.which(name))
        self.add("id", "echo 0")
        self.add("uname", "echo x86_64")

    def add(self, name, script=""):
        """Put a program on PATH. It logs its command line, then runs `script`."""
        self.remove(name)  # Never write through a link to a real tool.
        path = self.bin / name
        path.write_text(f'#!/bin/sh\necho "{name} $*" >>"$LOG"\n{script}\n')
        path.chmod(0o755)

    def remove(self, *names):
        for name in names:
            (self.bin / name).unlink(missing_ok=True)

    def calls(self, name):
        lines = [line.split() for line in self.log.read_text().splitlines()]
        return [words[1:] for words in lines if words[:1] == [name]]

    def run(self, script, *arguments, status=0, **variables):
        environment = {"PATH": self.bin, "LOG": self.log, "TMPDIR": self.directory, **variables}
        return tools.run(script, *arguments, status=status, env=environment, cwd=self.directory)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
