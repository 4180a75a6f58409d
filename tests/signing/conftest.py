import pytest

from signing.command import key_of


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with key.pem, key.pub.pem, and two files to sign: a and b."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "key.pem").write_bytes(key_of().to_pem())
    (tmp_path / "key.pub.pem").write_bytes(key_of().public_key().to_pem())
    (tmp_path / "a").write_bytes(b"first")
    (tmp_path / "b").write_bytes(b"second")
    return tmp_path
