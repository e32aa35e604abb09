"""The section that ends every chapter: how to install the book, rerun it and change a parameter."""

from contextlib import suppress

from semres.errors import InputError
from semres_book.publishing import origin
from semres_book.publishing.catalogue import Notebook

_HEADING = "## Run it yourself"


def on_the_site(notebook: Notebook) -> str:
    """The section for a chapter's page, as MyST."""
    name = notebook.name
    links = [
        f"{{download}}`Download this notebook <../downloads/{name}.ipynb>`",
        *(f"[{text}]({address})" for text, address in origin.links(name).items()),
    ]
    run = f"semres run {name}"
    commands = [f"pip install {origin.ARCHIVE}", run]
    explained = f"The second command writes `_runs/{name}.ipynb`."
    if "source" in notebook.parameters:
        run += " --profile cpu"
        commands.append(f"{run} --dry-run")
        explained = (
            f"The second command draws the recorded results into `_runs/{name}.ipynb`. "
            "`--profile cpu` really runs the experiment, and `--dry-run` first says what that needs."
        )
    if change := _example_change(notebook):
        commands.append(f"{run} -p {change}")
    return "\n\n".join(
        [
            _HEADING,
            " · ".join(links),
            f'To install the book, save <a href="../{origin.ARCHIVE}">its source</a>. '
            "It needs Python 3.11 or later.",
            "\n".join(["```bash", *commands, "```"]),
            f"{explained} `-p` changes any of the *Parameters* at the top of this page. "
            '<a href="../guide/running.html">The guide</a> has the rest.',
        ]
    )


def in_jupyter() -> str:
    """The section for a downloaded notebook, as plain Markdown."""
    source = f"git+{origin.repository()}" if origin.repository() else origin.ARCHIVE
    where = "" if origin.repository() else " That file is on the book's site."
    return (
        f"{_HEADING}\n\nThe kernel needs the package: `pip install {source}`.{where} Change a value "
        "in the cell of parameters, and run all cells. The book's page *Building and rerunning* has "
        "the rest."
    )


def _example_change(notebook: Notebook) -> str:
    """The name of the first numeric parameter, and another value in its range."""
    for name, parameter in notebook.parameters.items():
        if isinstance(parameter.default, int | float) and parameter.kind != "bool":
            for value in (parameter.default * 2 or 1, parameter.default / 2):
                with suppress(InputError):
                    return f"{name} {parameter.checked(value)}"
    return ""
