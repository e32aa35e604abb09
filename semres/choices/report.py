"""The HTML report of fitted choices."""

import matplotlib as mpl

from semres.choices import figures, summary
from semres.choices.results import Results
from semres.plots.theme import STYLE
from semres.reports.pages import data_uri, render


def html(result: Results) -> str:
    """The page. The template escapes every label and name."""
    with mpl.rc_context(STYLE):
        kernels = data_uri(figures.kernels(result)[0]) if result.fits else None
        checks = {
            by: data_uri(figures.check(result, by)[0])
            for by, cells in result.checks.groupby("by", sort=False)
            if len(cells) > 1
        }
    return render(
        "choices/report.jinja",
        "choices",
        findings=summary.findings(result),
        notes=result.notes,
        kernels=kernels,
        tables=summary.tables(result),
        checks=checks,
        cautions=summary.cautions(result),
    )
