"""Single trials of spikes compared with each item's tuning, in real cells and in simulated twins."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

import semres
from semres.checks import Floats, Integers
from semres.theory import Scores
from semres_book.living.recordings import Recording, Space

HELD = ("mean rate", "peak rate")
_LEAST_BASELINE = 0.01  # as a share of a cell's mean rate
TuningRule = Callable[[Floats, Integers, int], Floats]  # from counts, their items, and how many
Similarity = Callable[[Floats, Floats], Floats]  # from counts and tuning, to trials × items


@dataclass(frozen=True)
class Probes:
    """Single trials: their similarity to each item of `space`, their own item and their fold."""

    space: Space
    similarity: Floats
    own: Integers
    fold: Integers

    def score(self, n: ArrayLike = 2) -> Scores:
        """With every item equally likely, however often it was visited."""
        return semres.score(self.similarity, self.space.steps[self.own], n, own=self.own)


@dataclass(frozen=True)
class Decoder:
    """The notebook's method: how tuning is learnt, and each similarity by its name."""

    learn_tuning: TuningRule
    similarities: Mapping[str, Similarity]

    def tuning(self, recording: Recording, trials: NDArray[np.bool_]) -> Floats:
        """As items × cells, learnt from these trials."""
        counts, item = recording.counts[trials], recording.item[trials]
        return self.learn_tuning(counts, item, recording.space.items)

    def held_out(self, recording: Recording, most: int) -> dict[str, Probes]:
        """Up to `most` trials of each item, spread over time, against the other folds' tuning."""
        chosen = []
        for item in range(recording.space.items):
            rows = np.flatnonzero(recording.item == item)
            chosen.append(rows[np.linspace(0, len(rows) - 1, min(most, len(rows)), dtype=int)])
        probes = np.concatenate(chosen)
        probes = probes[np.argsort(recording.fold[probes], kind="stable")]
        fold = recording.fold[probes]
        parts = [
            (recording.counts[probes[fold == one]], self.tuning(recording, recording.fold != one))
            for one in np.unique(fold)
        ]
        return {
            name: Probes(
                recording.space,
                np.concatenate([similarity(counts, tuning) for counts, tuning in parts]),
                recording.item[probes],
                fold,
            )
            for name, similarity in self.similarities.items()
        }

    def simulated(self, space: Space, tuning: Floats, trials: int, seed: int) -> dict[str, Probes]:
        """Fresh trials of independent Poisson cells, against the tuning that made them."""
        own = np.arange(trials) % space.items
        counts = np.random.default_rng(seed).poisson(tuning[own]).astype(float)
        return {
            name: Probes(space, similarity(counts, tuning), own, np.zeros_like(own))
            for name, similarity in self.similarities.items()
        }


def bumps(space: Space, centre: Floats, width: Floats) -> Floats:
    """Gaussians of height 1, as items × cells. Centres and widths are in units of the spacing."""
    return np.exp(-0.5 * (space.steps_from(centre).T / width) ** 2)


@dataclass(frozen=True)
class Twin:
    """Independent Poisson cells, each with a bump of tuning over a baseline."""

    space: Space
    centre: Floats
    width: Floats
    height: Floats
    baseline: Floats

    @classmethod
    def of(cls, recording: Recording, decoder: Decoder) -> "Twin":
        """Some folds choose each bump and the others give its height, so a chance bump is flat."""
        space, is_even = recording.space, recording.fold % 2 == 0
        choosing, scaling = decoder.tuning(recording, is_even), decoder.tuning(recording, ~is_even)
        centres, widths = np.meshgrid(
            np.arange(0, space.items, 0.25), np.geomspace(0.5, space.steps.max(), 24)
        )
        shapes = bumps(space, centres.ravel(), widths.ravel())
        means, spreads = shapes.mean(axis=0), shapes.std(axis=0)
        standard = (shapes - means) / spreads
        best = (standard.T @ choosing).argmax(axis=0)
        slope = (standard[:, best] * scaling).mean(axis=0) / spreads[best]
        rate = scaling.mean(axis=0)
        height = slope.clip(0, (1 - _LEAST_BASELINE) * rate / means[best])
        return cls(
            space, centres.flat[best], widths.flat[best], height, rate - height * means[best]
        )

    def tuning(self, factor: float, held: str) -> Floats:
        """With every width times `factor`. Centres and baselines stay, and so does `held`."""
        changed = bumps(self.space, self.centre, factor * self.width)
        if held == "mean rate":
            fitted = bumps(self.space, self.centre, self.width)
            changed *= fitted.mean(axis=0) / changed.mean(axis=0)
        return self.baseline + self.height * changed
