"""`semres ask`."""

from pathlib import Path
from shlex import quote

import click

from semres.cli.options import numbers


@click.command()
@click.option(
    "--model",
    required=True,
    metavar="ID",
    help="A Hugging Face id, a folder, a served name, or simulated:RESOLUTION:NOISE.",
)
@click.option(
    "--values",
    required=True,
    metavar="LIST|FILE",
    help="Such as 5,7.5,10 or 10..200/5 or 08:30=8.5,09:00=9; or a file with one to a line.",
)
@click.option(
    "--item", required=True, metavar="TEMPLATE", help="One option, with {name} and {value}."
)
@click.option("--question", required=True, metavar="TEMPLATE", help="The question, with {probe}.")
@click.option("--system", default="", metavar="TEXT", help="A chat model's system message.")
@click.option("--names", metavar="A,B", help="What the options are called (default: letters).")
@click.option(
    "--n",
    default="2,4",
    show_default=True,
    metavar="2,4",
    callback=numbers(int),
    help="Numbers of options.",
)
@click.option(
    "--sets",
    type=click.IntRange(1),
    default=50,
    show_default=True,
    help="Sets of options for each n; each makes 2n trials.",
)
@click.option("--period", type=float, metavar="P", help="Where the values wrap, such as 24 hours.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seeds the sets."
)
@click.option(
    "--scoring",
    type=click.Choice(["likelihood", "generate"]),
    help="Score each name (a local model's default), or read a reply (an endpoint's).",
)
@click.option("--endpoint", default="", metavar="URL", help="An OpenAI-compatible server.")
@click.option(
    "--timeout",
    type=click.FloatRange(0.01, 86400),
    default=120,
    show_default=True,
    help="Seconds to wait for its reply.",
)
@click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda or mps.")
@click.option("--out", type=Path, metavar="FILE.csv", help="The table of trials.")
@click.option("--dry-run", is_flag=True, help="Show a prompt and the number of trials, and stop.")
def ask(
    model: str,
    values: str,
    item: str,
    question: str,
    system: str,
    names: str | None,
    n: list[int],
    sets: int,
    period: float | None,
    seed: int,
    scoring: str | None,
    endpoint: str,
    timeout: float,
    device: str,
    out: Path | None,
    dry_run: bool,
) -> None:
    """Ask a language model which of several values is nearest, in your own words.

    It writes a table for `semres choices`. The same command resumes a run that was stopped.
    """
    from semres.models.asking import (
        LETTERS,
        SubjectOptions,
        TrialPlan,
        ask_into,
        read_values,
        require_csv,
    )

    called = LETTERS if names is None else [name.strip() for name in names.split(",")]
    plan = TrialPlan(read_values(values), item, question, system, called, n, sets, period, seed)
    scoring = scoring or ("generate" if endpoint else "likelihood")
    if out:
        require_csv(out)
    if dry_run:
        given = plan.values.numbers
        first = next(plan.batches())[0].question
        click.echo(
            f"{plan.count:,} trials on {len(given):,} values from {given.min():g} to "
            f"{given.max():g}, for {model}, scored by {scoring}. The first:\n\n"
            f"{first.as_one_message.strip()}\n\nThe nearest is {first.right_answer}."
        )
        return
    if not out:
        raise click.UsageError("Give --out FILE.csv for the table, or --dry-run.")
    out = out.expanduser()
    said = ask_into(out, plan, SubjectOptions(model, scoring, endpoint, timeout, device))
    click.echo("\n".join([*said, f"Next: semres choices {quote(str(out))}"]))
