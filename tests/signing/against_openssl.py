"""Against conda-forge's OpenSSL. It needs a conda client, so only `make test-openssl` runs this."""

import fcntl
import os
import shutil
from pathlib import Path

import pytest

from signing import recording
from signing.command import FIPS_SETS, SAMPLES, key_of, seed_of, sphincs
from signing.recording import CONTEXT, MESSAGE, SAMPLE_SET
from support import tools
from support.paths import ROOT

pytestmark = pytest.mark.usefixtures("folder")

CONTEXTS = {"plain.sig": b"", "context.sig": CONTEXT}


@pytest.fixture(scope="session")
def openssl():
    version = os.environ["LANESMITH_OPENSSL_VERSION"]
    prefix = ROOT / ".cache" / f"openssl-{version}"
    prefix.parent.mkdir(exist_ok=True)
    with (prefix.parent / "openssl.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "bin/openssl").exists():
            client = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
            if client is None:
                pytest.fail("OpenSSL comes from conda-forge; install micromamba", pytrace=False)
            source = ["--override-channels", "--channel", "conda-forge", f"openssl={version}"]
            tools.run(client, "create", "--yes", "--quiet", "--prefix", prefix, *source)

    def run(line, status=0):
        return tools.run(prefix / "bin/openssl", *line.split(), status=status).stdout

    assert run("version").startswith(f"OpenSSL {version}")
    return run


def read(name):
    return Path(name).read_bytes()


def pkeyutl(action, key, context):
    option = f"-pkeyopt hexcontext-string:{context.hex()}" if context else ""
    return f"pkeyutl -{action} -rawin -in a -inkey {key} {option}"


@pytest.mark.parametrize("name", FIPS_SETS)
def test_openssls_key_gives_identical_files_on_both_sides(openssl, name):
    Path("a").write_bytes(MESSAGE)
    openssl(f"genpkey -algorithm {name} -pkeyopt hexseed:{seed_of(name).hex()} -out key.pem")
    openssl("pkey -in key.pem -pubout -out key.pub.pem")
    assert read("key.pem") == key_of(name).to_pem()
    assert read("key.pub.pem") == sphincs("pubkey", "key.pem").stdout
    for file, context in CONTEXTS.items():
        openssl(f"{pkeyutl('sign', 'key.pem', context)} -pkeyopt deterministic:1 -out {file}")
        options = ["--context", context, "--deterministic", "--out", "-"]
        assert sphincs("sign", "--key", "key.pem", "a", *options).stdout == read(file)
    files = {file: read(file) for file in ("key.pem", "key.pub.pem", *CONTEXTS)}
    assert recording.digests(files) == recording.recorded(name)


@pytest.mark.parametrize("name", FIPS_SETS)
def test_each_side_verifies_the_others_signatures_under_our_key(openssl, name):
    sphincs("keygen", "--params", name, "--format", "der", "--out", "key.der")
    sphincs("pubkey", "key.der", "--format", "der", "--out", "pub.der")
    openssl("pkey -in key.der -check -noout")
    openssl("pkey -in key.der -outform DER -out again.der")
    openssl("pkey -in key.der -pubout -outform DER -out pub-again.der")
    assert (read("again.der"), read("pub-again.der")) == (read("key.der"), read("pub.der"))
    for context in CONTEXTS.values():
        sphincs("sign", "--key", "key.der", "a", "--context", context, "--force")
        openssl(f"{pkeyutl('verify', 'pub.der', context)} -pubin -sigfile a.sig")
        openssl(f"{pkeyutl('verify', 'pub.der', b'other')} -pubin -sigfile a.sig", status=1)
        openssl(f"{pkeyutl('sign', 'key.der', context)} -out a.sig")
        sphincs("verify", "--key", "pub.der", "a", "--context", context)
        sphincs("verify", "--key", "pub.der", "a", "--context", "other", status=1)


@pytest.mark.parametrize("name", FIPS_SETS)
def test_encrypted_keys_and_certificates(openssl, name):
    Path("phrase").write_bytes("sésame ouvre-toi\n".encode())
    ours = ["--passphrase-file", "phrase"]
    sphincs("keygen", "--params", name, "--out", "ours.pem", *ours)
    public = openssl("pkey -in ours.pem -passin file:phrase -pubout").encode()
    assert sphincs("pubkey", "ours.pem", *ours).stdout == public
    openssl(f"genpkey -algorithm {name} -aes-256-cbc -pass file:phrase -out theirs.pem")
    openssl("req -new -x509 -key theirs.pem -passin file:phrase -subj /CN=test -out cert.pem")
    sphincs("sign", "--key", "theirs.pem", "a", *ours)
    sphincs("verify", "--key", "cert.pem", "a")
    openssl(f"{pkeyutl('verify', 'cert.pem', b'')} -certin -sigfile a.sig")


def test_a_real_chain_and_a_text_dump_load(openssl):
    Path("root.pem").write_bytes(key_of(first=1).to_pem())
    openssl("req -new -x509 -key root.pem -subj /CN=root -out root.crt")
    openssl("req -new -key key.pem -subj /CN=leaf -CA root.crt -CAkey root.pem -text -out leaf.crt")
    Path("chain.pem").write_bytes(read("leaf.crt") + read("root.crt"))
    Path("dump.pem").write_text(openssl("pkey -in key.pem -text"))
    for file in ("chain.pem", "dump.pem"):
        assert sphincs("pubkey", file).stdout == read("key.pub.pem")


def test_openssl_opens_the_samples_that_stand_in_for_it(openssl):
    key = key_of(SAMPLE_SET)
    for path in recording.ENCRYPTED_KEYS:
        shutil.copy(path, "sample")
        assert openssl("pkey -in sample -passin pass:sample").encode() == key.to_pem()
    shutil.copy(SAMPLES / "openssl-certificate.der", "sample")
    assert openssl("x509 -in sample -noout -pubkey").encode() == key.public_key().to_pem()
