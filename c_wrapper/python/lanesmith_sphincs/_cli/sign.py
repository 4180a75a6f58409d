"""`lanesmith-sphincs sign`."""

import sys

import click

from lanesmith_sphincs._cli import inputs, options, output, signatures
from lanesmith_sphincs._cli.keys import KeyFile
from lanesmith_sphincs._cli.passphrases import PassphraseSource
from lanesmith_sphincs._cli.reporting import Refusal, concerning, shown
from lanesmith_sphincs._options import Options
from lanesmith_sphincs._params import ParameterSet


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--key", "key_name", required=True, metavar="KEY", help="The secret key.")
@click.option("--out", metavar="SIG", help="Where to write it.  [default: FILE.sig]")
@click.option(
    "--format",
    "form",
    type=click.Choice(list(signatures.ENCODERS), case_sensitive=False),
    default="raw",
    show_default=True,
    help="How to write the signature.",
)
@click.option("--deterministic", is_flag=True, help="Give the same signature every time.")
@options.context
@options.context_hex
@options.prehash
@options.raw_params
@options.passphrase_file
@options.passphrase_env
@options.threads
@options.force
def sign(
    *,
    files: tuple[str, ...],
    key_name: str,
    out: str | None,
    form: str,
    deterministic: bool,
    context: str | None,
    context_hex: str | None,
    prehash: str | None,
    params: ParameterSet | None,
    passphrase_file: str | None,
    passphrase_env: str | None,
    threads: int,
    force: bool,
) -> None:
    """Sign files of any size. The FILE - is the standard input.

    \b
    Example:
      lanesmith-sphincs sign --key key.pem firmware.bin
    """
    inputs.use_stdin_once(*files, key_name, passphrase_file)
    context_bytes = options.context_of(context, context_hex)
    jobs = dict(zip(files, signatures.names_for(files, out, "--out"), strict=True))
    key = KeyFile(key_name, params, PassphraseSource(passphrase_file, passphrase_env)).secret_key()
    Options(key.params, context=context_bytes, prehash=prehash)  # Refuses once, not for each file.
    read = filter(None, [*files, key_name, passphrase_file])
    output.check_destinations(jobs.values(), read, force=force, binary=form == "raw")
    status = 0
    for name, destination in jobs.items():
        try:
            with (
                concerning(f"cannot sign {shown(name)}"),
                inputs.open_message(name, passes=1 if prehash else 2) as file,
            ):
                signature = key.sign_file(
                    file, context_bytes, deterministic, prehash=prehash, threads=threads
                )
            output.write(destination, signatures.ENCODERS[form](signature), force=force)
        except Refusal as refusal:
            refusal.show()
            status = refusal.exit_code
    sys.exit(status)
