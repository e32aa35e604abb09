"""`semres list`, `run` and `build`."""

from pathlib import Path

import click

from semres.errors import InputError, listing

FOLDER = click.Path(file_okay=False, path_type=Path)
profile_option = click.option(
    "--profile",
    default="default",
    show_default=True,
    help="One of default, smoke, cpu, paper and published.",
)
parameter_option = click.option(
    "-p", "pairs", nargs=2, multiple=True, metavar="KEY VALUE", help="Set a parameter."
)


def overrides(pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """The values of -p, each name once."""
    from semres.labels import repeated

    if twice := repeated(key for key, _ in pairs):
        raise InputError(f"Parameter {listing(twice)} is given twice. Give it once.")
    return dict(pairs)


@click.command("list")
def list_notebooks() -> None:
    """List the notebooks, with their parameters and defaults."""
    from semres_book.publishing import catalogue
    from semres_book.publishing.parameters import OUT

    for notebook in map(catalogue.load, catalogue.names()):
        click.echo(f"{click.style(notebook.name, bold=True)}: {notebook.title}")
        for parameter in notebook.parameters.values():
            if parameter.name != OUT:
                click.echo(
                    f"    {f'{parameter.name} = {parameter.default!r}':<34} {parameter.help}"
                )


@click.command()
@click.argument("name")
@parameter_option
@profile_option
@click.option("--out", type=FOLDER, default="_runs", show_default=True, help="Output folder.")
@click.option("--record", is_flag=True, help="Replace the book's recorded results with this run.")
@click.option("--dry-run", is_flag=True, help="List the work and what is missing; run nothing.")
def run(
    name: str,
    pairs: tuple[tuple[str, str], ...],
    profile: str,
    out: Path,
    record: bool,
    dry_run: bool,
) -> None:
    """Execute the notebook NAME, and write it and its figures to the output folder."""
    from semres_book.publishing import pipeline

    if dry_run:
        click.echo("\n".join(pipeline.dry_run(name, overrides(pairs), profile, out)))
    else:
        click.echo(pipeline.run(name, overrides(pairs), profile, out, record, click.echo))


@click.command()
@profile_option
@click.option(
    "--out", type=FOLDER, default="_build", show_default=True, help="The site is OUT/html."
)
@click.option(
    "--only", multiple=True, metavar="NAME", help="Execute only this notebook; repeatable."
)
@click.option(
    "--results", type=FOLDER, help="Show your own runs in this folder beside the recorded ones."
)
@click.option(
    "--jobs",
    type=click.IntRange(1),
    help="Notebooks to execute at once. By default one for each core, up to 4; or 1, if any runs "
    "its experiment.",
)
def build(
    profile: str, out: Path, only: tuple[str, ...], results: Path | None, jobs: int | None
) -> None:
    """Execute the notebooks that have changed, and write the site."""
    from semres_book.publishing import pipeline

    click.echo(pipeline.build(profile, out, only, results, click.echo, jobs))
