"""A reader's stored runs in the site: finding them, and showing those that no chapter can draw."""

import json
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from semres.errors import InputError
from semres_book.publishing import catalogue, pages, records

_ROWS_SHOWN = 20
_USUAL_CAUSES = (
    "<p>This happens to a run from an earlier release, or with another method than the book's. All its "
    "tables are below. For figures, repeat it with today's <code>{}</code> notebook.</p>"
)


def find(results: Path) -> dict[str, Path]:
    """Runs by their chapters, from an output folder, its `results` folder, or one run's folder."""
    folders: dict[str, Path] = {}
    for pattern in ("run.json", "*/run.json", "results/*/run.json"):
        for file in sorted(results.glob(pattern)):
            run = records.read(file.parent).run
            name = run.get("experiment", run.get("sweep"))
            if name not in [*catalogue.names(), *catalogue.GONE] or name in folders:
                raise InputError(
                    f"{file.parent} is not the one run of a chapter of this book. Move it aside."
                )
            folders[name] = file.parent
    if not folders:
        raise InputError(
            f"There is no run.json in {results}. Give the --out folder of a real `semres run`."
        )
    return folders


def why_no_chapter_draws(name: str) -> str:
    """Why no stored run of the chapter `name` can have figures; empty if one may."""
    if name not in catalogue.names():
        return f"Its chapter is gone. {catalogue.GONE[name]}"
    if "results" not in catalogue.load(name).parameters:
        return "Its chapter draws only the run that it has just made."
    return ""


@dataclass(frozen=True)
class Undrawn:
    """A stored run that is shown as its tables and provenance, with the reason."""

    name: str
    folder: Path
    reason: str

    @cached_property
    def _record(self) -> records.Record:
        return records.read(self.folder)

    @property
    def _place(self) -> str:
        return f"runs/{self.name}"

    def files(self) -> dict[str, bytes]:
        """The run's files as they are stored, by their paths in the site."""
        names = records.files_of(self.folder)
        return {f"{self._place}/{name}": (self.folder / name).read_bytes() for name in names}

    def page(self) -> NotebookNode:
        """All that the run holds is put in as HTML, so that no text of it is taken for markup."""
        run = dict(self._record.run)
        listed, method = run.pop("tables"), run.pop("method", None)
        reason = self.reason.replace(str(self.folder.resolve()), self.folder.name)
        parts = [f"<p><b>This run has no figures.</b> {escape(reason)}</p>"]
        if not why_no_chapter_draws(self.name):
            parts.append(_USUAL_CAUSES.format(self.name))
        for name, table in self._record.tables.items():
            address = f"../{self._place}/{quote(Path(listed[name]['file']).name)}"
            shown = table.head(_ROWS_SHOWN).to_html(index=False, border=0, na_rep="–")
            parts.append(
                f"<h2>Table {escape(name)}</h2><p>{min(len(table), _ROWS_SHOWN)} of {len(table):,} "
                f'rows. <a href="{address}">Download them all.</a></p>'
                f'<div class="result-table">{shown}</div>'
            )
        parts += [
            "<h2>Method</h2>",
            f"<pre>{escape(str(method))}</pre>" if method else "<p>Its text was not recorded.</p>",
            f"<h2>Provenance</h2><pre>{escape(json.dumps(run, indent=2))}</pre>",
        ]
        html = f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
        body = new_code_cell(
            "# The stored run",  # a cell with no source would be left out
            metadata={"tags": ["remove-input"]},
            outputs=[new_output("display_data", {"text/html": html})],
        )
        return pages.numbered([new_markdown_cell(f"# `{self.name}`: your run"), body], {})
