"""`semres sweep`."""

from pathlib import Path
from typing import Any

import click

from semres.cli.book import FOLDER, overrides, parameter_option, profile_option
from semres.errors import InputError


@click.command()
@click.argument("name")
@click.option(
    "--grid", multiple=True, required=True, metavar="KEY=V1,V2", help="An axis; repeatable."
)
@parameter_option
@profile_option
@click.option("--out", type=FOLDER, default="_runs", show_default=True, help="Output folder.")
@click.option(
    "--executor", type=click.Choice(["local", "slurm"]), default="local", show_default=True
)
@click.option(
    "--jobs",
    type=click.IntRange(1),
    help="Points at once. By default 256 on Slurm; here, as for `semres build`.",
)
@click.option(
    "--time", "minutes", type=click.IntRange(1), help="Slurm: minutes for a point (default 60)."
)
@click.option("--gpus", type=click.IntRange(0), help="Slurm: GPUs for a point.")
@click.option("--cpus", type=click.IntRange(1), help="Slurm: cores for a point.")
@click.option("--memory", metavar="16G", help="Slurm: memory for a point.")
@click.option("--partition", help="Slurm: the partition.")
@click.option("--account", help="Slurm: the account to charge.")
@click.option("--qos", help="Slurm: the quality of service.")
@click.option("--record", is_flag=True, help="Replace the book's recorded results with this sweep.")
def sweep(
    name: str,
    grid: tuple[str, ...],
    pairs: tuple[tuple[str, str], ...],
    profile: str,
    out: Path,
    executor: str,
    jobs: int | None,
    record: bool,
    **resources: Any,
) -> None:
    """Execute the notebook NAME at every point of a grid, and gather its tables."""
    from semres_book.publishing import sweeps

    resources = {key: value for key, value in resources.items() if value is not None}
    if resources and executor == "local":
        raise InputError(
            "--time, --gpus, --cpus, --memory, --partition, --account and --qos need "
            "--executor slurm."
        )
    slurm = sweeps.Slurm(**resources) if executor == "slurm" else None
    click.echo(
        sweeps.sweep(name, grid, overrides(pairs), profile, out, jobs, slurm, click.echo, record)
    )
