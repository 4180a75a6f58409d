"""Files that the release wrote or read still work. Never write samples/ anew with later code.

tests/signing/samples has the key files of SPHINCS+, and tests/cores/format1 earlier core files.
"""

import json
import shutil

import pytest

from lanesmith_sphincs import PublicKey, SecretKey
from released.interface import C_LIBRARY, SAMPLES, SMALL_KERNEL
from support.command import lanesmith
from support.library import FIPS, Code, Library

MESSAGE, PASSPHRASE = b"released\n", b"sample"


def stored(name):
    return (SAMPLES / name).read_bytes()


@pytest.fixture(scope="module")
def key():
    return SecretKey.from_seed(FIPS, bytes(range(48)))


@pytest.fixture
def copies(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_key_files_open_and_are_written_alike(key):
    public = key.public_key()
    assert (key.to_pem(), key.to_der()) == (stored("key.pem"), stored("key.der"))
    assert public.to_pem() == stored("key.pub.pem")
    assert PublicKey.from_pem(stored("key.pub.pem")) == public
    for loaded in (
        SecretKey.from_pem(stored("key.pem")),
        SecretKey.from_der(stored("key.der")),
        SecretKey.from_pem(stored("key-encrypted.pem"), passphrase=PASSPHRASE),
    ):
        assert (loaded.params, loaded.to_bytes()) == (key.params, key.to_bytes())


def test_a_signature_verifies_and_is_made_alike(key):
    key.public_key().verify(stored("message.sig"), MESSAGE)
    assert key.sign(MESSAGE, deterministic=True) == stored("message.sig")


def test_a_prepared_keys_cache_signs(key):
    arguments = (FIPS, MESSAGE, key.to_bytes(), stored("key.cache"))
    signed = Library(C_LIBRARY).sign_prepared(*arguments, deterministic=1)
    assert signed == (Code.OK, stored("message.sig"))


def test_generated_files_are_proved(copies):
    assert f"proved to be {SMALL_KERNEL}" in lanesmith("check", f"{SMALL_KERNEL}.S").stdout
    options = ("--against", "scramble.py:scramble", "--skip", "assemblers")
    assert "proved to be scramble" in lanesmith("check", "scramble.S", *options).stdout


def test_a_recipe_file_is_followed(copies):
    (copies / "scramble.S").unlink()
    lanesmith("regenerate", "recipes.toml")
    written = [*sorted(copies.glob("out/*.S")), copies / "scramble.S"]
    # A header spells out the whole recipe. The code below it is free to improve.
    assert [path.read_text().partition("\n")[0] for path in written] == (
        (SAMPLES / "recipes.headers").read_text().splitlines()
    )


@pytest.mark.parametrize(
    ("core", "figure", "cycles"),
    [("out-of-order.toml", "slot_floor", 27.33), ("in-order.toml", "in_order", 49)],
)
def test_a_core_file_gives_the_same_figures(copies, core, figure, cycles):
    report = json.loads(lanesmith("analyze", "--json", "--core", core, f"{SMALL_KERNEL}.S").stdout)
    assert report["functions"][0]["call"]["modelled_cycles"][figure] == cycles


def test_the_report_reads_a_benchmark(copies):
    page = lanesmith("report", "scramble.S", "--bench", "bench.json", "-o", "-").stdout
    (instance,) = json.loads(stored("bench.json"))["instances"]
    floor = instance["sign"]["costs"]["lanesmith"]["modelled_cycles"]["slot_floor"]
    assert f"{floor:,.0f}" in page
