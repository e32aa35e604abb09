"""A simulated twin of a recording, whose cells' tuning can be made wider or narrower."""

from dataclasses import dataclass

import numpy as np

from semres.checks import Floats
from semres_book.living.brains.decoding import SIMILARITIES, Probes, tuning_of
from semres_book.living.brains.recordings import Recording, Space

HELD = ("mean rate", "peak rate")
_LEAST_BASELINE = 0.01  # as a share of a cell's mean rate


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
    def of(cls, recording: Recording) -> "Twin":
        """Some folds choose each bump and the others give its height, so a chance bump is flat."""
        space, is_even = recording.space, recording.fold % 2 == 0
        choosing, scaling = tuning_of(recording, is_even), tuning_of(recording, ~is_even)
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

    def probes(self, factor: float, held: str, trials: int, seed: int) -> dict[str, Probes]:
        """Fresh trials, compared with the tuning that made them."""
        tuning, own = self.tuning(factor, held), np.arange(trials) % self.space.items
        counts = np.random.default_rng(seed).poisson(tuning[own]).astype(float)
        return {
            name: Probes(self.space, similarity(counts, tuning), own, np.zeros_like(own))
            for name, similarity in SIMILARITIES.items()
        }
