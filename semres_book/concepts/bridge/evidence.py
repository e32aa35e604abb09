"""What the `bridge` chapter finds. The hypothesis is the book's own, and no claim of either paper."""

import pandas as pd

from semres.scoring.intervals import Estimate, mean_interval

ORDERS = ("Eq. 2", "Eq. 3")


def margins(scores: pd.DataFrame, order: str) -> dict[str, Estimate]:
    """The three margins of the hypothesis, for one space and one form of RoA."""
    ranked, random = (scores[scores.order == name] for name in (order, "random"))
    p_s, p_i = (ranked.pivot_table(task, "seed", "k") for task in ("p_s", "p_i"))
    peak = _peak(p_s)
    return {
        "peak over the ends": mean_interval(peak - p_s.iloc[:, [0, -1]].max(axis=1)),
        "peak over random masks": mean_interval(
            peak - _peak(random.pivot_table("p_s", "seed", "k"))
        ),
        "fall of p_I": mean_interval(p_i.iloc[:, 0] - p_i.iloc[:, -1]),
    }


def acts_as_a_resolution(scores: pd.DataFrame, order: str) -> bool:
    """Whether all three margins of one space have intervals above 0."""
    return all(margin.low > 0 for margin in margins(scores, order).values())


def findings(scores: pd.DataFrame) -> str:
    """The spaces in which the hypothesis holds under each form of RoA, as Markdown."""
    spaces = {str(space): rows for space, rows in scores.groupby("space", sort=False)}
    lines = []
    for order in ORDERS:
        shown = [space for space, rows in spaces.items() if acts_as_a_resolution(rows, order)]
        others = [space for space in spaces if space not in shown]
        lines.append(
            f"- **{order}.** All three hold for: {', '.join(shown) or 'no space'}. "
            f"Not shown for: {', '.join(others) or 'none'}."
        )
    return "\n".join(lines)


def _peak(by_seed_and_k: pd.DataFrame) -> pd.Series:
    """Each seed's score at the K that is best for the other seeds."""
    total = by_seed_and_k.sum()
    return by_seed_and_k.apply(lambda row: row[(total - row).idxmax()], axis=1)
