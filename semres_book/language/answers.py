"""One model's answers, and the changes to them that a verdict must survive."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from semres_book.language.analysis import per_trial

_MOST_DROPPED_SINGLY = 30  # values of a column; with more, dropping one would show nothing


@dataclass(frozen=True)
class Answers:
    """One model's rows: `table` has one for each option, and `trials` one for each trial."""

    table: pd.DataFrame
    trials: pd.DataFrame

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Answers":
        """Score a model's trial table."""
        return cls(table, per_trial(table))

    def where(self, wanted: pd.Series) -> "Answers":
        """Only the trials for which `wanted` is true."""
        trials = self.trials[wanted]
        return Answers(self.table[self.table.trial.isin(trials.trial)], trials)


Change = Callable[[Answers], Answers]


def leaving_out(table: pd.DataFrame, column: str, unit: str) -> dict[str, Change]:
    """Changes that each drop one value of a column or, if it has many, a fifth of them."""
    values = sorted(table[column].unique())
    if len(values) < 2:
        return {}
    if len(values) <= _MOST_DROPPED_SINGLY:
        dropped = {f"without {unit} {value}": [value] for value in values}
    else:
        dropped = {
            f"without {unit} {values[start]} and every fifth after it": values[start::5]
            for start in range(5)
        }

    def without(part: list[int]) -> Change:
        return lambda answers: answers.where(~answers.trials[column].isin(part))

    return {name: without(part) for name, part in dropped.items()}


def likeliest_option(answers: Answers) -> Answers:
    """Give each trial wholly to its likeliest option, much as a greedy reply would."""
    table = answers.table
    likeliest = table.probability == table.groupby("trial").probability.transform("max")
    return Answers.of(table.assign(probability=(likeliest & (table.probability > 0)).astype(float)))


GREEDY: dict[str, Change] = {"when only the likeliest option counts": likeliest_option}
