import os
import stat
from pathlib import Path

import pytest

from lanesmith.errors import LanesmithError
from lanesmith.files import read_text, write_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "a").write_text("café\nnext\n", encoding=encoding, newline=newline)
    assert read_text(tmp_path / "a", 100) == "café\nnext\n"


def test_big_endian_utf16_is_read(tmp_path):
    (tmp_path / "a").write_text("\ufeffcafé\n", encoding="utf-16-be")
    assert read_text(tmp_path / "a", 100) == "café\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_legacy_code_page_keeps_all_its_ascii(tmp_path, newline):
    (tmp_path / "a").write_text('"café"\nnext é\n', encoding="cp1252", newline=newline)
    assert read_text(tmp_path / "a", 100) == '"caf\ufffd"\nnext \ufffd\n'


def test_the_size_limit_is_exact(tmp_path):
    (tmp_path / "a").write_text("12345")
    assert read_text(tmp_path / "a", 5) == "12345"
    with pytest.raises(LanesmithError, match="limit of 4 bytes"):
        read_text(tmp_path / "a", 4)


@pytest.mark.parametrize(
    ("name", "cause"), [("absent", "No such file"), (".", "directory"), ("binary", "not a text")]
)
def test_what_cannot_be_read_says_why(tmp_path, name, cause):
    (tmp_path / "binary").write_bytes(b"\x7fELF\0")
    with pytest.raises(LanesmithError, match=cause):
        read_text(tmp_path / name, 100)


def test_writing_keeps_the_mode_and_follows_a_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_text(link, "new")
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o640)
    assert link.is_symlink()


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(LanesmithError, match=r"cannot write .*No space left"):
        write_text(tmp_path / "a", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(tmp_path / "pipe", "text")
        assert reader.read() == "text"
    assert (tmp_path / "pipe").is_fifo()
