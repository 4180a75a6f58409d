"""`make upstream`: the SPHINCS+ team's own tree, hashing with our kernel."""

import json
import shutil

import pytest

from c_wrapper import submission
from support import aarch64, tools
from support.paths import KERNELS, ROOT

SIMPLE, ROBUST = "sphincs-sha2-128f-simple", "sphincs-sha2-128f-robust"
# 192 has a digest that ends inside a vector, and robust 256 a mask seed of two blocks.
SAMPLE = [SIMPLE, ROBUST, "sphincs-sha2-192f-simple", "sphincs-sha2-256f-robust"]


def make_upstream(tree, instance, build, *more, **options):
    settings = [f"UPSTREAM={tree}", f"PARAMS={instance}", f"BUILD={build}"]
    return submission.make("upstream", *settings, *more, **options)


def snapshot(tree):
    return {path: path.stat().st_mtime_ns for path in [tree, *tree.rglob("*")]}


@pytest.fixture
def tree(tmp_path):
    copy = tmp_path / "Ann's tree"
    for folder in ("ref", "sha2-avx2"):
        shutil.copytree(submission.tree() / folder, copy / folder)
    return copy


@pytest.mark.parametrize(
    "instance", submission.instances("sha2") if submission.THOROUGH else SAMPLE
)
def test_passes_its_own_tests_and_gives_its_known_answers(builds, tree, tmp_path, instance):
    before = snapshot(tree)
    assert make_upstream(tree, instance, tmp_path).stderr == ""
    assert snapshot(tree) == before

    out = tmp_path / "upstream" / instance
    for name in ("fors", "spx", "thashx8"):
        assert "successful" in aarch64.run(out / f"test_{name}").stdout

    source = tree / "sha2-avx2/PQCgenKAT_sign.c"
    arguments = [submission.params_flag(instance), source, out / "libsphincs.a"]
    entries = submission.ALL_ENTRIES if submission.THOROUGH and "128f" in instance else 1
    submission.check_known_answers(builds["aarch64"], instance, arguments, tmp_path, entries)


def test_its_tests_fail_with_a_broken_kernel(tree, tmp_path):
    kernel = (KERNELS / "cortex-a72/sha256x4_blocks.S").read_text()
    (tmp_path / "sha256x4_blocks.S").write_text(kernel.replace("0x428a2f98", "0x428a2f99"))
    make_upstream(tree, SIMPLE, tmp_path, f"KERNEL_DIR={tmp_path}", "UPSTREAM_CFLAGS=-O0")
    process = aarch64.run(tmp_path / "upstream" / SIMPLE / "test_thashx8", status=255)
    assert "failed" in process.stdout


@pytest.mark.parametrize("compiler", [[tools.AARCH64_GCC], ["clang", "--target=aarch64-linux-gnu"]])
@pytest.mark.parametrize("instance", SAMPLE)
def test_the_seam_compiles_without_a_warning(compiler, instance, tmp_path):
    flags = ["-std=c11", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wvla", "-S"]
    flags += [submission.params_flag(instance), f"-DLANESMITH_ROBUST={int('robust' in instance)}"]
    flags += [f"-I{submission.tree()}/sha2-avx2", "-o", tmp_path / "out.s"]
    assert tools.run(*compiler, *flags, ROOT / "c_wrapper/upstream/eight_way.c").stderr == ""


@pytest.mark.parametrize(
    ("inside", "instance", "build", "complaint"),
    [
        (".", "", "build", "name a tree and an instance"),
        (".", "sphincs-shake-128f-simple", "build", 'no instance "sphincs-shake-128f-simple"'),
        (".", "SLH-DSA-SHA2-128f", "build", "choose from sphincs-sha2-"),
        ("absent", SIMPLE, "build", "UPSTREAM is the top of a SPHINCS+ 3.1 tree"),
        ("ref", SIMPLE, "build", "UPSTREAM is the top of a SPHINCS+ 3.1 tree"),
        (".", SIMPLE, "link/build", "inside the upstream tree"),
    ],
)
def test_bad_input_is_refused(tree, tmp_path, inside, instance, build, complaint):
    (tmp_path / "link").symlink_to(tree)
    before = snapshot(tmp_path)
    assert complaint in make_upstream(tree / inside, instance, tmp_path / build, status=2).stderr
    assert snapshot(tmp_path) == before


def modelled_cycles(program, *options):
    process = tools.run(tools.LANESMITH, "bench", "--program", program, "--json", *options)
    return json.loads(process.stdout)["cost"]["modelled_cycles"]


def test_signs_faster_than_the_reference_by_slot_floor(tree, tmp_path):
    make_upstream(tree, SIMPLE, tmp_path)
    ours = modelled_cycles(tmp_path / "upstream" / SIMPLE / "sign_once")

    names = ["address", "fors", "hash_sha2", "merkle", "sha2", "sign", "thash_sha2_simple"]
    names += ["utils", "utilsx1", "wots", "wotsx1"]
    sources = [ROOT / "c_wrapper/upstream/sign_once.c", *(tree / f"ref/{n}.c" for n in names)]
    flags = ["-O3", "-static", submission.params_flag(SIMPLE), f"-I{tree}/ref"]
    tools.run(tools.AARCH64_GCC, *flags, *sources, "-o", tmp_path / "reference")
    reference = modelled_cycles(tmp_path / "reference", "--quick")

    assert reference["slot_floor"] / ours["slot_floor"] >= 1.3
    assert ours["llvm_mca_pinned"] < 1.2 * ours["slot_floor"]
