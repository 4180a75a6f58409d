"""`make nist`, with the submission's own programs."""

import fcntl
import random
import shutil
from pathlib import Path

import pytest

from c_wrapper import submission
from support import tools

SIMPLE = "sphincs-sha2-128f-simple"
EDGES = Path(__file__).with_name("nist_programs") / "edges.c"
LEFTOVERS = EDGES.with_name("leftovers.c")
SAMPLE = ["sphincs-sha2-192f-robust", "sphincs-shake-256f-simple"]


def make_nist(build, instance, **options):
    top = build.directory.parent
    return submission.make(f"nist-{build.machine}", f"PARAMS={instance}", f"BUILD={top}", **options)


@pytest.fixture
def nist(builds, tmp_path):
    """Gives a copy of one instance's headers and archive."""

    def copy(build, instance):
        top = build.directory.parent
        # Parallel test workers share the build directory.
        with (top / "tests.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            make_nist(build, instance)
            folder = shutil.copytree(top / "nist" / instance, tmp_path / "nist")
        return folder, folder / build.machine / "liblanesmith_nist.a"

    return copy


def link(build, directory, *arguments):
    compiler = "cc" if build.machine == "host" else tools.AARCH64_GCC
    tools.run(compiler, "-O2", "-static", *arguments, "-o", directory / "program")
    return directory / "program"


def check_known_answers(build, nist, instance, entries):
    folder, archive = nist(build, instance)
    # Beside our api.h, so that the program takes its sizes from us.
    for name in ("PQCgenKAT_sign.c", "rng.h"):
        shutil.copy(submission.tree() / "ref" / name, folder)
    arguments = [folder / "PQCgenKAT_sign.c", archive]
    submission.check_known_answers(build, instance, arguments, folder, entries)


def test_the_submissions_test_program_passes(build, nist, tmp_path):
    _, archive = nist(build, SIMPLE)
    ref = submission.tree() / "ref"
    sources = [ref / "test/spx.c", ref / "randombytes.c"]
    program = link(build, tmp_path, submission.params_flag(SIMPLE), *sources, archive)
    assert "in-place verification succeeded" in build.run(program).stdout


def test_the_kat_program_gives_the_known_answers(builds, build, nist):
    everything = build.machine == "host" or submission.THOROUGH
    check_known_answers(
        builds["fastest"] if build.machine == "host" else build,
        nist,
        SIMPLE,
        submission.ALL_ENTRIES if everything else 1,
    )


@pytest.mark.parametrize(
    "instance", submission.instances("sha2", "shake") if submission.THOROUGH else SAMPLE
)
def test_the_first_known_answer_of_other_instances(builds, nist, instance):
    check_known_answers(builds["host"], nist, instance, 1)


@pytest.mark.parametrize(
    ("instance", "algorithm"), [(SIMPLE, "SPHINCS+"), ("SLH-DSA-SHA2-128f", "SLH-DSA")]
)
def test_overlap_and_failures(builds, nist, tmp_path, instance, algorithm):
    build = builds["host"]
    folder, archive = nist(build, instance)
    program = link(build, tmp_path, f"-I{folder}", EDGES, archive)
    assert build.run(program).stdout == f"{algorithm} 17088\n"


@pytest.mark.parametrize("call", ["keypair", "signature"])
def test_what_was_drawn_from_randombytes_is_wiped(builds, nist, tmp_path, call):
    build, drawn = builds["host"], random.Random(0).randbytes(48)
    folder, archive = nist(build, SIMPLE)
    program = link(build, tmp_path, f"-I{folder}", "-Wl,--wrap=lsm_wipe", LEFTOVERS, archive)
    wiped, kept = (build.run(program, call, how, drawn.hex()).stdout for how in ("wipe", "keep"))
    assert drawn[:16].hex() not in wiped
    assert drawn[:16].hex() in kept


@pytest.mark.parametrize("instance", ["", "sphincs-sha2-128f", "two words"])
def test_an_unknown_instance_is_refused(builds, instance):
    build = builds["host"]
    top = build.directory.parent
    with (top / "tests.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert f'no instance "{instance}"' in make_nist(build, instance, status=2).stderr
    assert not (top / "nist" / instance / "api.h").exists()
