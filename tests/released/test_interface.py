"""Nothing that interface.toml lists has gone. Additions pass."""

import inspect
import pkgutil
from inspect import Parameter
from pathlib import Path

import pytest
import tomli

from released import interface

RELEASED = tomli.loads(Path(__file__).with_name("interface.toml").read_text(encoding="utf-8"))
SIGNATURES = RELEASED.pop("python_signatures")


@pytest.mark.parametrize("table", RELEASED)
def test_nothing_has_gone(table):
    current = getattr(interface, table)()
    gone = [
        (subject, item)
        for subject, items in RELEASED[table].items()
        for item in (items.split() if isinstance(items, str) else items)
        if item not in current.get(subject, ())
    ]
    assert gone == []


def parsed(parameters):
    return inspect.signature(eval(f"lambda {parameters}: None"))


def ways_to_pass(signature):
    """Each argument as a caller sees it: its position, its keyword, and its default."""
    for position, each in enumerate(signature.parameters.values()):
        if each.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            yield each.kind.description
            continue
        if each.kind != Parameter.KEYWORD_ONLY:
            yield position, each.default
        if each.kind != Parameter.POSITIONAL_ONLY:
            yield each.name, each.default
        if each.kind == Parameter.POSITIONAL_OR_KEYWORD:
            yield position, each.name


def takes_every_call(new, old):
    def required(signature):
        return sum(each.default is Parameter.empty for each in signature.parameters.values())

    return {*ways_to_pass(old)} <= {*ways_to_pass(new)} and required(new) == required(old)


@pytest.mark.parametrize("module", SIGNATURES)
def test_every_call_is_still_taken(module):
    changed = {
        name: str(new)
        for name, old in SIGNATURES[module].items()
        for new in [inspect.signature(pkgutil.resolve_name(f"{module}:{name}"))]
        if not takes_every_call(new, parsed(old))
    }
    assert changed == {}


@pytest.mark.parametrize(
    ("new", "is_compatible"),
    [
        ("renamed, /, b, added=0, *, more=0, c=1", True),
        ("a, /, renamed, *, c=1", False),
        ("a, /, b, *, c=2", False),
        ("a, /, b", False),
        ("a, /, b, *, c=1, required", False),
        ("a, /, *, b, c=1", False),
    ],
)
def test_which_changes_break_a_call(new, is_compatible):
    assert takes_every_call(parsed(new), parsed("a, /, b, *, c=1")) == is_compatible
