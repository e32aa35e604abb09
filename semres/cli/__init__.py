"""The `semres` command. Each subcommand imports what it needs only when it runs."""

import sys
from collections.abc import Sequence
from io import TextIOWrapper

import click

from semres import __version__
from semres.cli import book, concepts, data, measure, sweep
from semres.errors import BuildError, InputError


@click.group(
    commands=[
        book.list_notebooks,
        book.run,
        book.build,
        sweep.sweep,
        measure.measure,
        concepts.concepts,
        data.data,
    ]
)
@click.version_option(__version__)
def cli() -> None:
    """Generalization against identification: measure your model, or rebuild the book."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with status 2 on bad input, and 1 when a notebook or the site fails."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # ε and Δ, or labels, in a narrow locale
    try:
        cli(arguments, prog_name="semres")
    except (InputError, BuildError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
