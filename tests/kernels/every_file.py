"""Regenerates and proves each file in kernels/. Slow, so only `make test-kernels` runs this."""

import pytest

from kernels import catalogue
from kernels.proofs import assert_every_claim_is_proved
from lanesmith.pipeline.generate import generate
from lanesmith.pipeline.manifest import read_recipes
from support.paths import KERNELS

RECIPES = read_recipes(KERNELS / "kernels.toml")
# Searches take longest, and one that started last would leave the other workers idle.
SEARCHES_FIRST = sorted(RECIPES, key=lambda path: RECIPES[path].schedule != "search")


@pytest.mark.parametrize("path", SEARCHES_FIRST, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_the_file_is_what_its_recipe_makes(path):
    # Not `assert`: pytest would take minutes to compare two such texts.
    if path.read_bytes() != generate(RECIPES[path]).encode():
        pytest.fail(f"{path} is stale; run: make kernels", pytrace=False)


@pytest.mark.parametrize("variant", catalogue.committed(target=None))
def test_every_claim_is_proved(variant):
    assert_every_claim_is_proved(variant, variant.path)
