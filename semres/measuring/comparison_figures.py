"""The figures that set several representations side by side, at the first n."""

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType

from semres.measuring.figures import draw_intervals, panel
from semres.measuring.results import Representation, Results
from semres.plots.theme import GREY, LABEL, SERIES, STYLE, Drawn, literal, plane, shades

_LONGEST_NAME = 40  # characters in a legend of one column
_LONGEST_TICK = 12
_MOST_TICKS = 13
_MOST_TICK_LETTERS = 32  # across the axis; more are slanted
_LINES = ("-", "--", ":", "-.")


def has_depth(result: Results) -> bool:
    """Whether some model was measured at several layers."""
    return any(len(layers) > 1 for layers in _by_model_and_temperature(result).values())


def against_depth(result: Results, task: str = "p_s") -> Drawn:
    """A score and its interval against depth: a colour for each model, a line for each temperature.

    Models with different layers are put on one axis by their share of the way from first to last.
    """
    series = _by_model_and_temperature(result)
    colours = _colours(model for model, _ in series)
    temperatures = list(dict.fromkeys(temperature for _, temperature in series))
    lines = {value: _LINES[place % len(_LINES)] for place, value in enumerate(temperatures)}
    layers, *other_layers = {tuple(one.layer for one in members) for members in series.values()}

    entries = _entries(colours)
    if len(temperatures) > 1:
        entries += [(f"T = {t:g}", Line2D([], [], color=GREY, ls=ls)) for t, ls in lines.items()]
    figure, axes = panel(_rows(entries))
    tables = []
    for (model, temperature), members in series.items():
        depth = np.linspace(0, 1 if other_layers else len(members) - 1, len(members))
        if len(members) == 1:
            depth += 1
        score = [getattr(one, task)[0] for one in members]
        low, high = np.transpose([getattr(one.interval, task)[:, 0] for one in members])
        axes.plot(depth, score, marker="o", ms=3, ls=lines[temperature], color=colours[model])
        axes.fill_between(depth, low, high, color=colours[model], alpha=0.15, lw=0)
        numbers = {"depth": depth, task: score, f"{task}_low": low, f"{task}_high": high}
        tables.append(pd.DataFrame({"representation": [one.name for one in members]} | numbers))

    axes.set(ylabel=LABEL[task], title=f"$n$ = {result.n[0]}")
    axes.set_xlabel("depth, from first layer to last" if other_layers else "layer")
    if not other_layers:
        ticks = range(0, len(layers), -(-len(layers) // _MOST_TICKS))
        names = drawn_names([str(layer) for layer in layers], "no.", _LONGEST_TICK)
        axes.set_xticks(ticks, [literal(names[tick]) for tick in ticks])
        if max(map(len, names)) * len(ticks) > _MOST_TICK_LETTERS:
            figure.set_figheight(figure.get_figheight() + 0.6)
            for label in axes.get_xticklabels():
                label.set(rotation=45, ha="right")
    _legend(figure, entries)
    return figure, pd.concat(tables)


def together_on_the_plane(result: Results) -> Drawn:
    """Every representation with its intervals: a colour for each model, and a line in their order.

    The line joins a layer's temperatures if there are several, and otherwise a model's layers.
    """
    everything = result.representations
    colours = _colours(one.model for one in everything)
    entries = _entries(colours)
    figure, axes = panel(_rows(entries))
    by_temperature = len({one.temperature for one in everything}) > 1
    paths: dict[tuple[str, str | None], list[Representation]] = {}
    for one in everything:
        paths.setdefault((one.model, one.layer if by_temperature else None), []).append(one)
        draw_intervals(axes, one, 0, (colours[one.model], 0.4))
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
    _legend(figure, entries)
    table = [
        {"representation": one.name, "p_s": one.p_s[0], "p_i": one.p_i[0]} for one in everything
    ]
    return figure, pd.DataFrame(table)


def threshold_curves(result: Results) -> Drawn:
    """Generalization against ball mass as a threshold sweeps, in the colours of `sweeps`."""
    curves = sweeps(result)
    colours = _colours(curves)
    entries = [*_entries(colours), ("step kernel", Line2D([], [], color=GREY, ls="--"))]
    figure, axes = panel(_rows(entries))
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
    _legend(figure, entries)
    return figure, pd.concat(tables)


def sweeps(result: Results) -> dict[str, list[Representation]]:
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


def drawn_names(names: Sequence[str], kind: str, longest: int = _LONGEST_NAME) -> list[str]:
    """Names as a figure can show them: long ones without their middle, and others by number.

    A name goes by number if the font lacks one of its letters, if it is written from right to left,
    or if shortening it would make it another's.

    >>> drawn_names(["resnet", "模型", "a" * 50], "model", 9)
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


def _entries(colours: dict[str, ColorType]) -> list[tuple[str, Artist]]:
    """A legend's name and line for each colour."""
    lines = [Line2D([], [], color=colour) for colour in colours.values()]
    return list(zip(drawn_names(list(colours), "model"), lines, strict=True))


def _columns(entries: list[tuple[str, Artist]]) -> int:
    return 2 if max(len(name) for name, _ in entries) < _LONGEST_NAME / 2 else 1


def _rows(entries: list[tuple[str, Artist]]) -> int:
    return -(-len(entries) // _columns(entries))


def _legend(figure: Figure, entries: list[tuple[str, Artist]]) -> None:
    names, lines = [literal(name) for name, _ in entries], [line for _, line in entries]
    figure.legend(lines, names, loc="outside lower center", ncols=_columns(entries))
