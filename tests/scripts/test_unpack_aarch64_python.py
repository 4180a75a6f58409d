import signal

import pytest

from support.paths import SCRIPTS

DEBIAN = "ID=debian\nVERSION_CODENAME=trixie\n"
UBUNTU = "ID=ubuntu\nVERSION_CODENAME=noble\nUBUNTU_CODENAME=noble\n"
MINT = "ID=linuxmint\nVERSION_CODENAME=wilma\nUBUNTU_CODENAME=noble\n"
EXTRACT = 'mkdir -p "$7/usr/bin" "$7/usr/lib"; touch "$7/usr/bin/python3"'


@pytest.fixture
def sysroot(machine):
    machine.add("mmdebstrap", EXTRACT)
    machine.add("qemu-aarch64")
    return machine.directory / "a checkout" / "sysroot"


def unpack(machine, sysroot, release=DEBIAN, **options):
    os_release = machine.directory / "os-release"
    os_release.write_text(release)
    return machine.run(SCRIPTS / "unpack-aarch64-python", sysroot, OS_RELEASE=os_release, **options)


def test_it_unpacks_once_and_tidies_up(machine, sysroot):
    unpack(machine, sysroot)
    unpack(machine, sysroot)
    assert len(machine.calls("mmdebstrap")) == 1
    assert (sysroot / "usr/bin/python3").exists()
    assert (sysroot / "lib").resolve() == sysroot / "usr/lib"
    assert list(sysroot.parent.iterdir()) == [sysroot]
    assert not list(machine.directory.glob("tmp.*"))


@pytest.mark.parametrize(
    ("release", "suite", "components"),
    [
        (DEBIAN, "trixie", "main"),
        (UBUNTU, "noble", "main,universe"),
        (MINT, "noble", "main,universe"),
    ],
    ids=["debian", "ubuntu", "mint"],
)
def test_the_python_is_from_the_hosts_release(machine, sysroot, release, suite, components):
    unpack(machine, sysroot, release)
    assert {suite, f"--components={components}"} <= set(machine.calls("mmdebstrap")[0])


def test_a_user_needs_no_chroot(machine, sysroot):
    machine.add("id", "echo 1000")
    unpack(machine, sysroot)
    assert "--mode=chrootless" in machine.calls("mmdebstrap")[0]


def test_a_mirror_can_be_named(machine, sysroot):
    unpack(machine, sysroot, LANESMITH_MIRROR="file:///mirror")
    assert machine.calls("mmdebstrap")[0][-1] == "file:///mirror"


@pytest.mark.parametrize(
    ("program", "script", "status", "message"),
    [
        ("mmdebstrap", f"{EXTRACT}; echo 'E: no route'; exit 1", 1, "E: no route"),
        ("mmdebstrap", f"{EXTRACT}; kill -KILL $PPID", -signal.SIGKILL, ""),
        ("qemu-aarch64", "exit 1", 1, "does not run"),
    ],
    ids=["download fails", "killed", "python is broken"],
)
def test_an_unfinished_unpack_is_done_again(machine, sysroot, program, script, status, message):
    machine.add(program, script)
    assert message in unpack(machine, sysroot, status=status).stderr
    assert not sysroot.exists()
    machine.add("mmdebstrap", EXTRACT)
    machine.add("qemu-aarch64")
    unpack(machine, sysroot)
    assert (sysroot / "usr/bin/python3").exists()


def test_another_directory_is_not_overwritten(machine, sysroot):
    sysroot.mkdir(parents=True)
    (sysroot / "notes").touch()
    assert "holds no Python" in unpack(machine, sysroot, status=1).stderr
    assert (sysroot / "notes").exists()
