"""All the analyses of one representation."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.diagnostics import uncertainty
from semres.diagnostics.alignment import Alignment
from semres.diagnostics.result import Curve, KernelFit, Pair, Representation
from semres.errors import InputError
from semres.scoring import pairwise, references, thresholds
from semres.scoring.fits import Profile, fit
from semres.scoring.kernels import KERNELS
from semres.scoring.pairwise import Pairwise
from semres.scoring.study import Block, Study, largest, some
from semres.scoring.survey import Survey, pair_sums, survey
from semres.theory.frontier import frontier

MATRIX = "given"
SIGNIFICANCE = 0.01
_SIDE_PAIRS, _LEAST_SIDE_PROBES = 2_000_000, 200  # the budget of everything but the main pass
_PLOTTED_BINS = 60
_MOST_FRONTIER_N = 64


@dataclass(frozen=True)
class Settings:
    """The user's choices, already checked."""

    n: Integers
    kernel: str
    setting: float  # the temperature or the threshold
    level: float
    probes: int | None
    tie_tolerance: float
    seed: int


class Bench:
    """A truth with its probes, on which representations are measured alike."""

    def __init__(self, truth: Pairwise, alignment: Alignment, settings: Settings) -> None:
        self.labels, self.settings = alignment.labels, settings
        truth, rng = truth.take(alignment.truth_rows), np.random.default_rng(settings.seed)
        # Until a representation is put in its place, the truth stands in for the similarity.
        frame = Study(truth.take(alignment.label), truth, alignment.label, 0.0)
        self.probes = some(frame.probes, settings.probes or len(frame.probes), rng)
        self.side_probes = some(
            self.probes, max(_LEAST_SIDE_PROBES, _SIDE_PAIRS // len(frame.label)), rng
        )
        self.largest = largest(truth, np.unique(frame.label[self.probes]))
        if self.largest == 0:
            raise InputError("All true distances are 0, so no item is nearer than another.")
        self.frame = replace(frame, tolerance=settings.tie_tolerance * self.largest)
        self.distance = truth.rows(np.unique(frame.label[self.side_probes]))

    def ceiling(self) -> Pair:
        """The scores of a perfect encoder."""
        return Pair(*references.ceiling(self.distance, self.settings.n, self.frame.tolerance))

    def theory(self, noise: float = 0.0) -> Curve:
        """The theorems' curve for this truth."""
        b, scores = thresholds.step_curve(
            self.distance, self.settings.n, noise, self.frame.tolerance
        )
        return Curve(b, *scores)

    def measure(
        self, name: str, values: NDArray[Any], samples: Integers, is_matrix: bool
    ) -> Representation:
        """Analyse a similarity matrix or embeddings, whose rows `samples` puts in order."""
        n, rng = self.settings.n, np.random.default_rng([self.settings.seed, 1])
        kernel = MATRIX if is_matrix else self.settings.kernel
        if not is_matrix and not np.array_equal(samples, np.arange(len(values))):
            values, samples = values[samples], np.arange(len(samples))

        def similarity(part: Any, kind: str = kernel) -> Pairwise:
            if is_matrix:
                return pairwise.from_matrix(values).take(samples[part])
            return pairwise.from_embeddings(values[part], kind, self.settings.setting)

        def study_of(part: Integers) -> Study:
            return replace(self.frame.subset(part), similarity=similarity(part))

        everything, raw = slice(None), None
        if not is_matrix:
            self._require_directions(name, values, kernel)
        sweep = self._sweep(
            similarity(everything) if is_matrix else pairwise.nearness(values), is_matrix
        )
        if kernel == "cosine":
            uncentred = replace(self.frame, similarity=similarity(everything, "raw-cosine"))
            raw = Pair(*uncentred.scores(self.probes, n, "raw cosine"))
            del uncentred  # holds a copy of the embeddings
        study = replace(self.frame, similarity=similarity(everything))
        found = survey(study, self.probes, n, self.largest, "scoring")

        part = uncertainty.small_part(study, rng)
        p_value = references.structure_p_value(study_of(part), rng)
        kernels = list(KERNELS) if p_value < SIGNIFICANCE else []
        scored = 2 * len(n)
        errors = uncertainty.jackknife(
            study,
            part,
            lambda kept: self._statistics(study_of(kept), kernels),
            scored + 2 * len(kernels),
            rng,
        )
        interval = errors.around(found.scores.ravel(), slice(scored), found.sampling_error.ravel())
        fits = [
            self._fit(found.profile, one, errors, scored + 2 * place)
            for place, one in enumerate(kernels)
        ]
        fits.sort(key=lambda one: -one.r_squared)
        step_noise = next((one.noise for one in fits if one.kernel == "step"), 0.0)
        shown, top = found.profile.coarse(_PLOTTED_BINS), sweep.p_s.argmax(axis=0)
        best = {
            "b": sweep.b[top],
            "p_s": sweep.p_s.max(axis=0),
            "p_i": sweep.p_i[top, range(len(n))],
        }
        limit, limit_note = self._frontier(found)
        return Representation(
            name=name,
            kernel=kernel,
            p_s=found.scores[0],
            p_i=found.scores[1],
            interval=Pair(*np.split(interval.clip(0, 1), 2, axis=1)),
            sampling_error=Pair(*found.sampling_error),
            raw_cosine=raw,
            null=Pair(*references.permutation_null(study, n, found.scores, rng)),
            nearest_accuracy=float(found.accuracy),
            nearest_chance=float(found.accuracy_by_chance),
            structure_p=p_value,
            structured=bool(kernels),
            fits=fits,
            profile={
                "distance": shown.distance,
                "similarity": shown.similarity,
                "spread": np.sqrt((shown.square - shown.similarity**2).clip(0)),
            },
            sweep=sweep,
            best=best if kernels else None,
            noisy_theory=self.theory(step_noise) if step_noise else None,
            frontier=limit,
            frontier_note=limit_note,
            capacity=thresholds.capacity(
                study,
                self.side_probes,
                self.settings.level,
                int(len(self.labels) / self.settings.level) + 1,
            ),
            confusions=[
                {"probe": self.labels[probe], "rival": self.labels[rival], "chance": chance}
                for chance, probe, rival in found.confusions
            ],
        )

    def _require_directions(self, name: str, vectors: NDArray[Any], kernel: str) -> None:
        norms = np.linalg.norm(vectors.astype(float), axis=1)
        checks = [(norms == 0, "a zero vector")] if "cosine" in kernel else []
        if kernel in ("cosine", "softmax"):
            from_mean = np.linalg.norm(pairwise.centred(vectors), axis=1)
            checks.append((from_mean <= 1e-13 * norms.max(), "a zero vector after centring"))
        for bad, fault in checks:
            if bad.any():
                label = self.labels[self.frame.label[bad.argmax()]]
                raise InputError(
                    f"{name} has {fault} for item {label!r} ({bad.sum()} in all), and that has no "
                    "cosine. Leave it out, or use --kernel dot or --kernel threshold."
                )

    def _sweep(self, nearness: Pairwise, is_matrix: bool) -> Curve:
        study, slack = replace(self.frame, similarity=nearness), 0 if is_matrix else 1e-9
        levels, b, scores = thresholds.sweep(study, self.side_probes, self.settings.n, slack)
        return Curve(b, scores[0], scores[1], levels if is_matrix else np.sqrt(np.abs(levels)))

    def _statistics(self, study: Study, kernels: list[str]) -> Floats:
        """The scores, and then each kernel's resolution and noise."""

        def work(block: Block) -> tuple[Floats, Floats]:
            return block.score(self.settings.n), pair_sums(study, block, self.largest)

        scores, sums = zip(*study.each(study.probes, work, "intervals"), strict=True)
        profile = Profile.of(np.sum(sums, axis=0))
        fits = [fit(profile, kernel) for kernel in kernels]
        means = study.shares(study.probes) @ np.concatenate(scores, axis=1)
        return np.append(means, [(one.resolution, one.noise) for one in fits])

    def _fit(
        self, profile: Profile, kernel: str, errors: uncertainty.Errors, place: int
    ) -> KernelFit:
        found = fit(profile, kernel)
        resolution, noise = errors.around(
            np.array([found.resolution, found.noise]), slice(place, place + 2)
        ).T
        reach = found.resolution + self.frame.tolerance
        if kernel == "step":
            # The edge can be anywhere between the neighbouring distances that were seen.
            seen, at = profile.distance, int(np.searchsorted(profile.distance, found.resolution))
            resolution += seen[[max(at - 1, 0), min(at + 1, len(seen) - 1)]] - found.resolution
        b = thresholds.ball_mass(self.distance, reach)
        return KernelFit(
            kernel,
            found.resolution,
            resolution.clip(0),
            found.noise,
            noise.clip(0, 1),
            found.height,
            found.r_squared,
            float(b.mean()),
            float(b.var()),
        )

    @cached_property
    def _homogeneous(self) -> bool:
        return bool(np.ptp(np.sort(self.distance, axis=1), axis=0).max() <= 1e-4 * self.largest)

    def _frontier(self, found: Survey) -> tuple[Pair | None, str]:
        """The attainable frontier at this similarity's floor, or the assumption that fails."""
        n = self.settings.n
        for fails, reason in (
            (self.frame.repeats, "the probe is a different sample from its target"),
            (not self._homogeneous, "the space is not homogeneous"),
            (not found.peak <= 1 + 1e-9, "some item is more similar to another than to itself"),
            (not 1e-9 <= found.floor < 1, "similarity has no floor above 0"),
            (n.max() > _MOST_FRONTIER_N, f"it is computed only up to n = {_MOST_FRONTIER_N}"),
        ):
            if fails:
                return None, f"No frontier is drawn, because {reason}."
        scores = np.array(
            [[(best.p_s, best.p_i) for best in frontier(int(count), found.floor)] for count in n]
        )
        return (
            Pair(*scores.T),
            f"The frontier is the best for any similarity whose floor is {found.floor:.3g} of self-similarity.",
        )
