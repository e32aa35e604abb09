"""Each kernel's resolution and noise, with intervals, and whether the items can fix them."""

from dataclasses import dataclass

import numpy as np

from semres.checks import Floats
from semres.measuring.results import LEAST_R_SQUARED, KernelFit
from semres.scoring.fits import Profile, fit
from semres.scoring.intervals import jackknife_ends
from semres.scoring.kernels import KERNELS

_MOST_HEIGHT = 1.5  # times the largest similarity seen; a taller fit needs items twice as fine
# The least ε that items fix, in gaps between neighbours: a step or a line must span two distances.
_LEAST_GAPS = {"step": 1.999, "linear": 2.001, "exponential": 0.999}


@dataclass(frozen=True)
class Spacing:
    """How finely the items sample the true distances."""

    distance: Floats  # from some labels to every label
    tolerance: float  # true distances this close are ties
    gap: float  # from a typical item to its nearest neighbour

    @classmethod
    def of(cls, distance: Floats, tolerance: float) -> "Spacing":
        """Items at the same place are not each other's neighbours."""
        nearest = distance.min(axis=1, where=distance > tolerance, initial=np.inf)
        return cls(distance, tolerance, float(np.median(nearest)))


def kernel_fits(
    profile: Profile,
    replicates: list[Profile],
    error_scale: float,
    spacing: Spacing,
    self_similarity: float,
) -> list[KernelFit]:
    """A fit of every kernel, the best first; none if even the best explains next to nothing.

    Pairs at true distance 0 are left out. Only copies and repeats give any, so with them a fit
    would depend on how many samples each item has. `replicates` are the jackknife's profiles, and
    `error_scale` turns their standard error into that of all the items.
    """
    profile = profile.beyond(spacing.tolerance)
    replicates = [replicate.beyond(spacing.tolerance) for replicate in replicates]
    if len(profile.distance) < 2:
        return []
    peak = max(self_similarity, profile.coarse(60).similarity.max())
    fits = [
        _kernel_fit(kernel, profile, replicates, error_scale, spacing, peak) for kernel in KERNELS
    ]
    fits.sort(key=lambda one: -round(one.r_squared, 6))
    return fits if fits[0].r_squared >= LEAST_R_SQUARED else []


def _kernel_fit(
    kernel: str,
    profile: Profile,
    replicates: list[Profile],
    error_scale: float,
    spacing: Spacing,
    peak: float,
) -> KernelFit:
    """One kernel's fit, with its intervals and the ball masses that it implies.

    Where the items do not fix its height, that may not pass `peak`, the largest similarity seen.
    """
    fitted = fit(profile, kernel)
    finest = _LEAST_GAPS[kernel] * spacing.gap
    too_tall = fitted.height > _MOST_HEIGHT * peak
    too_coarse = fitted.resolution < (2 * finest if too_tall else finest)
    most_height = peak if too_coarse else None
    if too_coarse:
        fitted = fit(profile, kernel, most_height)
    refitted = [_refit(replicate, kernel, most_height) for replicate in replicates]
    resolution_interval, noise_interval = jackknife_ends(
        [fitted.resolution, fitted.noise], error_scale * np.array(refitted)
    ).T
    if kernel == "step":
        # The edge can be anywhere between the neighbouring distances that were seen.
        edge = np.searchsorted(profile.distance, fitted.resolution)
        neighbours = profile.distance.take([edge - 1, edge + 1], mode="clip")
        resolution_interval += neighbours - fitted.resolution
    elif too_coarse and replicates:
        # Leaving items out cannot show what happens between them. The floor is seen, but Δ is a
        # share of a height that could be anything above the nearest items' similarity.
        resolution_interval = np.array([0, max(resolution_interval[1], 2 * spacing.gap)])
        floor = fitted.noise * fitted.height
        nearest = fitted.height * KERNELS[kernel](spacing.gap, fitted.resolution, fitted.noise)
        noise_interval = np.array([0, max(noise_interval[1], floor / nearest if floor else 0)])

    b = (spacing.distance <= fitted.resolution + spacing.tolerance).mean(
        axis=1
    )  # b_p(ε), Theorem 1
    return KernelFit(
        kernel=kernel,
        resolution=fitted.resolution,
        resolution_interval=resolution_interval.clip(0),
        noise=fitted.noise,
        noise_interval=noise_interval.clip(0, 1),
        height=fitted.height,
        r_squared=fitted.r_squared,
        mean_b=float(b.mean()),
        var_b=float(b.var()),
        too_coarse=bool(too_coarse),
    )


def _refit(replicate: Profile, kernel: str, most_height: float | None) -> Floats:
    """[ε, Δ] on one subset of the jackknife; NaN if all its items are at one place."""
    if not len(replicate.distance):
        return np.full(2, np.nan)
    fitted = fit(replicate, kernel, most_height)
    return np.array([fitted.resolution, fitted.noise])
