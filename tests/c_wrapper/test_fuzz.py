"""libFuzzer on verification: a short seeded run, or as long as LANESMITH_FUZZ_SECONDS says."""

import itertools
import os
import random
from dataclasses import replace

import pytest

from support.library import ALL_SETS, FIPS, Code

SECONDS = int(os.environ.get("LANESMITH_FUZZ_SECONDS", "0"))
FEW_SETS = ["SLH-DSA-SHA2-128s", "SLH-DSA-SHA2-256f", "sphincs-shake-128s-simple"]
FEW_SETS += ["sphincs-sha2-192f-robust"]
MODES = [
    {"context": b"pure"},
    {"internal": 1},
    {"prehash": "SHA3-256"},
    {"prehash": "SHA2-512", "prehashed": 1},
]
EDITS = {"flip": 0, "shorten": 2, "lengthen": 3}
REACHED = {
    *(Code.OK, Code.BAD_SIGNATURE, Code.SIGNATURE_LENGTH, Code.PUBLIC_KEY_LENGTH),
    *(Code.CONTEXT_LENGTH, Code.CONTEXT_UNSUPPORTED, Code.DIGEST_LENGTH),
}


def line(name, signed, prehash="-", prehashed=0, internal=0, context=None):
    parts = (signed.sig, signed.msg, signed.pk, signed.context if context is None else context)
    return f"{name} {prehash} {prehashed} {internal} " + " ".join(f"x{p.hex()}" for p in parts)


def seeds(cases):
    """Each case as it is, and with each kind of edit to each part. The cuts are random."""
    rng = random.Random(0)
    for case in range(cases):
        yield bytes([case, 0]) + rng.randbytes(40)
        for part, kind in itertools.product(range(4), ("flip", "shorten", "lengthen")):
            yield bytes([case, 1, part, EDITS[kind]]) + rng.randbytes(40)


@pytest.fixture(scope="module")
def fuzz(sanitized):
    program = sanitized.link("fuzz_verify", "-fsanitize=fuzzer")

    def run(lines, folder, *flags, **options):
        (folder / "corpus").mkdir(parents=True, exist_ok=True)
        (folder / "cases").write_text("\n".join(lines))
        for number, data in enumerate(seeds(len(lines))):
            (folder / "corpus" / f"seed-{number}").write_bytes(data)
        flags = [*flags, "-max_len=200", f"-artifact_prefix={folder}/", folder / "corpus"]
        variables = {"FUZZ_CASES": folder / "cases"}
        return sanitized.run(program, *flags, variables=variables, **options)

    return run


def test_the_verifiers_agree_and_accept_only_what_was_signed(builds, signed_by, fuzz, tmp_path):
    host, signed = builds["host"].load("portable"), signed_by(FIPS)
    lines = [line(name, signed_by(name)) for name in (ALL_SETS if SECONDS else FEW_SETS)]
    for mode in MODES:
        _, sig = host.sign(FIPS, signed.msg[:64], signed.sk, deterministic=1, **mode)
        lines.append(line(FIPS, replace(signed, sig=sig, msg=signed.msg[:64], context=b""), **mode))

    if SECONDS:
        kept = builds["host"].directory.parent / "fuzz"
        process = fuzz(lines, kept, f"-max_total_time={SECONDS}", timeout=SECONDS + 3600)
    else:
        process = fuzz(lines, tmp_path, "-seed=1", "-runs=1000")
    rows = map(str.split, process.stdout.splitlines())
    outcomes = {Code(int(code)): int(count) for code, count in rows}
    print(*(f"{code.name}: {count}" for code, count in outcomes.items()), sep="\n")
    assert set(outcomes) == REACHED


def test_the_target_stops_at_a_wrong_verdict(signed_by, fuzz, tmp_path):
    forged = replace(signed_by(FIPS), msg=b"not what was signed")
    process = fuzz([line(FIPS, forged)], tmp_path, "-runs=1", status=None)
    assert process.returncode != 0
    assert "broken: only the signed passes" in process.stderr
