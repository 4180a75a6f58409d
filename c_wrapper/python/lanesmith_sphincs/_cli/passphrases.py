"""Where a passphrase comes from. Never from an argument, which other users can see."""

import codecs
import getpass
import os
from dataclasses import dataclass

from lanesmith_sphincs._cli.inputs import read_at_most
from lanesmith_sphincs._cli.reporting import Refusal, concerning, shown

MAX_PASSPHRASE_BYTES = 1023  # OpenSSL reads no more from a file.
_MAX_FILE_BYTES = 4096


@dataclass(frozen=True)
class PassphraseSource:
    file: str | None
    variable: str | None

    def __post_init__(self) -> None:
        if self.file is not None and self.variable is not None:
            raise Refusal("use --passphrase-file or --passphrase-env, not both")

    @property
    def is_named(self) -> bool:
        return self.file is not None or self.variable is not None

    def read(self, key_name: str, *, confirm: bool = False) -> bytes:
        if self.file is not None:
            passphrase = _first_line(self.file)
        elif self.variable is not None:
            if self.variable not in os.environ:
                # Not named, in case the passphrase itself was given by mistake.
                raise Refusal("the variable that --passphrase-env names is not set")
            passphrase = os.fsencode(os.environ[self.variable])
        else:
            passphrase = _ask(key_name, confirm)
        if len(passphrase) > MAX_PASSPHRASE_BYTES:
            raise Refusal(f"the passphrase is over the limit of {MAX_PASSPHRASE_BYTES:,} bytes")
        return passphrase


def _first_line(name: str) -> bytes:
    with concerning("cannot read the passphrase file"):
        data = read_at_most(name, _MAX_FILE_BYTES - 1)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    return data.removeprefix(codecs.BOM_UTF8).partition(b"\n")[0].removesuffix(b"\r")


def _ask(key_name: str, confirm: bool) -> bytes:
    # With no terminal, getpass would read the standard input, which may be the message.
    if not (os.isatty(0) or _has_terminal_for_errors()):
        raise Refusal(
            f"{shown(key_name)} needs a passphrase, and there is no terminal to ask on; "
            "use --passphrase-file or --passphrase-env"
        )
    try:
        passphrase = getpass.getpass(f"Passphrase for {shown(key_name)}: ")
        if confirm and getpass.getpass("The same again: ") != passphrase:
            raise Refusal("the two passphrases differ")
    except (EOFError, UnicodeError):
        raise Refusal("no passphrase could be read from the terminal") from None
    return os.fsencode(passphrase)


def _has_terminal_for_errors() -> bool:
    try:
        os.tcgetpgrp(2)  # It succeeds only on the controlling terminal, which getpass opens.
    except OSError:
        return False
    return True
