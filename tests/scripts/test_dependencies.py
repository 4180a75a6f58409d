"""The choice of versions that `make test-oldest` and `make test-wheels` try."""

import runpy
from types import SimpleNamespace

import click
import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from support.paths import SCRIPTS

script = SimpleNamespace(**runpy.run_path(str(SCRIPTS / "dependencies.py")))


def parsed(*texts):
    return list(map(Requirement, texts))


def test_a_floor_takes_the_place_of_a_pin():
    needed = parsed("a>=1.2,<2", "a<1.9", "b>=3; python_version < '3'")
    assert script.oldest(needed, parsed("a==1.8", "b==4")) == ["a==1.2", "b==4"]
    with pytest.raises(click.ClickException, match="gives a no oldest version"):
        script.oldest(parsed("a<2"), [])


def test_no_floor_is_one_that_imports_pkg_resources():
    floors = {each.name: each.specifier for each in parsed(*script.oldest(*script.requirements()))}
    last_that_does = {"capstone": "5.0.1", "unicorn": "2.1.0", "z3-solver": "4.12.2"}
    for name, version in last_that_does.items():
        (floor,) = floors[name]
        assert floor.version in SpecifierSet(f">{version}")


@pytest.mark.parametrize("group", [0, 1], ids=["users", "pinned"])
def test_a_board_is_given_the_last_z3_with_a_wheel_for_it(group):
    wanted = parsed(*script.applying(script.requirements()[group], script.BOARD))
    allowed = SpecifierSet(",".join(str(r.specifier) for r in wanted if r.name == "z3-solver"))
    assert list(allowed.filter(["4.15.4.0", "4.15.8.0", "5.5.0.0"])) == ["4.15.4.0"]
