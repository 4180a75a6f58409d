"""`lanesmith-sphincs verify`."""

import sys

import click

from lanesmith_sphincs._cli import inputs, options, signatures
from lanesmith_sphincs._cli.keys import KeyFile
from lanesmith_sphincs._cli.passphrases import PassphraseSource
from lanesmith_sphincs._cli.reporting import BAD_SIGNATURE, Refusal, concerning, shown
from lanesmith_sphincs._errors import InvalidSignature
from lanesmith_sphincs._options import Options
from lanesmith_sphincs._params import ParameterSet


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--key", "key_name", required=True, metavar="KEY", help="The public key or X.509 certificate."
)
@click.option("--signature", metavar="SIG", help="Raw, base64 or hex.  [default: FILE.sig]")
@options.context
@options.context_hex
@options.prehash
@options.raw_params
@options.passphrase_file
@options.passphrase_env
def verify(
    *,
    files: tuple[str, ...],
    key_name: str,
    signature: str | None,
    context: str | None,
    context_hex: str | None,
    prehash: str | None,
    params: ParameterSet | None,
    passphrase_file: str | None,
    passphrase_env: str | None,
) -> None:
    """Verify the signatures of files. The FILE - is the standard input.

    A certificate only supplies its key: its issuer, dates and uses are not checked.

    \b
    Example:
      lanesmith-sphincs verify --key key.pub.pem firmware.bin
    """
    inputs.use_stdin_once(*files, key_name, signature, passphrase_file)
    context_bytes = options.context_of(context, context_hex)
    signature_names = signatures.names_for(files, signature, "--signature")
    key = KeyFile(key_name, params, PassphraseSource(passphrase_file, passphrase_env)).public_key()
    Options(key.params, context=context_bytes, prehash=prehash)  # Refuses once, not for each file.
    status = 0
    for name, signature_name in zip(files, signature_names, strict=True):
        try:
            with (
                concerning(f"cannot read {shown(name)}"),
                inputs.open_message(name, passes=1) as file,
            ):
                claimed = signatures.read(signature_name, key.params)
                key.verify_file(claimed, file, context_bytes, prehash=prehash)
        except InvalidSignature as error:
            click.echo(f"{shown(name)}: FAILED: {error}", err=True)
            status = max(status, BAD_SIGNATURE)
        except Refusal as refusal:
            refusal.show()
            status = max(status, refusal.exit_code)
        else:
            click.echo(f"{shown(name)}: OK")
    sys.exit(status)
