"""What the command does only on a terminal."""

import contextlib
import fcntl
import os
import select
import signal
import subprocess
import termios
from pathlib import Path

import pytest

from lanesmith_sphincs import SecretKey
from signing.command import FAST, PROGRAM, sphincs

pytestmark = pytest.mark.usefixtures("folder")

ENCRYPT = ("keygen", "--params", FAST, "--out", "new", "--encrypt")


def take_the_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.


def on_terminal(*arguments, typed=()):
    """Types each of `typed` at a prompt. Gives the exit status and all that was shown."""
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [PROGRAM, *arguments],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env={"TERM": "xterm", "LANG": "C.UTF-8"},
        start_new_session=True,
        preexec_fn=take_the_terminal,  # noqa: PLW1509
    )
    os.close(theirs)
    answers, shown = list(typed), b""
    with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO.
        while select.select([ours], [], [], 120)[0] and (piece := os.read(ours, 4096)):
            shown += piece
            if answers and shown.endswith(b": "):
                os.write(ours, answers.pop(0))
    os.close(ours)
    return process.wait(120), shown.decode()


def test_a_passphrase_is_asked_for_twice_and_never_shown():
    status, shown = on_terminal(*ENCRYPT, typed=[b"sesame\n", b"sesame\n"])
    assert (status, "sesame" in shown) == (0, False)
    key = SecretKey.from_pem(Path("new").read_bytes(), b"sesame")
    assert on_terminal("sign", "--key", "new", "a", typed=[b"sesame\n"])[0] == 0
    key.public_key().verify(Path("a.sig").read_bytes(), b"first")


@pytest.mark.parametrize(
    ("typed", "status"), [([b"one\n", b"two\n"], 2), ([b"\4"], 2), ([b"\3"], 130)]
)
def test_a_slip_or_an_interrupt_at_the_prompt_writes_no_key(typed, status):
    assert on_terminal(*ENCRYPT, typed=typed)[0] == status
    assert not Path("new").exists()


def test_a_large_file_shows_progress_on_a_terminal_alone():
    Path("[big]").write_bytes(bytes(9 << 20))
    status, shown = on_terminal("sign", "--key", "key.pem", "[big]")
    assert status == 0
    assert "[big]" in shown
    assert "100%" in shown
    assert sphincs("verify", "--key", "key.pub.pem", "[big]").stderr == ""


def test_binary_output_is_kept_off_a_terminal():
    status, shown = on_terminal("sign", "--key", "key.pem", "a", "--out", "-")
    assert (status, "garble" in shown) == (2, True)
