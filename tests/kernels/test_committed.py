"""kernels/ has a file for each recipe, and the tests here cover all that the generator can make."""

import re

import pytest
import tomli

from kernels import catalogue
from support.command import lanesmith
from support.paths import KERNELS


def test_stale_missing_and_stray_files_are_noticed(tmp_path):
    recipe = 'kernel = "sha256x4_words"\ncore = "cortex-a72"\nschedule = "source"\n'
    recipes = tmp_path / "kernels.toml"
    recipes.write_text(f'format = 1\n[files."a/old.S"]\n{recipe}[files."a/gone.S"]\n{recipe}')
    (tmp_path / "a").mkdir()
    for name in ("old.S", "extra.S"):
        (tmp_path / "a" / name).write_bytes(catalogue.committed()[0].path.read_bytes() + b"nop\n")
    process = lanesmith("regenerate", "--check", recipes, status=1)
    for finding in ("old.S is stale", "gone.S is missing", "extra.S has no recipe"):
        assert finding in process.stdout


def test_kernels_holds_only_the_recipes_and_their_files():
    # `regenerate` overlooks hand-written files, which in a user's folders are none of its business.
    recipes = tomli.loads((KERNELS / "kernels.toml").read_text(encoding="utf-8"))
    files = {str(path.relative_to(KERNELS)) for path in KERNELS.rglob("[!.]*") if path.is_file()}
    assert files == {"kernels.toml", *recipes["files"]}


def test_every_kernel_is_committed():
    assert {variant.kernel for variant in catalogue.committed()} == set(catalogue.SAMPLE_CALLS)
    assert {each.kernel for each in catalogue.committed(target="x86_64")} >= {
        *catalogue.WIDE_KERNELS
    }


@pytest.mark.parametrize(
    ("arguments", "tested"),
    [
        (["unknown"], [*catalogue.PUBLIC_KERNELS, *catalogue.WIDE_KERNELS]),
        (["sha256x4_words", "--schedule", "unknown"], [*catalogue.SCHEDULES, "exact"]),
        (["sha256x4_words", "--rotate", "unknown"], catalogue.ROTATES),
    ],
    ids=["kernels", "schedules", "rotates"],
)
def test_the_catalogue_has_every_choice(arguments, tested, tmp_path):
    refusal = lanesmith("generate", *arguments, "-o", tmp_path / "k.S", status=2)
    offered = refusal.stderr.partition("choose from:")[2]
    assert set(re.findall(r"[\w-]+", offered)) == set(tested)
