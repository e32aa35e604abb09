"""`semres choices`."""

from typing import Any

import click

from semres.cli.options import numbers, reading_options


def _conditions(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, str] | None:
    """The values that each --where asks of its column."""
    wanted: dict[str, str] = {}
    for text in texts:
        name, equals, values = text.partition("=")
        if not equals:
            raise click.BadParameter(f"{text!r} is not a column and its value, such as phase=test.")
        wanted[name] = f"{wanted[name]},{values}" if name in wanted else values
    return wanted or None


@click.command()
@click.argument("trials", metavar="[FILE]", required=False)
@click.option(
    "--probe",
    metavar="COL",
    help="With a row for each trial: the probe's value. With --confusions: rows or columns.",
)
@click.option("--options", metavar="COL,COL", help="The options' values.")
@click.option("--choice", metavar="COL", help="The chosen value, or the name of its column.")
@click.option("--keys", metavar="K,K", help="What --choice holds for each option, such as f,j.")
@click.option(
    "--period",
    metavar="P",
    callback=numbers(float),
    help="Where values wrap: 360, 180 or 6.2832. For coordinates, one for each axis.",
)
@click.option("--block", metavar="COL", help="The subject or session; intervals are over these.")
@click.option("--by", metavar="COL", help="Fit each condition, and compare them over the blocks.")
@click.option(
    "--where",
    metavar="COL=A,B",
    multiple=True,
    callback=_conditions,
    help="Use only the rows that have one of these values; repeatable.",
)
@click.option(
    "--missing", metavar="A,B", help="What stands for no option or no answer, such as -1."
)
@click.option("--confusions", metavar="FILE", help="Instead of FILE: counts, a probe to a row.")
@click.option("--distance", metavar="FILE", help="The distances between named items, as a matrix.")
@click.option("--coordinates", metavar="FILE", help="The named items, as one point to a row.")
@click.option("--tree", metavar="FILE", help="The named items, as a Newick or Nexus tree.")
@click.option("--shared-only", is_flag=True, help="Leave out labels that only one side has.")
@click.option("--kernel", "kernels", multiple=True, help="Fit only this kernel; repeatable.")
@click.option(
    "--position-bias/--no-position-bias",
    default=True,
    help="Allow for a liking for some positions (default).",
)
@reading_options
@click.option("--details", is_flag=True, help="Print all the findings, tables and notes.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of words and tables.")
@click.option("--report", metavar="FILE.html", help="Also write a self-contained report.")
@click.option("--csv", metavar="FILE.csv", help="Also write the fits as one table.")
def choices(
    details: bool, as_json: bool, report: str | None, csv: str | None, **options: Any
) -> None:
    """Estimate a chooser's resolution from its choices.

    FILE has a row for each option, with the columns trial, distance, and chosen, probability or
    count; block and position are optional. With --probe, --options and --choice it has a row for
    each trial, whose cells are stimulus values or, with --distance, --coordinates or --tree, name
    items. With only --probe, --choice and --period it holds continuous report on a wheel. It may be
    CSV, TSV or xlsx.
    """
    from semres.choices.api import fit_choices
    from semres.reports import report_path, save_table, table_path

    # Refuse a bad name before the work.
    page = report_path(report) if report is not None else None
    table = table_path(csv, options.values()) if csv is not None else None
    # Click gives None or () for an option that is absent, where `fit_choices` has its own default.
    given = {name: value for name, value in options.items() if value not in (None, ())}
    result = fit_choices(**given)
    if as_json:
        click.echo(result.to_json())
    else:
        click.echo(result.details() if details else result)
    if page:
        click.echo(f"Wrote {result.report(page)}", err=True)
    if table:
        click.echo(f"Wrote {save_table(result.table(), table)}", err=True)
