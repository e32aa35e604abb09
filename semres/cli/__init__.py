"""The `semres` command. Each subcommand imports what it needs only when it runs."""

import sys
from collections.abc import Sequence

import click

from semres import __version__
from semres.cli import book
from semres.errors import BuildError, InputError


@click.group(commands=[book.list_notebooks, book.run, book.build])
@click.version_option(__version__)
def cli() -> None:
    """Generalization against identification: build the book, or rerun a chapter."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with status 2 on bad input, and 1 when a notebook or the site fails."""
    try:
        cli(arguments, prog_name="semres")
    except (InputError, BuildError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
