"""The names that a generated header or assembly file cannot give to a function or an argument."""

import re

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires restrict
    return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using
    virtual void volatile wchar_t while xor xor_eq
"""
_WIDTH = "(8|16|32|64)"
_INTEGER = f"((_least|_fast)?{_WIDTH}|ptr|max)"
_INCLUDES = "defined by <stddef.h> or <stdint.h>, which the header includes"
_MACRO = "reserved for macros"

_EVERYWHERE = {
    "|".join(_KEYWORDS.split()): "a keyword of C or C++",
    rf"u?int{_INTEGER}_t|(r?size|ptrdiff|max_align|nullptr)_t|NULL|RSIZE_MAX": _INCLUDES,
    rf"(INT{_INTEGER.upper()}|PTRDIFF|SIG_ATOMIC|WCHAR|WINT)_(MIN|MAX|WIDTH)": _INCLUDES,
    rf"(UINT{_INTEGER.upper()}|SIZE)_(MAX|WIDTH)": _INCLUDES,
    r"(__|_[A-Z]|LANESMITH_)\w*|linux|unix": _MACRO,
}
# An argument has a scope of its own, and no parenthesis follows it.
_FOR_FUNCTIONS = {
    rf"U?INT({_WIDTH}|MAX)_C|offsetof|unreachable": _INCLUDES,
    "defined": _MACRO,
    "main|std|va_(start|end|copy)": "declared otherwise by C or C++ compilers",
    # Mach-O puts an underscore in front, and the preprocessor then sees the result.
    r"LP64|Pragma|_(aarch64|arm64e?|clang(_\w+)?|llvm|pic|pie)__|_(arm64|block|strong|weak)"
    r"|_(nonnull|nullable|null_unspecified|unsafe_unretained|building_module|is_identifier)"
    r"|_is_target_(arch|vendor|os|environment)|_has_(feature|extension|warning|include(_next)?)"
    r"|_has_((constexpr_)?builtin|(c_|declspec_)?attribute|embed)": (
        f"{_MACRO} once Mach-O has put an underscore before it"
    ),
}


def objection(name: str, *, is_function: bool) -> str | None:
    """What an identifier already is, if it is taken."""
    taken = _EVERYWHERE | _FOR_FUNCTIONS if is_function else _EVERYWHERE
    return next((what for names, what in taken.items() if re.fullmatch(names, name)), None)
