import pytest

from lanesmith import tomlfile
from lanesmith.errors import LanesmithError


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "a.toml").write_text(text)
        return tomlfile.load(tmp_path / "a.toml", newest_format=1)

    return from_text


def test_keys_match_in_any_letter_case(load):
    top = load('Format = 1\n[Part]\nName = " x "\nLIST = ["a"]\nn = 2\nf = 1.5\nok = true')
    part = top.table("part")
    assert (part.text("name"), part.texts("list"), part.flag("ok")) == ("x", ("a",), True)
    assert (part.integer("n", 1, 2), part.number("f", 1, 2), part.number("n", 1, 2)) == (2, 1.5, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: format is missing"),
        ("format = 2", ":1: format is 2.*upgrade"),
        ("format = 1\nx = = 1\n", ":2: not valid TOML"),
        ("format =\u00a01\n", ":1: not valid TOML: .* has a no-break space"),
        ("format = 1\nx = [\n", ":2: not valid TOML"),
        ("format = 1\nx = 1\nX = 2", ":3: X is given twice"),
        ("format = 1\nx = " + "[" * 5000, "nested|not valid TOML"),
    ],
)
def test_a_broken_file(load, text, message):
    with pytest.raises(LanesmithError, match=message):
        load(text)


@pytest.mark.parametrize("value", ["true", '"1"', "1.0", "10", "nan"])
def test_a_wrong_value_gets_its_own_line(load, value):
    table = load(f"format = 1\n[a]\nn = 1\n[b.c]\n# n = 1\nn = {value}").table("b").table("c")
    with pytest.raises(LanesmithError, match=r":6: b\.c\.n must be a whole number from 1 to 9"):
        table.integer("n", 1, 9)


def test_a_missing_or_unknown_key(load):
    table = load("format = 1\n\n[a]\nsise = 1").table("a")
    with pytest.raises(LanesmithError, match=r":3: a\.size is missing"):
        table.integer("size", 1, 9)
    with pytest.raises(LanesmithError, match=r":4: a\.sise is not a known key; choose from: size"):
        table.allow_only(["size"])
