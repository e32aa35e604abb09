"""What is measured on one recording. Each function gives rows of one recorded table."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from semres_book.living.brains.decoding import Probes, held_out
from semres_book.living.brains.parameters import Parameters
from semres_book.living.brains.recordings import Recording
from semres_book.living.brains.widths import HELD, Twin, bumps

COUNTS = np.array([2, 4, 8, 16, 32, 64])
SHARES_OF_CELLS = (0.125, 0.25, 0.5, 1.0)
POWERS = 2.0 ** np.arange(-3, 3)  # higher ones would underflow
BLURS = (0.02, 0.1, 0.2, 0.3, 0.4, 0.6, 1.0, 2.0)  # as shares of the largest distance
WIDTH_FACTORS = 2.0 ** np.arange(-3, 3.5, 0.5)
BALL_MASS = 0.2  # on the track, a place and two neighbours on each side


def scored(probes: Mapping[str, Probes], **labels: object) -> pd.DataFrame:
    """Both scores for two items, under each similarity."""
    return pd.DataFrame(
        {"similarity": name, **labels, **vars(one.score())} for name, one in probes.items()
    )


def by_n(recording: Recording, parameters: Parameters) -> pd.DataFrame:
    """The scores for each number of items, with the true labels and with shuffled ones."""
    shuffled = np.random.default_rng(parameters.seed).permutation(recording.item)
    tables = []
    for labels, item in (("true", recording.item), ("shuffled", shuffled)):
        for name, probes in held_out(replace(recording, item=item), parameters.probes).items():
            columns = {"similarity": name, "labels": labels, "n": COUNTS}
            tables.append(pd.DataFrame(columns | vars(probes.score(COUNTS))))
    return pd.concat(tables).assign(cells=recording.counts.shape[1])


def by_cells(recording: Recording, parameters: Parameters) -> pd.DataFrame:
    """The mean scores of random subsets of the cells."""
    rng, cells = np.random.default_rng(parameters.seed), recording.counts.shape[1]
    tables = []
    for share in SHARES_OF_CELLS:
        for _ in range(parameters.draws if share < 1 else 1):
            subset = rng.choice(cells, max(1, round(share * cells)), replace=False)
            fewer = replace(recording, counts=recording.counts[:, subset])
            tables.append(scored(held_out(fewer, parameters.probes), share_of_cells=share))
    return pd.concat(tables).groupby(["similarity", "share_of_cells"], as_index=False).mean()


def by_readout(recording: Recording, parameters: Parameters) -> pd.DataFrame:
    """The scores of the same spikes, when their likelihood is raised to a power or blurred."""
    probes = held_out(recording, parameters.probes)["likelihood"]
    space = recording.space
    places, largest = np.arange(space.items, dtype=float), space.steps.max()
    readouts = {("power", power): probes.similarity**power for power in POWERS} | {
        ("blur", blur): probes.similarity @ bumps(space, places, blur * largest) for blur in BLURS
    }
    return pd.concat(
        scored({"likelihood": replace(probes, similarity=changed)}, readout=kind, amount=amount)
        for (kind, amount), changed in readouts.items()
    )


def by_width(recording: Recording, parameters: Parameters) -> pd.DataFrame:
    """The scores of the recording's simulated twin, at each width of tuning."""
    twin, trials, seed = Twin.of(recording), parameters.simulated, parameters.seed
    return pd.concat(
        scored(twin.probes(factor, held, trials, seed), held=held, width_factor=factor)
        for held, factor in product(HELD, WIDTH_FACTORS)
    )


def near_and_far(recording: Recording, parameters: Parameters) -> pd.DataFrame:
    """How often the nearer of two items is chosen, if both are near the probe or both are far.

    Half of the largest distance divides near from far. In both cases one item is further than
    the other by a quarter of it.
    """
    steps = recording.space.steps
    half, gap = steps.max() / 2, round(steps.max() / 4)
    nearer, further = steps[:, :, None], steps[:, None, :]
    is_pair = further - nearer == gap  # own item × nearer item × further item
    zones = {"near": is_pair & (further <= half), "far": is_pair & (nearer >= half)}
    return pd.DataFrame(
        {"similarity": name} | {zone: _first_chosen(probes, pairs) for zone, pairs in zones.items()}
        for name, probes in held_out(recording, parameters.probes).items()
    )


def _first_chosen(probes: Probes, pairs: NDArray[np.bool_]) -> float:
    """Luce's chance of the first item of a pair, averaged over trials, then over all pairs."""
    chances = []
    for own in np.unique(probes.own):
        trials = probes.similarity[probes.own == own]
        first, second = (trials[:, items] for items in np.nonzero(pairs[own]))
        both = first + second
        chances.append(np.divide(first, both, np.full_like(both, 0.5), where=both > 0).mean(axis=0))
    return float(np.concatenate(chances).mean())


def uneven_balls(recording: Recording, parameters: Parameters) -> pd.DataFrame:
    """p_S of two step kernels that are cut from the same similarities, with one mean ball mass.

    One threshold for all trials gives balls of uneven mass. Each trial's most similar items give
    even ones. `var_b_of_ends` is for perfect balls of one radius, which only the ends cut short.
    """
    rng, space = np.random.default_rng(parameters.seed), recording.space
    inside = round(BALL_MASS * space.items)
    mass = inside / space.items
    perfect = (space.steps <= np.quantile(space.steps, mass)).mean(axis=1)
    rows = []
    for name, probes in held_out(recording, parameters.probes).items():
        untied = probes.similarity + 1e-12 * rng.random(probes.similarity.shape)
        weight = 1 / np.bincount(probes.own)[probes.own]
        weights = np.broadcast_to(weight[:, None], untied.shape)
        uneven = untied > np.quantile(untied, 1 - mass, weights=weights, method="inverted_cdf")
        even = untied >= np.sort(untied, axis=1)[:, [-inside]]
        rows.append(
            {
                "similarity": name,
                "mean_b": mass,
                "var_b": np.average((uneven.mean(axis=1) - mass) ** 2, weights=weight),
                "var_b_of_ends": perfect.var(),
                "p_s_even": replace(probes, similarity=even.astype(float)).score().p_s,
                "p_s_uneven": replace(probes, similarity=uneven.astype(float)).score().p_s,
            }
        )
    return pd.DataFrame(rows)


def confusions(recording: Recording, parameters: Parameters) -> pd.DataFrame:
    """Luce's chance of each item when all are offered, averaged over an item's trials in a fold."""
    tables = []
    for name, probes in held_out(recording, parameters.probes).items():
        similarity = probes.similarity + 1e-12  # a trial that resembles nothing is a guess
        chances = pd.DataFrame(similarity / similarity.sum(axis=1, keepdims=True))
        means = chances.groupby([probes.fold, probes.own]).mean()
        table = means.rename_axis(index=["fold", "own"], columns="option").stack()
        tables.append(table.rename("probability").reset_index().assign(similarity=name))
    whole, space = pd.concat(tables), recording.space
    steps = space.steps[whole.own, whole.option.astype(int)]
    return whole.assign(distance=space.spacing * steps)
