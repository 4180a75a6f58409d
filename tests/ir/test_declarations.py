import pytest

from lanesmith.ir.declarations import parse_declaration


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("size_t  n", ("n", False, (), False, False, None)),
        ("const uint8_t*in", ("in", True, (), True, False, 8)),
        ("int64_t *restrict out", ("out", True, (), False, True, 64)),
        ("uint32_t a[restrict 8][ 4 ]", ("a", True, (8, 4), False, True, 32)),
        ("unsigned char *const uint16_t_rows[]", ("uint16_t_rows", True, (0,), False, False, None)),
    ],
)
def test_a_declaration_is_taken_apart(text, expected):
    d = parse_declaration(text)
    assert (d.name, d.is_pointer, d.dims, d.const, d.restrict, d.element_bits) == expected


@pytest.mark.parametrize("text", ["", "int", "int a[n]", "void (*f)(void)", "int a, b"])
def test_anything_else_is_not_read(text):
    assert parse_declaration(text) is None
