"""The HTML report of a measurement, and its figures. Each is one panel, which a phone can show."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType

from semres.measuring import summary
from semres.measuring.results import Curve, Pair, Representation, Results, ends_of
from semres.plots.theme import (
    BLACK,
    COLOUR,
    GREY,
    LABEL,
    SERIES,
    STYLE,
    Drawn,
    escape_label,
    plane,
    shades,
    shared_legend,
)
from semres.reports import Captioned, panel, render
from semres.scoring.kernels import KERNELS
from semres.theory import region

_MODEL = COLOUR["circle"]
_MOST_PLANES = 3  # of a lone representation, one for each n; one of several gets the first n only
_MOST_UNFOLDED = 3
_LONGEST_NAME = 40  # characters in a legend of one column
_LONGEST_TICK = 12
_MOST_TICKS = 13
_MOST_TICK_LETTERS = 32  # across the axis; more are slanted
_LINES = ("-", "--", ":", "-.")
_TITLES = {"p_s": "Generalization", "p_i": "Identification", "top1": "The best match"}
_TOP1 = "best match, top-1"
_BOUND = "No model with this floor passes the blue line; a threshold can, since it has none."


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
            "parts": summary.tables_of_one(result, representation),
        }
        for place, representation in enumerate(result.representations)
    ]
    with mpl.rc_context(STYLE):  # the figures are drawn as the template reaches them
        return render(
            "measuring/report.jinja",
            "measure",
            has_truth=result.has_truth,
            findings=summary.findings(result),
            inputs=summary.inputs(result),
            notes=result.warnings,
            comparisons=list(_comparisons(result)),
            comparison_tables=summary.comparison(result),
            sections=sections,
            folded=len(sections) > _MOST_UNFOLDED,
            symbols=summary.symbols(result),
            cautions=summary.cautions(result),
        )


def _comparisons(result: Results) -> Iterator[Captioned]:
    """The figures of several representations."""
    everything = result.representations
    if len(everything) == 1:
        return
    has_intervals = len(everything[0].replicates.p_i) > 0
    models = _name_key(list(dict.fromkeys(one.model for one in everything)))
    has_depth = any(len(layers) > 1 for layers in _by_model_and_temperature(result).values())
    bands = ", with 95% intervals" if has_intervals else ""
    if has_depth:
        for task in ("p_s", "p_i") if result.has_truth else ("top1",):
            figure, _ = against_depth(result, task)
            alt = f"{_TITLES[task]} against depth"
            caption = f"{alt}{bands}. Each model has one colour.{models}"
            yield Captioned(f"depth_{task}", figure, alt, caption)
    if not result.has_truth:
        if not has_depth:
            names = _name_key([one.name for one in everything])
            curves_by_name = [(one.name, one, "top1") for one in everything]
            alt = "The best match of every representation against the number of items"
            yield Captioned("top1", against_n(result, curves_by_name), alt, f"{alt}{bands}.{names}")
        return

    caption = "Each representation" + (", with its 95% intervals." if has_intervals else ".")
    if len({one.temperature for one in everything}) > 1:
        caption += " A line runs through the temperatures, and ends at the large dot."
    elif has_depth:
        caption += " A line runs through a model's layers, and ends at the large dot."
    figure, _ = together_on_the_plane(result)
    yield Captioned("plane", figure, "All representations on the plane", caption + models)

    sweeps = _sweeps_by_colour(result)
    curves = sum(map(len, sweeps.values()))
    if curves > 1:
        shading = " Deeper layers are darker." if curves > len(sweeps) else ""
        yield Captioned(
            "thresholds",
            threshold_curves(result)[0],
            "Generalization against ball mass for every representation",
            "Each representation, thresholded so that a share b of the items counts as similar. The "
            f"dashed line is a step kernel on the truth.{shading}{_name_key(list(sweeps))}",
        )


def _figures_of_one(result: Results, place: int) -> Iterator[Captioned]:
    """The planes and the profile of one representation, whose number ends their names."""
    representation = result.representations[place]
    if not result.has_truth:
        rules = [(_TOP1, representation, "top1"), ("Luce's rule, p_I", representation, "p_i")]
        alt = "Identification under both rules against the number of items"
        bands = ", with 95% intervals" if len(representation.top1_replicates) else ""
        yield Captioned(f"identification_{place}", against_n(result, rules), alt, f"{alt}{bands}.")
        return
    planes = _MOST_PLANES if len(result.representations) == 1 else 1
    described = ""
    for column, n in enumerate(result.n[:planes]):
        caption = " ".join(mark.meaning for mark in _marks(result, representation, column))
        yield Captioned(
            f"plane_n{n}_{place}",
            on_the_plane(result, representation, column)[0],
            f"The scores for {n} items on the plane, beside their references",
            f"The same for {n} items." if caption == described else caption,
        )
        described = caption
    fitted = " The lines are the fitted kernels." if representation.fits else ""
    yield Captioned(
        f"profile_{place}",
        similarity_profile(representation)[0],
        "Mean similarity against true distance",
        "Similarity between different samples against their true distance: the mean, and one "
        f"standard deviation.{fitted}",
    )


def _name_key(names: Sequence[str]) -> str:
    """The whole names behind those that a legend shortens or numbers."""
    drawn = zip(_legend_names(names, "model"), names, strict=True)
    return "".join(f" “{short}” is {name}." for short, name in drawn if short != name)


@dataclass(frozen=True)
class _Mark:
    """A curve or a point on the plane."""

    label: str
    meaning: str  # a sentence for the caption
    style: str  # Matplotlib's format string
    colour: str
    p_s: np.ndarray
    p_i: np.ndarray


def on_the_plane(result: Results, representation: Representation, column: int = 0) -> Drawn:
    """A representation and its references on the (p_S, p_I) plane, at `result.n[column]`."""
    marks = _marks(result, representation, column)
    figure, axes = panel(legend_rows=(len(marks) + 1) // 2)
    for mark in marks:
        face = _MODEL if mark.label in ("model", "best threshold") else "none"
        axes.plot(
            mark.p_s,
            mark.p_i,
            mark.style,
            color=mark.colour,
            mfc=face,
            ms=7,
            lw=1.3,
            label=mark.label,
        )
    _draw_intervals(axes, representation, column, BLACK)
    plane(axes, f"$n$ = {result.n[column]}")
    shared_legend(figure, 2)
    tables = [
        pd.DataFrame({"n": result.n[column], "curve": mark.label, "p_s": mark.p_s, "p_i": mark.p_i})
        for mark in marks
    ]
    return figure, pd.concat(tables)


def _draw_intervals(
    axes: Axes, representation: Representation, column: int, colour: object
) -> None:
    """A cross through a representation's point, as wide and tall as its intervals."""
    interval = representation.interval
    axes.plot(interval.p_s[:, column], [representation.p_i[column]] * 2, color=colour, lw=1)
    axes.plot([representation.p_s[column]] * 2, interval.p_i[:, column], color=colour, lw=1)


def _marks(result: Results, one: Representation, column: int) -> list[_Mark]:
    """The points and curves that this representation has."""
    bars = ", with its 95% intervals" if len(one.replicates.p_s) else ""
    best = Pair(one.best["p_s"], one.best["p_i"]) if one.best else None
    bound = None
    if one.bound and result.n[column] == 2:
        edge = region.outline(one.bound["least_ratio"])
        bound = Pair(*(np.outer(scores, np.ones(len(result.n))) for scores in (edge.p_s, edge.p_i)))
    grey, blue = COLOUR["step"], COLOUR["frontier"]
    candidates: list[tuple[Representation | Pair | Curve | None, str, str, str, str]] = [
        (one, "model", "o", BLACK, f"The filled dot is the model{bars}."),
        (one.raw_cosine, "raw cosine", "o", BLACK, "The hollow dot is the model without centring."),
        (one.null, "null", "x", BLACK, "The cross is its score with shuffled labels."),
        (result.ceiling, "ceiling", "^", BLACK, "The triangle is a perfect encoder."),
        (
            one.sweep,
            "model, thresholded",
            "-",
            _MODEL,
            "The orange line sweeps a threshold over it.",
        ),
        (best, "best threshold", "*", _MODEL, "The star is the threshold that generalizes best."),
        (result.theory, "step kernel", "-", grey, "The grey line is a step kernel on the truth."),
        (one.noisy_theory, "step, with noise", "--", grey, "The dashed one has the fitted noise."),
        (bound, "bound", "-", blue, _BOUND),
        (None if bound else one.frontier, "frontier", "-", blue, one.frontier_note),
    ]
    return [
        _Mark(label, meaning, style, colour, *(np.ravel(p[..., column]) for p in (at.p_s, at.p_i)))
        for at, label, style, colour, meaning in candidates
        if at is not None
    ]


def similarity_profile(representation: Representation) -> Drawn:
    """Similarity against true distance, with the fitted kernels."""
    figure, axes = panel(legend_rows=2)
    table = pd.DataFrame(representation.profile)
    band = (table.similarity - table.spread).clip(lower=0), table.similarity + table.spread
    axes.fill_between(table.distance, *band, color=_MODEL, alpha=0.15, lw=0)
    axes.plot(table.distance, table.similarity, "o", color=_MODEL, ms=3, label="mean ± SD")
    # A fit says nothing about distances below those that it saw.
    distance = np.linspace(table.distance[table.distance > 0].min(), table.distance.max(), 400)
    for fit in representation.fits:
        fitted = fit.height * KERNELS[fit.kernel](distance, fit.resolution, fit.noise)
        label = f"{fit.kernel}, $R^2$ = {fit.r_squared:.2f}"
        axes.plot(distance, fitted, color=COLOUR[fit.kernel], label=label)
    axes.set(xlabel="true distance", ylabel="similarity", xlim=(0, None), ylim=(0, None))
    shared_legend(figure, 2)
    names = {"similarity": "mean_similarity", "spread": "similarity_sd"}
    return figure, table.rename(columns=names)


def against_n(result: Results, curves: list[tuple[str, Representation, str]]) -> Figure:
    """Scores and their intervals against n. A curve is a name, a representation and a task."""
    colours = _colours(name for name, _, _ in curves)
    entries = [*_legend_entries(colours), ("top-1 by chance", Line2D([], [], color=GREY, ls="--"))]
    figure, axes = panel(_legend_rows(entries))
    n, order = np.unique(result.n, return_index=True)
    for name, one, task in curves:
        axes.plot(n, getattr(one, task)[order], "o-", color=colours[name])
        axes.fill_between(n, *ends_of(one, task)[:, order], color=colours[name], alpha=0.15, lw=0)
    axes.plot(n, result.top1_chance[order], "--", marker="_", color=GREY)
    axes.set(xscale="log", xlabel="items to choose from, $n$", ylabel="share identified")
    axes.set_ylim(-0.02, 1.02)
    is_apart = np.append(np.diff(np.log(n)) > np.ptp(np.log(n)) / 16, True)
    is_apart[:-1] &= n[:-1] < n[-1] ** 0.87
    axes.set_xticks(n[is_apart], map(str, n[is_apart]))
    axes.minorticks_off()
    _add_legend(figure, entries)
    return figure


def against_depth(result: Results, task: str = "p_s") -> Drawn:
    """A score and its interval against depth: a colour for each model, a line for each temperature.

    Models with different layers are put on one axis by their share of the way from first to last.
    """
    series = _by_model_and_temperature(result)
    colours = _colours(model for model, _ in series)
    temperatures = list(dict.fromkeys(temperature for _, temperature in series))
    lines = {value: _LINES[place % len(_LINES)] for place, value in enumerate(temperatures)}
    layers, *other_layers = {tuple(one.layer for one in members) for members in series.values()}

    entries = _legend_entries(colours)
    if len(temperatures) > 1:
        entries += [(f"T = {t:g}", Line2D([], [], color=GREY, ls=ls)) for t, ls in lines.items()]
    figure, axes = panel(_legend_rows(entries))
    tables, column = [], summary.headline_column(result)
    for (model, temperature), members in series.items():
        depth = np.linspace(0, 1 if other_layers else len(members) - 1, len(members))
        if len(members) == 1:
            depth += 1
        score = [getattr(one, task)[column] for one in members]
        low, high = np.transpose([ends_of(one, task)[:, column] for one in members])
        axes.plot(depth, score, marker="o", ms=3, ls=lines[temperature], color=colours[model])
        axes.fill_between(depth, low, high, color=colours[model], alpha=0.15, lw=0)
        numbers = {"depth": depth, task: score, f"{task}_low": low, f"{task}_high": high}
        tables.append(pd.DataFrame({"representation": [one.name for one in members]} | numbers))

    axes.set(ylabel=LABEL.get(task, _TOP1), title=f"$n$ = {result.n[column]}")
    axes.set_xlabel("depth, from first layer to last" if other_layers else "layer")
    if not other_layers:
        ticks = range(0, len(layers), -(-len(layers) // _MOST_TICKS))
        names = _legend_names([str(layer) for layer in layers], "no.", _LONGEST_TICK)
        axes.set_xticks(ticks, [escape_label(names[tick]) for tick in ticks])
        if max(map(len, names)) * len(ticks) > _MOST_TICK_LETTERS:
            figure.set_figheight(figure.get_figheight() + 0.6)
            for label in axes.get_xticklabels():
                label.set(rotation=45, ha="right")
    _add_legend(figure, entries)
    return figure, pd.concat(tables)


def together_on_the_plane(result: Results) -> Drawn:
    """Every representation with its intervals: a colour for each model, and a line in their order.

    The line joins a layer's temperatures if there are several, and otherwise a model's layers.
    """
    everything = result.representations
    colours = _colours(one.model for one in everything)
    entries = _legend_entries(colours)
    figure, axes = panel(_legend_rows(entries))
    by_temperature = len({one.temperature for one in everything}) > 1
    paths: dict[tuple[str, str | None], list[Representation]] = {}
    for one in everything:
        paths.setdefault((one.model, one.layer if by_temperature else None), []).append(one)
        _draw_intervals(axes, one, 0, (colours[one.model], 0.4))
    for (model, _), members in paths.items():
        p_s, p_i = np.transpose([(one.p_s[0], one.p_i[0]) for one in members])
        axes.plot(p_s, p_i, "o-", color=colours[model], lw=1)
        axes.plot(p_s[-1], p_i[-1], "o", color=colours[model], ms=8)
    if by_temperature:
        first, *_, last = next(iter(paths.values()))
        for one in (first, last):
            text, place = f"T = {one.temperature:g}", (one.p_s[0], one.p_i[0])
            axes.annotate(text, place, (0, 8), textcoords="offset points", ha="center")
    plane(axes, f"$n$ = {result.n[0]}").margins(0.12)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    _add_legend(figure, entries)
    table = [
        {"representation": one.name, "p_s": one.p_s[0], "p_i": one.p_i[0]} for one in everything
    ]
    return figure, pd.DataFrame(table)


def threshold_curves(result: Results) -> Drawn:
    """Generalization against ball mass as a threshold sweeps."""
    curves = _sweeps_by_colour(result)
    colours = _colours(curves)
    entries = [*_legend_entries(colours), ("step kernel", Line2D([], [], color=GREY, ls="--"))]
    figure, axes = panel(_legend_rows(entries))
    tables = []
    for name, members in curves.items():
        for one, alpha in zip(members, np.linspace(1, 0.2, len(members))[::-1], strict=True):
            b, p_s, p_i = one.sweep.b, one.sweep.p_s[:, 0], one.sweep.p_i[:, 0]
            axes.plot(b, p_s, color=colours[name], alpha=alpha)
            tables.append(
                pd.DataFrame({"representation": one.name, "b": b, "p_s": p_s, "p_i": p_i})
            )
    axes.plot(result.theory.b, result.theory.p_s[:, 0], color=GREY, ls="--")
    axes.set(xlabel=LABEL["b"], ylabel=LABEL["p_s"], title=f"$n$ = {result.n[0]}")
    _add_legend(figure, entries)
    return figure, pd.concat(tables)


def _sweeps_by_colour(result: Results) -> dict[str, list[Representation]]:
    """The representations of each colour: a model's layers if there are many, or else each alone.

    Temperature does not change a sweep, so only the first is taken.
    """
    first = result.representations[0].temperature
    distinct = [one for one in result.representations if one.temperature == first]
    by_colour: dict[str, list[Representation]] = {}
    for one in distinct:
        alone = one.layer is not None and len(distinct) <= len(SERIES)
        by_colour.setdefault(f"{one.model} {one.layer}" if alone else one.model, []).append(one)
    return by_colour


def _legend_names(names: Sequence[str], kind: str, longest: int = _LONGEST_NAME) -> list[str]:
    """Names as a figure can show them: long ones without their middle, and others by number.

    A name goes by number if the font lacks one of its letters, if it is written from right to left,
    or if shortening it would make it another's.

    >>> _legend_names(["resnet", "模型", "a" * 50], "model", 9)
    ['resnet', 'model 2', 'aaaa…aaaa']
    """
    font = font_manager.get_font(font_manager.findfont(STYLE["font.family"]))
    half = (longest - 1) // 2
    short = [name if len(name) <= longest else f"{name[:half]}…{name[-half:]}" for name in names]

    def can_draw(letter: str) -> bool:
        left_to_right = unicodedata.bidirectional(letter) not in ("R", "AL")
        return left_to_right and letter.isprintable() and font.get_char_index(ord(letter)) > 0

    return [
        name if all(map(can_draw, name)) and short.count(name) == 1 else f"{kind} {place}"
        for place, name in enumerate(short, 1)
    ]


def _by_model_and_temperature(
    result: Results,
) -> dict[tuple[str, float | None], list[Representation]]:
    series: dict[tuple[str, float | None], list[Representation]] = {}
    for one in result.representations:
        series.setdefault((one.model, one.temperature), []).append(one)
    return series


def _colours(names: Iterable[str]) -> dict[str, ColorType]:
    distinct = list(dict.fromkeys(names))
    colours = SERIES if len(distinct) <= len(SERIES) else shades(len(distinct))
    return dict(zip(distinct, colours, strict=False))


def _legend_entries(colours: dict[str, ColorType]) -> list[tuple[str, Artist]]:
    """A legend's name and line for each colour."""
    lines = [Line2D([], [], color=colour) for colour in colours.values()]
    return list(zip(_legend_names(list(colours), "model"), lines, strict=True))


def _legend_columns(entries: list[tuple[str, Artist]]) -> int:
    return 2 if max(len(name) for name, _ in entries) < _LONGEST_NAME / 2 else 1


def _legend_rows(entries: list[tuple[str, Artist]]) -> int:
    return -(-len(entries) // _legend_columns(entries))


def _add_legend(figure: Figure, entries: list[tuple[str, Artist]]) -> None:
    names, lines = [escape_label(name) for name, _ in entries], [line for _, line in entries]
    figure.legend(lines, names, loc="outside lower center", ncols=_legend_columns(entries))
