"""What a notebook uses to check its parameters and to put figures and numbers on its page."""

import ast
import re
import shutil
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from IPython.display import HTML, Image, Markdown, display
from matplotlib.figure import Figure
from myst_nb import glue

from semres.errors import InputError, listing
from semres.experiments.definition import Experiment, P, as_parameters
from semres.experiments.findings import Evidence
from semres.experiments.outcome import CHECKPOINTS, Checkpoints, Outcome
from semres.files import digest, fingerprint, write_atomically
from semres.paths import PACKAGE
from semres.plots.theme import encoded, use_theme
from semres.publishing import claims, gathered, records
from semres.publishing.parameters import checked, declared
from semres.released import Settings

_COMPUTING = ("theory", "scoring", "inputs", "concepts", "models", "diagnostics", "experiments")
_PRESENTING = ("figures.py", "evidence.py")  # files of a chapter that change no table


class Chapter:
    """Call with `globals()` in the cell after `parameters`.

    Plain papermill passes `[2,3]` and `false` as text and only warns of a misspelt name, so the
    values are converted and checked here, in place, before any work.
    """

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        self.name = name
        values, defaults = _checked_settings(name, namespace)
        self.settings = Settings(values)
        self.changed = {k: v for k, v in self.settings.items() if v != defaults[k] and k != "out"}
        self.is_real = namespace.get("source") == "run"
        namespace.update(self.settings)
        self.out = Path(namespace["out"]) if namespace.get("out") else None
        self.evidence: dict[str, Evidence] = {}
        use_theme()
        warnings.filterwarnings("ignore", "IProgress not found")  # text bars serve as well

    def parameters(self, kind: type[P]) -> P:
        """The notebook's checked values, as the chapter's dataclass."""
        return as_parameters(kind, self.settings)

    def tables(self, experiment: Experiment[P]) -> tuple[dict[str, pd.DataFrame], P]:
        """The experiment's tables, fresh or stored, and the parameters that made them."""
        kind = experiment.parameters
        record = self.results(lambda kept: experiment.run(kept, self.parameters(kind)))
        return record.tables, as_parameters(kind, record.run["parameters"])

    def results(self, experiment: Callable[[Checkpoints], Outcome]) -> records.Record:
        """Run the experiment if `source` is "run", or else open a stored run; then say which."""
        own = self.settings.get("results")
        if self.is_real and own:
            raise InputError(
                "`results` draws a stored run, and `source run` makes one. Choose one."
            )
        if self.is_real:
            record = self._run(experiment)
        elif ignored := self.changed.keys() - {"device", "needs_gpu", "results"}:
            raise InputError(
                f"{listing(sorted(ignored))} cannot change a recorded result. To run the experiment, "
                "add `-p source run` or `--profile cpu`."
            )
        else:
            record = gathered.as_one_run(
                records.read(Path(own) if own else records.committed(self.name))
            )
            if record.run.get("experiment") != self.name:
                raise InputError(f"{own} is not a run of {self.name!r}. Give that run's folder.")
        run = record.run
        origin = "made for this page" if self.is_real else "recorded"
        self.say(
            f"**These results were {origin}** on {run['date']}, on {run['device']}, in "
            f"{run['seconds'] / 60:.1f} minutes. To repeat the run:\n\n```bash\n{run['command']}\n```"
        )
        return replace(record, run=run | {"parameters": Settings(run["parameters"])})

    def _run(self, experiment: Callable[[Checkpoints], Outcome]) -> records.Record:
        if self.settings.get("needs_gpu"):
            from semres.models.devices import usable_device

            usable_device(self.settings)
        parameters = {
            key: value
            for key, value in self.settings.items()
            if key not in ("out", "source", "results")
        }
        code = [
            fingerprint(path)
            for layer in _COMPUTING
            for path in sorted((PACKAGE / layer).rglob("*.py"))
            if path.name not in _PRESENTING
        ]
        with TemporaryDirectory() as scratch:
            out = self.out or Path(scratch)
            # Checkpoints serve only the same parameters and the same code.
            kept = out / CHECKPOINTS / self.name
            start = time.perf_counter()
            outcome = experiment(Checkpoints(kept / digest([parameters, code], 20)))
            run = records.describe(
                self.name, parameters, self.changed, outcome, time.perf_counter() - start
            )
            records.write(out / "results" / self.name, outcome.tables, run)
            shutil.rmtree(kept, ignore_errors=True)
            return records.read(out / "results" / self.name)

    def figure(self, key: str, figure: Figure, numbers: pd.DataFrame) -> None:
        """Glue a figure under `key`; with `out` set, write it as PNG and PDF, and its numbers."""
        png = encoded(figure, "png")
        glue(key, Image(png))
        if self.out:
            stem = self.out / "figures" / self.name / key
            write_atomically(stem.with_suffix(".png"), png)
            write_atomically(stem.with_suffix(".pdf"), encoded(figure, "pdf"))
            write_atomically(
                stem.with_suffix(".csv"), records.without_formulas(numbers).to_csv(index=False)
            )

    def claim(
        self, key: str, found: str, scale: str, stand_ins: Sequence[str] = (), **measures: Any
    ) -> None:
        """Give the claims page what was found on one claim, and the numbers for its criterion."""
        self._keep({key: Evidence.of(found, scale, stand_ins, measures)})

    def verdicts(self, evidence: Mapping[str, Evidence] | None = None) -> None:
        """Give the claims page this evidence, and show the verdict on each of the chapter's claims."""
        self._keep(evidence or {})
        self.say(claims.as_list(self.evidence))

    def _keep(self, evidence: Mapping[str, Evidence]) -> None:
        self.evidence |= evidence
        if self.out:
            claims.write(self.out / claims.FOLDER / self.name, self.evidence)

    def quote(self, **values: object) -> None:
        """Glue values for the prose to quote. Floats get three decimals."""
        for key, value in values.items():
            glue(key, f"{value:.3f}" if isinstance(value, float) else str(value), display=False)

    def say(self, text: object) -> None:
        """Show a computed sentence as prose."""
        display(Markdown(str(text)))

    def table(self, table: pd.DataFrame, digits: int = 3) -> None:
        """Show a table, without its index."""
        formatted = table.to_html(
            index=False, border=0, float_format=f"{{:.{digits}f}}".format, na_rep="–"
        )
        formatted = re.sub(r"(?i)\bp_([si])(?:_(\w+))?\b", _subscripted, formatted)
        display(HTML(f'<div class="result-table">{formatted}</div>'))


def _subscripted(match: re.Match[str]) -> str:
    """A column named p_s_raw_cosine, as a reader would write it."""
    return f"<i>p<sub>{match[1].upper()}</sub></i> {(match[2] or '').replace('_', ' ')}".strip()


def _script_cells(namespace: dict[str, Any]) -> list[str]:
    script = namespace.get("__file__")
    return (
        Path(script).read_text(encoding="utf-8").replace("\n# %%", "\n# %%#").split("\n# %%")
        if script
        else []
    )


def _checked_settings(
    name: str, namespace: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """(values, defaults), from the cells that have run or, for a plain script, from its source."""
    injected: list[str] = []
    for cell in reversed(namespace.get("In") or _script_cells(namespace)):
        if cell.startswith("# Parameters\n"):
            assignments = [node for node in ast.parse(cell).body if isinstance(node, ast.Assign)]
            injected = [ast.unparse(node.targets[0]) for node in assignments]
        elif "\nout: str =" in f"\n{cell}":
            parameters = declared(cell)
            values = checked(
                parameters, {key: namespace[key] for key in [*parameters, *injected]}, name
            )
            return values, {key: one.default for key, one in parameters.items()}
    raise InputError(
        f"Chapter {name!r} cannot find its parameters. Declare them in an earlier cell that ends "
        'with `out: str = ""`, run that cell first, and pass `globals()`.'
    )
