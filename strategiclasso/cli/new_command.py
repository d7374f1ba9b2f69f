"""`strategiclasso new`."""

from pathlib import Path

import click

from strategiclasso.runtime.errors import InputError
lazy from strategiclasso.scenario import files
lazy from strategiclasso.views import reference


@click.command("new")
@click.argument("file", type=click.Path(path_type=Path), default="scenario.toml")
@click.option("--like", metavar="SCENARIO", help="Copy this bundled scenario instead.")
def command(file: Path, like: str | None) -> None:
    """Write a commented scenario to start from.

    FILE is scenario.toml by default, and is never overwritten.
    """
    content = files.locate(like).read_bytes() if like else reference.starter().encode()
    try:
        with file.open("xb") as new:
            new.write(content)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
    click.echo(f"Wrote {file}. Edit it, then: strategiclasso run {file}")
