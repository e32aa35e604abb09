"""Statistics for the chapters on the second paper. An image set is the unit that is independent."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from semres.concepts.description import RULES
from semres.concepts.orders import MEASURES, is_usable
from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.concepts.sets import PAPERS_SETS, RENDERED
from semres_book.findings import Measures

Finding = tuple[str, Measures, dict[str, Measures]]  # in words, in numbers, and its variants
# Each of the book's sets, and the paper's set that it is a part of or stands in for.
STANDS_FOR = dict(
    zip(
        ("lego", "geo2d", RENDERED, "caltech101_animals", "miniplaces", "imagenette"),
        PAPERS_SETS,
        strict=True,
    )
)
LENGTHS = [f"{kind}_{rule}" for kind in MEASURES for rule in RULES]


def papers_name(name: str) -> str:
    """The paper's set that this one is, or stands for; its own name if neither."""
    return STANDS_FOR.get(name, name)


def stand_ins(sets: Iterable[str]) -> list[str]:
    """A phrase for the sets that are not the paper's own."""
    others = [name for name in sets if name not in PAPERS_SETS]
    return [f"{len(others)} small image sets in place of the paper's"] if others else []


def per_model(lengths: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Means over the concepts. Lengths become mean logarithms; an area has 1 added first."""
    logs = {name: np.log(lengths[name] + name.endswith("area")) for name in LENGTHS}
    cells = lengths.assign(**logs).groupby([*by, "order"], sort=False)
    means = cells[[*LENGTHS, "false_alarms", "hits"]].mean().rename(columns={"hits": "accuracy"})
    return means.assign(classes=cells.size()).reset_index()


def per_set(models: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Means over the seeds, and whether the set's models are far enough from chance to describe anything."""
    means = models.drop(columns="seed").groupby(by, sort=False, as_index=False).mean()
    return means.assign(usable=is_usable(means.accuracy, means.classes))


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
