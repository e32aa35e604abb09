"""For the `bound` chapter: random models against the bound, and the bound against its closed forms."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit

from semres.checks import Floats
from semres.plots.region import draw_region
from semres.plots.theme import BLACK, COLOUR, GREY, SERIES, Drawn, panels, shared_legend
from semres.scoring.exact import score
from semres.theory.frontier import best_kernel
from semres.theory.region import TOLERANCE, bound, margin
from semres_book.findings import Evidence

FLOORS = np.geomspace(0.1, 1e-16, 16)


def random_models(
    random_model: Callable[[np.random.Generator, str, float], tuple[Floats, Floats, Floats]],
    kinds: Sequence[str],
    noise: Sequence[float],
    count: int,
    seed: int,
) -> pd.DataFrame:
    """The scores of `count` models at each floor, of each kind in turn.

    `random_model(rng, kind, floor)` gives similarities, distances and the items' weights.
    """
    rows = []
    for floor in noise:
        rng = np.random.default_rng(seed)
        for kind in islice(cycle(kinds), count):
            similarity, distance, weights = random_model(rng, kind, floor)
            scores = score(similarity, distance, weights=weights)
            rows.append({"noise": floor, "kind": kind, **vars(scores)})
    return pd.DataFrame(rows)


def with_margins(models: pd.DataFrame) -> pd.DataFrame:
    """Add how far each model lies inside the region of its stated floor."""
    return models.assign(margin=list(map(margin, models.p_s, models.p_i, models.noise)))


def rates(
    least_error: Callable[[Floats], Floats],
    even_error: Callable[[Floats], Floats],
    best: Callable[[float], float] = bound,
) -> pd.DataFrame:
    """The best p_S at each floor, between two closed forms, which take L and give 1 - p_S."""
    reach = -np.log(FLOORS)
    return pd.DataFrame(
        {
            "noise": FLOORS,
            "best_p_s": list(map(best, FLOORS)),
            "proved_upper_limit": 1 - least_error(reach),
            "proved_lower_limit": 1 - even_error(reach),
        }
    )


def fitted_law(table: pd.DataFrame) -> tuple[float, Floats]:
    """The c with which 1 - 2 ln 2 / (L + c) best fits the best p_S, and that law's values."""

    def law(noise: Floats, c: float) -> Floats:
        return 1 - 2 * np.log(2) / (c - np.log(noise))

    (c,), _ = curve_fit(law, table.noise, table.best_p_s)
    return float(c), law(table.noise.to_numpy(), c)


def more_items(noise: float, n: Sequence[int]) -> pd.DataFrame:
    """Two proved limits on p_S for more items, beside the best kernel that a search finds."""
    return pd.DataFrame(
        {
            "n": count,
            "two-item bound": bound(noise),
            "1/(1 + (n − 1)Δ)": 1 / (1 + (count - 1) * noise),
            "best found": best_kernel(count, noise, cells=32).p_s,
        }
        for count in n
    )


def evidence(models: pd.DataFrame, rates: pd.DataFrame) -> dict[str, Evidence]:
    """From the random models with their margins, and the best p_S between its closed forms."""
    nearest = models.margin.min()
    side = "inside" if nearest >= 0 else "outside"
    outside = (rates.best_p_s - TOLERANCE > rates.proved_upper_limit) | (
        rates.best_p_s < rates.proved_lower_limit
    )
    return {
        "every-model": Evidence.of(
            f"Of {len(models):,} random models, {(models.margin < 0).sum()} pass the bound. The "
            f"best lies {abs(nearest):.4f} {side} it.",
            f"{models.noise.nunique()} noise floors, two items",
            [],
            {"nearest": nearest},
        ),
        "slow-rate": Evidence.of(
            f"The certified best $p_S$ lies between the two closed forms at {(~outside).sum()} of "
            f"{len(rates)} floors. At Δ = {rates.noise.iloc[-1]:.0e} it is "
            f"{rates.best_p_s.iloc[-1]:.3f}.",
            f"floors from {rates.noise.max():g} to {rates.noise.min():.0e}, two items",
            [],
            {"outside": outside.sum()},
        ),
    }


def draw_attempts(models: pd.DataFrame) -> Drawn:
    """A panel for each floor: the region, and the random models."""
    figure, grid = panels(1, models.noise.nunique(), height=3.2, squeeze=False)
    for axes, (noise, panel) in zip(grid.flat, models.groupby("noise", sort=False), strict=True):
        draw_region(axes, noise, "bound")
        for colour, (kind, rows) in zip(SERIES[1:], panel.groupby("kind"), strict=False):
            axes.plot(rows.p_s, rows.p_i, "o", color=colour, ms=2.5, label=kind)
        axes.set_title(f"Δ = {noise:g}")
    shared_legend(figure)
    return figure, models.rename(
        columns={"kind": "kind_of_model", "margin": "distance_inside_bound"}
    )


def draw_law(table: pd.DataFrame) -> Drawn:
    """The best p_S as the floor falls, between the closed forms, with the fitted law."""
    figure, axes = panels()
    limits = table.proved_lower_limit, table.proved_upper_limit
    axes.fill_between(table.noise, *limits, color=GREY, alpha=0.3, lw=0, label="proved range")
    axes.semilogx(table.noise, table.fitted_law, color=BLACK, lw=1, label="fitted law")
    axes.semilogx(table.noise, table.best_p_s, "o", color=COLOUR["frontier"], label="certified")
    axes.set(xlabel="noise Δ", ylabel="best $p_S$ of any model", ylim=(0.65, 1))
    axes.invert_xaxis()
    shared_legend(figure)
    return figure, table.rename(columns={"fitted_law": "p_s_by_fitted_law"})
