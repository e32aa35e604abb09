"""`semres data list` and `fetch`."""

import click

from semres.errors import unknown


@click.group()
def data() -> None:
    """List or download data sets. They are kept under SEMRES_DATA."""


@data.command("list")
def list_data() -> None:
    """Show each data set, and whether it is here."""
    from semres.inputs.datasets import DATA_SETS
    from semres.paths import data_home

    click.echo(f"In {data_home()}:")
    for name, one in DATA_SETS.items():
        state = (
            "present"
            if not one.missing()
            else "can be fetched"
            if one.download
            else "see the guide"
        )
        click.echo(f"  {name:<15} {state:<15} {one.what}")


@data.command()
@click.argument("name")
def fetch(name: str) -> None:
    """Download the data set NAME, and check it."""
    from semres.inputs import downloads
    from semres.inputs.datasets import DATA_SETS

    if name not in DATA_SETS:
        raise unknown("data set", name, DATA_SETS)
    click.echo(downloads.fetch(DATA_SETS[name]))
