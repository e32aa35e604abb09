"""Statistics for the chapters on the second paper. An image set is the unit that is independent."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri
from scipy.stats import pearsonr

from semres.concepts.description import RULES
from semres.concepts.orders import MEASURES, is_usable
from semres.concepts.u_shape import TwoLines, two_lines
from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.concepts.sets import PAPERS_SETS, RENDERED

# Each of the book's sets, and the paper's set that it is a part of or stands in for.
STANDS_FOR = dict(
    zip(
        ("lego", "geo2d", RENDERED, "caltech101_animals", "miniplaces", "imagenette"),
        PAPERS_SETS,
        strict=True,
    )
)
LENGTHS = [f"{kind}_{rule}" for kind in MEASURES for rule in RULES]
MAIN = "Eq. 3"
FEWEST_FOR_A_U = 10  # sets
# The points of C.2, as printed: log description length, and the score in each test.
PRINTED = pd.DataFrame(
    {
        "length": [0.1, 1.28, 2.91, 3.08],
        "rules": [7.8, 79.1, 46.7, 99.5],
        "similarity": [17.1, 33.2, 15.8, 10.2],
    }
)


def papers_name(name: str) -> str:
    """The paper's set that this one is, or stands for; its own name if neither."""
    return STANDS_FOR.get(name, name)


def stand_ins(sets: Iterable[str]) -> list[str]:
    """A phrase for the sets that are not the paper's own."""
    others = [name for name in sets if name not in PAPERS_SETS]
    return [f"{len(others)} small image sets in place of the paper's"] if others else []


def with_columns(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The table, with NaN for the measures that a run of an earlier release does not have."""
    return table.assign(**{name: np.nan for name in names if name not in table})


def per_model(lengths: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Means over the concepts. Lengths become mean logarithms; an area has 1 added first."""
    lengths = with_columns(lengths, LENGTHS)
    logs = {name: np.log(lengths[name] + name.endswith("area")) for name in LENGTHS}
    cells = lengths.assign(**logs).groupby([*by, "order"], sort=False)
    means = cells[[*LENGTHS, "false_alarms", "hits"]].mean().rename(columns={"hits": "accuracy"})
    return means.assign(classes=cells.size()).reset_index()


def per_set(models: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Means over the seeds, and whether the set's models are far enough from chance to describe anything."""
    means = models.drop(columns="seed").groupby(by, sort=False, as_index=False).mean()
    return means.assign(usable=is_usable(means.accuracy, means.classes))


def above_full(curves: pd.DataFrame) -> dict[str, int]:
    """In how many sets under 5% of the attributes beat all of them, by each measure of accuracy."""
    curves = with_columns(curves[curves.order == MAIN], ["calibrated"])
    curves = curves.assign(balanced=curves.hits - curves.false_alarms)
    counts = dict.fromkeys(["hits", "balanced", "calibrated"], 0)
    for _, rows in curves.groupby("set"):
        means = rows.groupby("k")[list(counts)].mean()
        few = means[means.index < 0.05 * means.index.max()]
        for measure in counts:
            counts[measure] += int(few[measure].max() > means[measure].iloc[-1] + 1e-9)
    return counts


def u_tests(
    graded: pd.DataFrame, column: str = "balanced_tolerance", hold_accuracy: bool = False
) -> dict[str, TwoLines]:
    """The two-lines test against complexity, in each family that has enough usable sets."""
    usable = graded[is_usable(graded.accuracy, graded.classes)]
    return {
        str(family): two_lines(
            rows.complexity, rows[column], control=rows.accuracy if hold_accuracy else None
        )
        for family, rows in usable.groupby("family")
        if len(rows) >= FEWEST_FOR_A_U and rows[column].nunique() > 1
    }


def count_shapes(tests: Mapping[str, TwoLines], level: float) -> dict[str, float]:
    """How many tests find an inverted U (`peaked`) and an upright one (`dipped`), with both p < level."""
    rising = [test.slopes[0] > 0 for test in tests.values() if test.is_u and max(test.p) < level]
    return {"peaked": rising.count(True), "dipped": rising.count(False)}


def false_us(x: Iterable[float], copies: int, runs: int, seed: int = 0) -> float:
    """How often the test finds a U when a few random means are each copied with a little noise."""
    rng, places = np.random.default_rng(seed), np.repeat(list(x), copies)
    found = [
        two_lines(
            places,
            rng.normal(size=len(places) // copies).repeat(copies) + rng.normal(0, 0.1, len(places)),
        )
        for _ in range(runs)
    ]
    return float(np.mean([one.is_u for one in found]))


def correlation(rows: pd.DataFrame, x: str, y: str) -> tuple[float, float]:
    """Pearson's r and its two-sided p; NaN with fewer than three points, or none that differ."""
    if len(rows) < 3 or min(rows[x].nunique(), rows[y].nunique()) < 2:
        return np.nan, np.nan
    result = pearsonr(rows[x], rows[y])
    return float(result.statistic), float(result.pvalue)


def partial_correlation(x: ArrayLike, y: ArrayLike, held: ArrayLike | None = None) -> Estimate:
    """Pearson's r, with Fisher's interval, after the columns of `held` are regressed out of both."""
    pair = np.column_stack([x, y]).astype(float)
    terms = np.column_stack([np.ones(len(pair)), *([] if held is None else [held])]).astype(float)
    if len(pair) < 4 or not np.isfinite(pair).all():
        return UNKNOWN
    weights, _, rank, _ = np.linalg.lstsq(terms, pair)
    rest, freedom = pair - terms @ weights, len(pair) - rank - 2
    if freedom < 1 or rest.std(axis=0).min() < 1e-9:
        return UNKNOWN
    z = np.arctanh(np.corrcoef(rest.T)[0, 1].clip(-1 + 1e-12, 1 - 1e-12))
    half = ndtri(0.975) / np.sqrt(freedom)
    return Estimate(*np.tanh([z, z - half, z + half]).tolist())


def changes(scores: pd.DataFrame, tests: list[str]) -> tuple[pd.Series, pd.Series]:
    """For each set, how far its scores move up to the last stored epoch but one, and after it.

    Only the released notebook calls this. It is no test of convergence, because the rate is annealed.
    """
    epochs = np.sort(scores.epoch.unique())
    first, middle, last = (
        scores[scores.epoch == e].groupby("set")[tests].mean() for e in epochs[[0, -2, -1]]
    )
    return (middle - first).abs().mean(axis=1), (last - middle).abs().mean(axis=1)
