"""`semres concepts`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--model",
    default="timm/resnet18.a1_in1k",
    show_default=True,
    metavar="ID",
    help="timm/NAME, torchvision/NAME, a Hugging Face id or a folder.",
)
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 0.5),
    default=0.05,
    show_default=True,
    help="Accuracy that a description may give up.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seeds the splits."
)
@click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda or mps.")
@click.option(
    "--details", is_flag=True, help="Print every table and note, and what the words mean."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option("--report", metavar="FILE.html", help="Also write a self-contained report.")
def concepts(
    folder: Path,
    model: str,
    tolerance: float,
    seed: int,
    device: str,
    details: bool,
    as_json: bool,
    report: str | None,
) -> None:
    """How many attributes describe each concept? DIR has a folder of images for each."""
    import semres.concepts.report as words
    from semres.concepts.folder import describe_folder
    from semres.reports import report_path, write_report

    target = report_path(report) if report is not None else None
    result = describe_folder(folder.expanduser(), model, tolerance, seed, device)
    as_text = words.details if details else words.summary
    click.echo(result.to_json() if as_json else as_text(result))
    if target:
        click.echo(f"Wrote {write_report(target, words.concepts_html(result))}", err=True)
