"""A notebook as readers get it: today's prose around the outputs of a stored run."""

from copy import deepcopy

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from semres.publishing.cache import Job
from semres.publishing.catalogue import Notebook

_INJECTED = "injected-parameters"


def merged(job: Job) -> NotebookNode:
    """The current source with the run's outputs, less its progress bars and local paths."""
    executed = nbformat.read(job.executed, as_version=4)
    runs = (c for c in executed.cells if c.cell_type == "code" and _INJECTED not in c.metadata.tags)
    cells = []
    for cell in deepcopy(job.notebook.source.cells):
        cells.append(cell)
        if cell.cell_type != "code":
            continue
        run = next(runs)
        cell.execution_count = run.execution_count
        cell.outputs = [output for output in run.outputs if output.get("name") != "stderr"]
        if "parameters" in cell.metadata.get("tags", []) and job.settings:
            lines = [
                "# Parameters",
                *(f"{name} = {value!r}" for name, value in job.settings.items()),
            ]
            cells.append(new_code_cell("\n".join(lines), metadata={"tags": [_INJECTED]}))
    metadata = {key: executed.metadata[key] for key in ("kernelspec", "language_info")}
    return _numbered(cells, metadata)


def for_site(job: Job, notebook: NotebookNode) -> NotebookNode:
    """The `merged` notebook, with the folds labelled and a link to download the notebook."""
    page = deepcopy(notebook)
    name = job.notebook.name
    for cell in page.cells:
        if "parameters" in cell.metadata.get("tags", []):
            cell.metadata.tags.append("hide-input")
            cell.metadata.mystnb = {
                "code_prompt_show": "Parameters",
                "code_prompt_hide": "Parameters",
            }
    link = (
        f"{{download}}`Download this notebook <../downloads/{name}.ipynb>`, or run it with "
        f"`semres run {name}`."
    )
    return _numbered([*page.cells, new_markdown_cell(f"---\n\n{link}")], page.metadata)


def for_own_run(job: Job) -> NotebookNode:
    """The same chapter drawn from a reader's run, to stand beside the recorded one."""
    page = for_site(job, merged(job))
    notice = (
        f"# {job.notebook.title}: your run\n\n```{{note}}\nThe figures, numbers and verdicts here come "
        "from your run. The prose and captions were written for "
        f"{{doc}}`the recorded one <{job.notebook.name}>`.\n```"
    )
    page.cells[0].source = notice + "\n" + page.cells[0].source.partition("\n")[2]
    # The injected cell would show a local path, and the last one offers the recorded run's notebook.
    cells = [cell for cell in page.cells[:-1] if _INJECTED not in cell.metadata.get("tags", [])]
    return _numbered(cells, page.metadata)


def placeholder(notebook: Notebook) -> NotebookNode:
    """The page of a chapter that `--only` left out, and that has no current run."""
    text = f"# {notebook.title}\n\nThis build did not execute this chapter. Run `semres build`."
    return _numbered([new_markdown_cell(text)], {})


def _numbered(cells: list[NotebookNode], metadata: dict[str, object]) -> NotebookNode:
    """Fixed cell ids, so that an unchanged book gives an unchanged file."""
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return new_notebook(cells=cells, metadata=metadata)
