"""What the `people` chapter finds. These are the book's own findings, and no claim of the paper."""

import pandas as pd

from semres.scoring.intervals import mean_interval
from semres_book.living.people.comparison import SHUFFLED

RIVALS = ("fixed slots", "variable precision")


def better_rivals(advantage: pd.DataFrame) -> list[str]:
    """The standard models that predict held-out subjects better than Eq. 8, by a 95% interval."""
    return [name for name in RIVALS if mean_interval(advantage[name]).low > 0]


def fits_shuffled_as_well(control: pd.DataFrame) -> pd.Series:
    """For each experiment, whether Eq. 8 is as close to the shuffled accuracies as to the real."""
    return control["RMSE, shuffled"] <= control["RMSE, real"]


def depth_improves_both(layers: pd.DataFrame) -> pd.Series:
    """For each kind of picture and encoder, whether the last layer beats the first at both tasks.

    The intervals of each score must not overlap. Narrowing a wide kernel raises both scores too, so
    p_S must also rise at equal ball mass, where width plays no part.
    """
    encoders = layers[layers.model != "people"].groupby(["kind", "model"])
    first, last = encoders.first(), encoders.last()
    return (
        (last.p_s_low > first.p_s_high)
        & (last.p_i_low > first.p_i_high)
        & (last.p_s_at_half > first.p_s_at_half)
    )


def findings(control: pd.DataFrame, advantage: pd.DataFrame, layers: pd.DataFrame) -> str:
    """The findings as Markdown. The first two tables are those of `comparison`."""
    rivals = better_rivals(advantage)
    improves = depth_improves_both(layers)
    opening = "Eq. 8 is not the best model" if rivals else "no rival is shown to beat Eq. 8"
    return (
        f"- **Working memory: {opening}.** Models that predict held-out subjects better: "
        f"{' and '.join(rivals) or 'none'}. Eq. 8 fits shuffled errors at least as well as real ones "
        f"in {fits_shuffled_as_well(control).sum()} of {len(control)} experiments. Its lead over "
        f"the shuffled errors, at predicting real subjects, is "
        f"{mean_interval(-advantage[SHUFFLED]):.1f} nats per 100 trials. None of this refutes "
        "Theorem 3, whose task is another.\n"
        f"- **Encoders.** The last layer beats the first at both tasks in {improves.sum()} of "
        f"{len(improves)} cases. A case counts if the intervals do not overlap and $p_S$ also rises "
        "at equal ball mass, which a mere change of resolution could not do."
    )
