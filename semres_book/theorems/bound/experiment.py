"""Random models against the bound, and the bound against its closed forms."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit
from scipy.spatial.distance import cdist

from semres.checks import Floats
from semres.scoring.exact import score
from semres.theory.frontier import best_kernel
from semres.theory.region import bound, margin

KINDS = ("falls with distance", "with ties", "partly scrambled")
FLOORS = np.geomspace(0.1, 1e-16, 16)


def random_models(noise: float, count: int, seed: int) -> pd.DataFrame:
    """Scores of models in uneven spaces with uneven weights, whose floor is `noise` or higher.

    Depth is a clipped line in each probe's own ball mass: near the best shape, and not symmetric.
    """
    rng, rows = np.random.default_rng(seed), []
    for kind in np.resize(KINDS, count):
        points = rng.lognormal(size=(rng.integers(5, 60), rng.integers(1, 4)))
        weights = rng.dirichlet(np.full(len(points), rng.choice([0.5, 10])))
        distance = cdist(points, points).round(0 if kind == "with ties" else 9)
        ball_mass = (distance[:, None, :] < distance[:, :, None]) @ weights
        depth = rng.uniform(1, 2.2) * ball_mass + rng.uniform(-0.5, 0.7) * (distance > 0)
        if kind == "partly scrambled":
            depth += rng.normal(0, rng.uniform(0, 0.6), depth.shape)
        scores = score(noise ** depth.clip(0, 1), distance, weights=weights)
        rows.append({"noise": noise, "kind": str(kind), **vars(scores)})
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
