"""The evidence on the bound and on its rate."""

import pandas as pd

from semres.theory.region import TOLERANCE
from semres_book.findings import Evidence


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
