"""The demo's own checks can fail. CI runs the whole demo."""

from support import aarch64, tools
from support.paths import KERNELS, SCRIPTS


def check(source, directory, status):
    library = aarch64.shared_object([source], directory / "kernel.so")
    return aarch64.run("python", SCRIPTS / "demo_check.py", library, status=status)


def test_a_right_kernel_passes(tmp_path):
    process = check(KERNELS / "cortex-a72" / "sha256x4_words.S", tmp_path, status=0)
    assert "1204 digests" in process.stdout


def test_a_wrong_kernel_fails(tmp_path):
    source = tmp_path / "wrong.S"
    source.write_text(".globl lanesmith_sha256x4_words\nlanesmith_sha256x4_words: ret\n")
    assert "digest is wrong" in check(source, tmp_path, status=1).stderr


def test_a_missing_file_is_named_before_any_work():
    process = tools.run(SCRIPTS / "demo", "no such 'file", status=2)
    assert "no such 'file" in process.stderr
    assert process.stdout == ""
