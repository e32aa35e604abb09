"""What the `brains` chapter measures on each recording. The run keeps aggregates only."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

import semres
from semres.checkpoints import Checkpoints
from semres.inputs.datasets import DATA_SETS, require
from semres_book.experiment import Experiment, Outcome, Parameters, Plan
from semres_book.living import recordings
from semres_book.living.decoding import HELD, Decoder, Probes, Similarity, TuningRule, Twin, bumps
from semres_book.living.recordings import Recording

DATA = ("head-direction", "v1", "track")
WINDOW, WINDOWS = 200, (20, 50, 100, 200, 400)  # in milliseconds
COUNTS = np.array([2, 4, 8, 16, 32, 64])
SHARES_OF_CELLS = (0.125, 0.25, 0.5, 1.0)
POWERS = 2.0 ** np.arange(-3, 3)  # higher ones would underflow
BLURS = (0.02, 0.1, 0.2, 0.3, 0.4, 0.6, 1.0, 2.0)  # as shares of the largest distance
WIDTH_FACTORS = 2.0 ** np.arange(-3, 3.5, 0.5)

Measurement = Callable[[Recording, Decoder, Parameters], pd.DataFrame]  # gives rows of one table


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = (
        f"up to {parameters.probes} held-out trials of each item, from one mouse, up to "
        f"{parameters.recordings} recordings of each monkey and {min(parameters.recordings, 3)} rats"
    )
    return Plan(DATA, [], work)


def run(
    checkpoints: Checkpoints,
    parameters: Parameters,
    learn_tuning: TuningRule,
    likelihood: Similarity,
    cosine: Similarity,
) -> Outcome:
    """Read the three populations, and make every table."""
    require(*DATA)
    data = {name: DATA_SETS[name].fingerprint() for name in DATA}
    decoder = Decoder(learn_tuning, {"likelihood": likelihood, "cosine": cosine})
    most = parameters.recordings
    populations = list(read_populations(WINDOW, most))
    tables = {
        name: checkpoints.table(
            [name, data], partial(measure_each, populations, measure, decoder, parameters)
        )
        for name, measure in tqdm(MEASUREMENTS.items(), "measurements", leave=False, disable=None)
    }
    windows = ((window, one) for window in WINDOWS for one in read_populations(window, most))
    tables["windows"] = by_level("window_ms", windows, decoder, parameters)
    contrasts = recordings.v1("static", WINDOW, most)
    tables["contrasts"] = by_level("contrast", contrasts, decoder, parameters)
    chances = measure_each(populations, confusions, decoder, parameters)
    tables |= {"profiles": similarity_profiles(chances), "fits": fit_kernels(chances)}
    return Outcome({name: table.round(6) for name, table in tables.items()}, data)


EXPERIMENT = Experiment(plan, run)


def read_populations(window: int, most: int) -> Iterator[Recording]:
    """Every population, in windows of this length. The track was published in bins of 200 ms."""
    yield from recordings.head_direction(window)
    yield from (recording for _, recording in recordings.v1("moving", window, most))
    if window >= 200:
        yield from recordings.track(window, most)


def measure_each(
    populations: Iterable[Recording], measure: Measurement, decoder: Decoder, parameters: Parameters
) -> pd.DataFrame:
    """One measurement of every recording."""
    tables = (measure(one, decoder, parameters).assign(**one.labels) for one in populations)
    return pd.concat(tables, ignore_index=True)


def by_level(
    name: str, levels: Iterable[tuple[int, Recording]], decoder: Decoder, parameters: Parameters
) -> pd.DataFrame:
    """The scores of recordings that each come with a level, such as their contrast."""
    tables = (
        score_rows(decoder.held_out(one, parameters.probes), **{name: level}, **one.labels)
        for level, one in levels
    )
    return pd.concat(tables, ignore_index=True)


def score_rows(probes: Mapping[str, Probes], **labels: object) -> pd.DataFrame:
    """Both scores for two items, under each similarity."""
    return pd.DataFrame(
        {"similarity": name, **labels, **vars(one.score())} for name, one in probes.items()
    )


def by_n(recording: Recording, decoder: Decoder, parameters: Parameters) -> pd.DataFrame:
    """The scores for each number of items, with the true labels and with shuffled ones."""
    shuffled = np.random.default_rng(parameters.seed).permutation(recording.item)
    tables = []
    for labels, item in (("true", recording.item), ("shuffled", shuffled)):
        for name, probes in decoder.held_out(
            replace(recording, item=item), parameters.probes
        ).items():
            columns = {"similarity": name, "labels": labels, "n": COUNTS}
            tables.append(pd.DataFrame(columns | vars(probes.score(COUNTS))))
    return pd.concat(tables).assign(cells=recording.counts.shape[1])


def by_cells(recording: Recording, decoder: Decoder, parameters: Parameters) -> pd.DataFrame:
    """The mean scores of random subsets of the cells."""
    rng, cells = np.random.default_rng(parameters.seed), recording.counts.shape[1]
    tables = []
    for share in SHARES_OF_CELLS:
        for _ in range(parameters.draws if share < 1 else 1):
            subset = rng.choice(cells, max(1, round(share * cells)), replace=False)
            fewer = replace(recording, counts=recording.counts[:, subset])
            tables.append(
                score_rows(decoder.held_out(fewer, parameters.probes), share_of_cells=share)
            )
    return pd.concat(tables).groupby(["similarity", "share_of_cells"], as_index=False).mean()


def by_readout(recording: Recording, decoder: Decoder, parameters: Parameters) -> pd.DataFrame:
    """The scores of the same spikes, when their likelihood is raised to a power or blurred."""
    probes = decoder.held_out(recording, parameters.probes)["likelihood"]
    space = recording.space
    places, largest = np.arange(space.items, dtype=float), space.steps.max()
    readouts = {("power", power): probes.similarity**power for power in POWERS} | {
        ("blur", blur): probes.similarity @ bumps(space, places, blur * largest) for blur in BLURS
    }
    return pd.concat(
        score_rows({"likelihood": replace(probes, similarity=changed)}, readout=kind, amount=amount)
        for (kind, amount), changed in readouts.items()
    )


def by_width(recording: Recording, decoder: Decoder, parameters: Parameters) -> pd.DataFrame:
    """The scores of the recording's simulated twin, at each width of tuning."""
    twin, tables = Twin.of(recording, decoder), []
    for held, factor in product(HELD, WIDTH_FACTORS):
        tuning = twin.tuning(factor, held)
        probes = decoder.simulated(twin.space, tuning, parameters.simulated, parameters.seed)
        tables.append(score_rows(probes, held=held, width_factor=factor))
    return pd.concat(tables)


def near_and_far(recording: Recording, decoder: Decoder, parameters: Parameters) -> pd.DataFrame:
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
        for name, probes in decoder.held_out(recording, parameters.probes).items()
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


MEASUREMENTS: dict[str, Measurement] = {
    "scores": by_n,
    "zones": near_and_far,
    "cells": by_cells,
    "readouts": by_readout,
    "widths": by_width,
}


def confusions(recording: Recording, decoder: Decoder, parameters: Parameters) -> pd.DataFrame:
    """Luce's chance of each item when all are offered, averaged over an item's trials in a fold."""
    tables = []
    for name, probes in decoder.held_out(recording, parameters.probes).items():
        similarity = probes.similarity + 1e-12  # a trial that resembles nothing is a guess
        chances = pd.DataFrame(similarity / similarity.sum(axis=1, keepdims=True))
        means = chances.groupby([probes.fold, probes.own]).mean()
        table = means.rename_axis(index=["fold", "own"], columns="option").stack()
        tables.append(table.rename("probability").reset_index().assign(similarity=name))
    whole, space = pd.concat(tables), recording.space
    steps = space.steps[whole.own, whole.option.astype(int)]
    return whole.assign(distance=space.spacing * steps)


def similarity_profiles(confusions: pd.DataFrame) -> pd.DataFrame:
    """Each recording's mean chance of an item at each distance, as a share of that at distance 0."""
    recording = ["group", "animal", "recording", "similarity"]
    by_item = confusions.groupby([*recording, "distance", "own"], sort=False).probability.mean()
    table = by_item.groupby([*recording, "distance"]).mean().reset_index()
    at_zero = table.groupby(recording).probability.transform("first")
    return table.assign(relative_chance=table.probability / at_zero).drop(columns="probability")


def fit_kernels(confusions: pd.DataFrame) -> pd.DataFrame:
    """Each animal's kernels, the best first. Blocks are its recordings or, if it has one, its folds."""
    rows = []
    for (animal, similarity), options in confusions.groupby(["animal", "similarity"], sort=False):
        block = options.recording if options.recording.nunique() > 1 else options.fold
        trials = (
            options.assign(block=block)
            .groupby(["block", "own", "option"], as_index=False)[["distance", "probability"]]
            .mean()
        )
        trials["trial"] = trials.groupby(["block", "own"]).ngroup()
        fitted = semres.fit_choices(
            trials[["trial", "block", "distance", "probability"]], position_bias=False
        )
        rows += [
            {
                "animal": animal,
                "similarity": similarity,
                "kernel": fit.kernel,
                "held_out_loss": fit.held_out_loss,
                **_with_ends("resolution", fit.resolution, *fit.resolution_interval),
                **_with_ends("noise", fit.noise, *fit.noise_interval),
                **_with_ends("behind_best", fit.behind, *fit.behind_interval),
            }
            for fit in [*fitted.fits, *fitted.rivals]
        ]
    return pd.DataFrame(rows)


def _with_ends(name: str, value: float, low: float, high: float) -> dict[str, float]:
    return {name: value, f"{name}_low": low, f"{name}_high": high}
