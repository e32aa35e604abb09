"""Options that several commands have."""

from collections.abc import Callable

import click

Numbers = list[float] | None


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
