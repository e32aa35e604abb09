"""`semres measure`."""

from typing import Any

import click

from semres.cli.options import numbers, reading_options


@click.command()
@click.option(
    "--similarity", multiple=True, metavar="FILE", help="A similarity matrix; repeatable."
)
@click.option(
    "--embeddings", multiple=True, metavar="FILE", help="One vector to a row; repeatable."
)
@click.option("--images", metavar="DIR", help="A folder of images, or of class folders.")
@click.option("--texts", metavar="FILE", help="One text to a line, or a CSV with label and text.")
@click.option(
    "--model",
    multiple=True,
    metavar="ID",
    help="timm/NAME, torchvision/NAME, a Hugging Face id or a folder; repeatable.",
)
@click.option(
    "--queries",
    multiple=True,
    metavar="FILE",
    help="Embeddings, texts or images to look up; one for each --embeddings.",
)
@click.option("--layers", metavar="A,B", help="Module names, hidden-state numbers, output or all.")
@click.option(
    "--pooling",
    help="scaled-mean, mean, max, cls, last or flatten (default: the model's own; else "
    "scaled-mean of tokens, mean of maps).",
)
@click.option("--device", help="auto (default), cpu, cuda or mps.")
@click.option("--distance", metavar="FILE", help="The truth, as a distance matrix.")
@click.option("--coordinates", metavar="FILE", help="The truth, as one point to a row.")
@click.option(
    "--period",
    metavar="P",
    callback=numbers(float),
    help="Where coordinates wrap; P,0 wraps one axis of two.",
)
@click.option("--tree", metavar="FILE", help="The truth, as a Newick or Nexus tree.")
@click.option(
    "--labels", metavar="FILE", help="The label of each of the model's rows, one to a line."
)
@click.option(
    "--groups",
    metavar="FILE",
    help="The template or recording day of each row, one to a line; each one's offset is taken out.",
)
@reading_options
@click.option("--shared-only", is_flag=True, help="Leave out labels that only one side has.")
@click.option("--self-similarity", type=float, help="The diagonal of a similarity that has none.")
@click.option(
    "--n", metavar="2,4,8", callback=numbers(int), help="Numbers of items to choose from."
)
@click.option("--kernel", help="cosine (default), raw-cosine, dot, softmax or threshold.")
@click.option(
    "--temperature",
    metavar="T,T",
    callback=numbers(float),
    help="For the softmax kernel: one or several.",
)
@click.option("--threshold", type=float, help="For the threshold kernel: a Euclidean distance.")
@click.option("--level", type=float, help="The score that defines capacity (default 0.75).")
@click.option("--probes", type=int, help="Score this many random probes instead of all.")
@click.option(
    "--tie-tolerance",
    type=float,
    help="As a share of the largest distance, outliers aside (default 1e-6).",
)
@click.option("--seed", type=int, help="Seeds the permutations and samples (default 0).")
@click.option("--details", is_flag=True, help="Print every table, and how to read it.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option("--report", metavar="FILE.html", help="Also write a self-contained report.")
@click.option("--csv", metavar="FILE.csv", help="Also write the scores and fits as one table.")
@click.option("--figures", metavar="DIR", help="Also write every figure as PDF and SVG.")
def measure(
    details: bool,
    as_json: bool,
    report: str | None,
    csv: str | None,
    figures: str | None,
    layers: str | None,
    **options: Any,
) -> None:
    """Place a model on the tradeoff, and estimate its resolution.

    Give one of --similarity, --embeddings, --images and --texts, and one of --distance,
    --coordinates and --tree. With no such truth, --labels or --queries give identification alone.

    Tables may be CSV, TSV, xlsx, Parquet, npy, npz, mat, HDF5, pt or
    safetensors, with up to 100,000 items; FILE:NAME picks a sheet or an array. --columns,
    --label-column, --header, --sep and --decimal apply to every table that they fit, or to one
    input, as in --columns coordinates=x,y.
    """
    from semres import reports
    from semres.measuring import api

    # Refuse a bad name before the work.
    target = reports.report_path(report) if report is not None else None
    table = reports.table_path(csv, options.values()) if csv is not None else None
    folder = reports.figure_folder(figures) if figures is not None else None
    if layers:
        options["layers"] = [layer.strip() for layer in layers.split(",")]
    if len(options["queries"]) == 1:
        (options["queries"],) = options["queries"]
    elif options["queries"] and not options["embeddings"]:
        raise click.UsageError("With --texts or --images, give --queries once.")
    # Click gives None or () for an option that is absent, where `measure` has its own default.
    given = {name: value for name, value in options.items() if value not in (None, ())}
    result = api.measure(**given)
    if as_json:
        click.echo(result.to_json())
    else:
        click.echo(result.details() if details else result)
    if target:
        click.echo(f"Wrote {result.report(target)}", err=True)
    if table:
        click.echo(f"Wrote {reports.save_table(result.table(), table)}", err=True)
    if folder:
        files = reports.save_figures(result.figures(), folder)
        click.echo(f"Wrote {len(files)} files in {folder}", err=True)
