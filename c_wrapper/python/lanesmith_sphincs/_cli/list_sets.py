"""`lanesmith-sphincs list`."""

import click

from lanesmith_sphincs._params import is_fips_205, parameter_sets

_ROW = "{:<27}{:<14}{:>10}{:>12}{:>11}"


@click.command("list")
def list_sets() -> None:
    """List the parameter sets, with their sizes in bytes.

    \b
    Example:
      lanesmith-sphincs list
    """
    click.echo(_ROW.format("Name", "Standard", "Public key", "Secret key", "Signature"))
    for params in parameter_sets():
        standard = "FIPS 205" if is_fips_205(params) else "SPHINCS+ 3.1"
        sizes = (params.public_key_size, params.secret_key_size, params.signature_size)
        click.echo(_ROW.format(params.name, standard, *sizes))
