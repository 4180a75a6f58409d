"""Reads faults.toml."""

from dataclasses import dataclass
from pathlib import Path

import tomli


@dataclass(frozen=True)
class Fault:
    name: str
    kind: str
    file: str
    old: str
    new: str
    caught_by: list

    def put_into(self, text):
        count = text.count(self.old)
        assert count == 1, f"{self.name}: {self.file} has its old text {count} times, not once"
        return text.replace(self.old, self.new)


def _load():
    kinds = tomli.loads(Path(__file__).with_name("faults.toml").read_text(encoding="utf-8"))
    return [
        Fault(name, kind, **fields)
        for kind, faults in kinds.items()
        for name, fields in faults.items()
    ]


FAULTS = _load()
