"""The `semres` command. Each subcommand imports what it needs only when it runs."""

import errno
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from typing import NoReturn

import click

from semres import __version__
from semres.cli import ask, book, choices, concepts, measure
from semres.errors import BuildError, InputError
from semres.files import NO_ROOM

_WRONG_PLACE = (errno.EACCES, errno.EPERM, errno.EEXIST, errno.EISDIR, errno.ENOTDIR)


@click.group(
    commands=[
        book.list_notebooks,
        book.run,
        book.build,
        book.sweep,
        measure.measure,
        choices.choices,
        concepts.concepts,
        ask.ask,
        book.data,
    ]
)
@click.version_option(__version__)
def cli() -> None:
    """Generalization against identification: measure your model, or rebuild the book."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with status 2 on bad input, a missing library or a full disk, and 1 when a notebook or the site fails."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # ε and Δ, or labels, in a narrow locale
    try:
        cli(arguments, prog_name="semres")
    except BuildError as error:
        _fail(str(error), 1)
    except InputError as error:
        _fail(str(error), 2)
    except ModuleNotFoundError as error:
        if not error.name or error.name.partition(".")[0] == "semres":
            raise
        _fail(
            f"This needs {error.name.partition('.')[0]}, which is not installed. Install the whole "
            "of semres, not only semres-core: `pip install .` in a clone, or `pip install git+URL`.",
            2,
        )
    except OSError as error:
        if error.errno in NO_ROOM:
            place = f" {error.filename}" if error.filename else ""
            _fail(f"Cannot write{place}: {error.strerror}. Make room, or choose another --out.", 2)
        if error.errno in _WRONG_PLACE and error.filename:
            _fail(
                f"Cannot use {error.filename}: {error.strerror}. Mend that, or give another path.",
                2,
            )
        raise


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    sys.exit(status)
