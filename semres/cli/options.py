"""Options that several commands have."""

from collections.abc import Callable
from typing import TypeVar

import click

Numbers = list[float] | None
Command = TypeVar("Command", bound=Callable[..., object])

_READING_OPTIONS = [
    ("--columns", "A,B", "The data columns; A:B is a range."),
    ("--label-column", "NAME", "The column of labels; none matches rows by position."),
    ("--header", "yes|no", "Whether the first row names the columns."),
    ("--transpose", "INPUT", "An input whose items are in columns, such as embeddings."),
    ("--sep", "S", "The delimiter of text files: one character, tab or space."),
    ("--decimal", "D", "The decimal mark of text files: . or ,"),
]


def reading_options(command: Command) -> Command:
    """Add the options that settle how a table is read. The repeats of each make one list."""

    def joined(_context: click.Context, _option: click.Parameter, values: tuple[str]) -> str | None:
        return ",".join(values) or None

    for flag, metavar, description in reversed(_READING_OPTIONS):
        option = click.option(
            flag, metavar=metavar, multiple=True, callback=joined, help=description
        )
        command = option(command)
    return command


def numbers(
    kind: Callable[[str], float],
) -> Callable[[click.Context, click.Parameter, str | None], Numbers]:
    """A callback that reads an option such as 2,4,8."""

    def convert(_context: click.Context, _option: click.Parameter, text: str | None) -> Numbers:
        try:
            return None if text is None else [kind(part) for part in text.split(",")]
        except ValueError:
            wanted = "whole numbers" if kind is int else "numbers"
            raise click.BadParameter(
                f"{text!r} is not a list of {wanted}, such as 2,4,8."
            ) from None

    return convert
