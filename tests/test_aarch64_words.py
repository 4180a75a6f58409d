"""Only AArch64's own folders name its registers, mnemonics, relocations and triples."""

import re
from collections import defaultdict

import pytest

from support.paths import ROOT

# Less the words that every instruction set has, such as add and sp. The first registers are also
# common names of variables, so those count only as operands.
AARCH64_WORD = re.compile(
    r"""
    (?<![\w.\\}]) (?:
        [xw](?:[89]|[12]\d|30|zr) | [xw][0-7](?=,\ [xw]\d|,\ [\#\[]) | (?<=\[)x[0-7]
        | v[123]?\d\.\d*[bhsd] | nzcv | fpcr | tpidr_el0
        | adrp | ld[pr] | stp | ldur | stur | (?:ld|st)[1-4]r? | [ct]bn?z | b\.(?:eq|ne|hs|lo|hi|ls)
        | blr | bti | paciasp | autiasp | mov[ikz] | csel | madd | subs | eor3? | or[rn] | bic | bsl
        | bif | bcax | rax1 | xar | [us]s(?:hr|ra) | s[lr]i | ml[as] | [us]m(?:ull|lal|lsl)2?
        | sqr?dmulh | (?:trn|zip|uzp)[12] | rev(?:16|32|64) | tb[lx] | sha256(?:h2?|su[01])
    ) \b
    | R_AARCH64 | ARM64_RELOC | :lo12: | @PAGE | (?:aarch64|arm64)-(?:linux|apple|none|unknown)
    """,
    re.VERBOSE,
)
# By file: the words that it may have, and why.
EXCEPTIONS = {
    "c_wrapper/lib.mk": ("aarch64-linux", "the registry of C builds names each cross compiler"),
    "c_wrapper/upstream/build": ("aarch64-linux", "`make upstream` builds for AArch64 alone"),
    "gen/lanesmith/bench/recorded.json": ("aarch64-linux", "the compiler of the recorded run"),
    "gen/lanesmith/check/isa/linking.py": ("adrp", "only AArch64 has relocations of short reach"),
    "gen/lanesmith/cli/generate.py": ("eor sri usra", "the help lists the values of --rotate"),
}


def is_shared_source(path):
    built = {"__pycache__", "_native"}
    return path.is_file() and not {"aarch64", "x86_64", *built} & {*path.relative_to(ROOT).parts}


def test_no_shared_source_has_a_word_of_aarch64():
    found = defaultdict(set)
    for folder in ("gen", "templates", "c_wrapper"):
        for path in filter(is_shared_source, (ROOT / folder).rglob("[!.]*")):
            for word in AARCH64_WORD.findall(path.read_text(encoding="utf-8")):
                found[str(path.relative_to(ROOT))].add(word)
    assert found == {name: set(words.split()) for name, (words, _) in EXCEPTIONS.items()}


@pytest.mark.parametrize(
    "text",
    ["x18", "and w1, w1, #1", "[x0]", "v3.4s", "`usra`", "R_AARCH64_CALL26", "arm64-apple-macos"],
)
def test_each_kind_of_word_is_noticed(text):
    assert AARCH64_WORD.search(text)
