"""The figures of a measurement with their captions, and the HTML report that shows them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import matplotlib as mpl
from matplotlib.figure import Figure

from semres.measuring import comparison_figures, figures, summary
from semres.measuring.findings import finding
from semres.measuring.results import Results
from semres.plots.theme import STYLE
from semres.reports.pages import data_uri, render

_MOST_PLANES = 3  # of a lone representation, one for each n; one of several gets the first n only
_MOST_UNFOLDED = 3


@dataclass(frozen=True)
class Captioned:
    """A figure, a name for its file, and words for those who can and cannot see it."""

    name: str
    figure: Figure
    alt: str
    caption: str


def all_figures(result: Results) -> dict[str, Figure]:
    """The report's figures by name."""
    with mpl.rc_context(STYLE):
        drawn = list(_comparisons(result))
        for place in range(len(result.representations)):
            drawn += _figures_of_one(result, place)
    return {one.name: one.figure for one in drawn}


def html(result: Results) -> str:
    """The page. The template escapes every label and name."""
    sections = [
        {
            "name": representation.name,
            "kernel": summary.kernel_words(representation),
            "figures": _figures_of_one(result, place),
            "parts": summary.details(result, representation),
        }
        for place, representation in enumerate(result.representations)
    ]
    with mpl.rc_context(STYLE):  # the figures are drawn as the template reaches them
        return render(
            "measuring/report.jinja",
            "measure",
            finding=finding(result),
            inputs=summary.inputs(result),
            notes=result.warnings,
            comparisons=list(_comparisons(result)),
            comparison_tables=summary.comparison(result),
            sections=sections,
            folded=len(sections) > _MOST_UNFOLDED,
            symbols=summary.symbols(result),
            cautions=summary.cautions(result),
            data_uri=data_uri,
        )


def _comparisons(result: Results) -> Iterator[Captioned]:
    """The figures of several representations."""
    everything = result.representations
    if len(everything) == 1:
        return
    has_intervals = len(everything[0].replicates.p_s) > 0
    models = _key(list(dict.fromkeys(one.model for one in everything)))
    has_depth = comparison_figures.has_depth(result)
    if has_depth:
        bands = ", with 95% intervals" if has_intervals else ""
        for task, title in (("p_s", "Generalization"), ("p_i", "Identification")):
            figure, _ = comparison_figures.against_depth(result, task)
            alt = f"{title} against depth"
            caption = f"{alt}{bands}. Each model has one colour.{models}"
            yield Captioned(f"depth_{task}", figure, alt, caption)

    caption = "Each representation" + (", with its 95% intervals." if has_intervals else ".")
    if len({one.temperature for one in everything}) > 1:
        caption += " A line runs through the temperatures, and ends at the large dot."
    elif has_depth:
        caption += " A line runs through a model's layers, and ends at the large dot."
    figure, _ = comparison_figures.together_on_the_plane(result)
    yield Captioned("plane", figure, "All representations on the plane", caption + models)

    sweeps = comparison_figures.sweeps(result)
    curves = sum(map(len, sweeps.values()))
    if curves > 1:
        shading = " Deeper layers are darker." if curves > len(sweeps) else ""
        yield Captioned(
            "thresholds",
            comparison_figures.threshold_curves(result)[0],
            "Generalization against ball mass for every representation",
            "Each representation, thresholded so that a share b of the items counts as similar. The "
            f"dashed line is a step kernel on the truth.{shading}{_key(list(sweeps))}",
        )


def _figures_of_one(result: Results, place: int) -> Iterator[Captioned]:
    """The planes and the profile of one representation, whose number ends their names."""
    representation = result.representations[place]
    planes = _MOST_PLANES if len(result.representations) == 1 else 1
    described = ""
    for column, n in enumerate(result.n[:planes]):
        caption = figures.plane_caption(result, representation, column)
        yield Captioned(
            f"plane_n{n}_{place}",
            figures.on_the_plane(result, representation, column)[0],
            f"The scores for {n} items on the plane, beside their references",
            f"The same for {n} items." if caption == described else caption,
        )
        described = caption
    fitted = " The lines are the fitted kernels." if representation.fits else ""
    yield Captioned(
        f"profile_{place}",
        figures.similarity_profile(representation)[0],
        "Mean similarity against true distance",
        "Similarity between different samples against their true distance: the mean, and one "
        f"standard deviation.{fitted}",
    )


def _key(names: Sequence[str]) -> str:
    """The whole names behind those that a legend shortens or numbers."""
    drawn = zip(comparison_figures.drawn_names(names, "model"), names, strict=True)
    return "".join(f" “{short}” is {name}." for short, name in drawn if short != name)
