"""The analyses of `measure`, one function for each, and the order in which they run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from semres.checks import Floats, Integers
from semres.errors import InputError
from semres.measuring import limits, pitfalls, references, thresholds, uncertainty
from semres.measuring.alignment import Alignment
from semres.measuring.groups import without_group_means
from semres.measuring.layers import Layer
from semres.measuring.main_pass import MainPass, profile_sums, score_all_probes
from semres.measuring.measurement import Measurement
from semres.measuring.options import EmbeddingKernel, Options
from semres.measuring.reading import Source, Truth
from semres.measuring.resolution import Spacing, kernel_fits
from semres.measuring.results import (
    LEAST_R_SQUARED,
    SIGNIFICANCE,
    Confusion,
    Curve,
    KernelFit,
    Pair,
    Representation,
    SimilarityProfile,
)
from semres.measuring.samples import Block, Samples, random_subset
from semres.measuring.similarities import Embeddings, GivenMatrix
from semres.measuring.uncertainty import Jackknife
from semres.scoring.fits import Profile, fit
from semres.scoring.pairwise import Pairwise
from semres.scoring.ties import largest_distances

_CURVE_PAIRS = 2_000_000  # the most pairs that one point of a curve scores
_LEAST_CURVE_PROBES = 200
_PLOTTED_BINS = 60

Model = GivenMatrix | Embeddings


@dataclass(frozen=True)
class Design:
    """The items, the truth and the probes, which all the representations of one call share."""

    options: Options
    labels: list[str]
    samples: Samples
    diameter: float  # the largest true distance from a probe
    probes: Integers  # for the scores
    curve_probes: Integers  # fewer on a large set: for curves, ceiling, ball masses and capacity

    @cached_property
    def curve_distance(self) -> Floats:
        """The true distances from the label of each curve probe to every label, nearest first."""
        distance = self.samples.truth.rows(np.unique(self.samples.label[self.curve_probes]))
        distance.sort(axis=1)
        return distance

    @cached_property
    def ball_masses(self) -> Floats:
        """Of each of those labels, at the radii of the theorems' curve."""
        return thresholds.ball_masses(self.curve_distance, self.samples.tolerance)

    @cached_property
    def spacing(self) -> Spacing:
        """How finely the items sample the true distances."""
        return Spacing.of(self.curve_distance, self.samples.tolerance)

    @cached_property
    def is_homogeneous(self) -> bool:
        """Whether every probe has the same distances to the others, as on a circle."""
        spread = np.ptp(self.curve_distance, axis=0)
        return bool(spread.max() <= 1e-4 * self.diameter)


@dataclass(frozen=True)
class Replicate:
    """What one subset of the jackknife gives."""

    scores: Floats  # (p_S, p_I), with shape (2, len(n))
    profile: Profile


def analyse(
    sources: list[Source],
    truth: Truth,
    alignments: list[Alignment],
    group: Integers | None,
    kernels: list[EmbeddingKernel],
    options: Options,
    notes: list[str],
) -> Measurement:
    """Analyse every representation of every source, on the same probes."""
    design = _design(truth.distance, alignments[0], options)
    if len(design.curve_probes) < len(design.probes):
        notes.append(
            "The threshold curves, ceiling, ball masses and capacity use "
            f"{len(design.curve_probes):,} random probes."
        )
    representations = []
    for source, alignment in zip(sources, alignments, strict=True):
        for layer in source.layers():
            rows = alignment.model_rows
            if source.is_matrix:
                matrix = GivenMatrix(layer.values, rows)
                representations.append(_analyse_representation(design, layer, matrix))
            else:
                representations += _analyse_embeddings(design, layer, rows, group, kernels)
    warnings = list(pitfalls.notes_on(representations))
    if not design.samples.has_repeats and not sources[0].is_encoded:
        warnings.append(pitfalls.AVERAGED_TRIALS)
    return Measurement(
        n=options.n,
        items=len(design.labels),
        samples=len(design.samples),
        probes=len(design.probes),
        level=options.level,
        seed=options.seed,
        ceiling=references.ceiling(design.curve_distance, options.n, design.samples.tolerance),
        theory=_theory(design, noise=0.0),
        representations=representations,
        notes=list(dict.fromkeys([*notes, *warnings])),
        warnings=warnings,
    )


def _design(distance: Pairwise, alignment: Alignment, options: Options) -> Design:
    """Put the truth in the order of the labels, and draw the probes."""
    rng = np.random.default_rng(options.seed)
    samples = Samples(distance.take(alignment.truth_rows), alignment.label_numbers)
    probes = random_subset(samples.probes, options.probes or len(samples), rng)
    affordable = max(_LEAST_CURVE_PROBES, _CURVE_PAIRS // len(samples))
    curve_probes = random_subset(probes, affordable, rng)

    diameter, ordinary = largest_distances(samples.truth.rows, np.unique(samples.label[probes]))
    if diameter == 0:
        raise InputError("All true distances are 0, so no item is nearer than another.")
    samples = replace(samples, tolerance=options.tie_tolerance * ordinary)
    return Design(options, alignment.labels, samples, diameter, probes, curve_probes)


def _analyse_embeddings(
    design: Design,
    layer: Layer,
    rows: Integers,
    group: Integers | None,
    kernels: list[EmbeddingKernel],
) -> Iterator[Representation]:
    """One layer's vectors under each kernel. `rows` are those of the samples."""
    vectors = Embeddings.of(layer.values, rows, kernels[0]).vectors
    if group is not None:
        vectors = without_group_means(vectors, group)
    sample_labels = [design.labels[label] for label in design.samples.label]
    Embeddings(vectors, kernels[0]).require_directions(layer.name, sample_labels)

    rng = np.random.default_rng([design.options.seed, 2])
    few = random_subset(np.arange(len(rows)), pitfalls.MOST_ROWS, rng)
    direction_share, length_share = pitfalls.direction_share(vectors[few]), np.nan
    if layer.text_lengths is not None:
        length_share = pitfalls.length_share(vectors[few], layer.text_lengths[rows[few]])

    for kernel in kernels:
        measured = _analyse_representation(design, layer, Embeddings(vectors, kernel))
        yield replace(
            measured,
            name=layer.name if len(kernels) == 1 else f"{layer.name} T={kernel.parameter:g}",
            temperature=kernel.parameter if kernel.name == "softmax" else None,
            raw_cosine=measured.raw_cosine if group is None else None,
            direction_share=direction_share,
            length_share=length_share,
        )


def _analyse_representation(design: Design, layer: Layer, model: Model) -> Representation:
    samples, n = design.samples, design.options.n
    sweep = _threshold_sweep(design, model)
    similarity = model.similarity()
    main = score_all_probes(
        samples, similarity, _raw_cosine(model), design.probes, n, design.diameter
    )

    # Every representation gets the same random numbers. Reordering these steps changes them.
    rng = np.random.default_rng([design.options.seed, 1])
    part = uncertainty.small_part(samples, rng)
    small = model.subset(part)
    structure_p = references.structure_p_value(samples.subset(part), small.similarity(), rng)
    jackknife = uncertainty.leave_groups_out(samples, part, rng)
    null = references.permutation_null(samples, similarity, n, main.scores, rng)

    replicates = samples.map_rounds(
        lambda subset: _replicate(design, subset, small.similarity(part.searchsorted(subset))),
        jackknife.subsets,
    )
    fits = []
    if structure_p < SIGNIFICANCE:
        profiles = [replicate.profile for replicate in replicates]
        own = _self_similarity(model.similarity(random_subset(part, 50, rng)))
        fits = kernel_fits(main.profile, jackknife, profiles, design.spacing, own)
    structured = bool(fits) or (structure_p < SIGNIFICANCE and _separates_places(samples, main))
    apart = main.profile.beyond(samples.tolerance)
    bound, bound_note = limits.distance_to_bound(main, n)
    attainable, frontier_note = limits.attainable_frontier(
        main, n, samples.has_repeats, design.is_homogeneous
    )
    p_s, p_i = main.scores
    return Representation(
        name=layer.name,
        model=layer.model,
        layer=layer.layer,
        kernel=model.kernel_name,
        p_s=p_s,
        p_i=p_i,
        interval=_score_intervals(main, jackknife, replicates),
        replicates=_scaled_replicates(main, jackknife, replicates),
        sampling_error=Pair(*main.sampling_error),
        raw_cosine=None if main.raw_scores is None else Pair(*main.raw_scores),
        null=null,
        nearest_accuracy=main.nearest_accuracy,
        nearest_chance=main.nearest_chance,
        structure_p=structure_p,
        structured=structured,
        reversed=pitfalls.looks_reversed(apart, structure_p, len(design.labels)),
        fits=fits,
        profile=_profile_for_plotting(main.profile),
        sweep=sweep,
        best=thresholds.best_threshold(sweep) if structured else None,
        noisy_theory=_noisy_theory(design, fits),
        frontier=attainable,
        frontier_note=frontier_note,
        bound=bound,
        bound_note=bound_note,
        capacity=_capacity(design, similarity),
        confusions=_confusions(design, main),
    )


def _threshold_sweep(design: Design, model: Model) -> Curve:
    """Sweep a threshold over a matrix's similarity, or over the distance between embeddings."""
    samples, probes, n = design.samples, design.curve_probes, design.options.n
    if isinstance(model, GivenMatrix):
        return thresholds.sweep(samples, model.similarity(), probes, n, slack=0)
    nearness, _ = model.cloud.nearness()
    curve = thresholds.sweep(samples, nearness, probes, n, slack=1e-9)
    assert curve.threshold is not None
    # Nearness is minus the squared distance.
    return replace(curve, threshold=np.sqrt(np.abs(curve.threshold)))


def _raw_cosine(model: Model) -> Pairwise | None:
    """The cosine without centring, whose scores are shown beside those of the centred one."""
    if isinstance(model, GivenMatrix) or model.kernel.name != "cosine":
        return None
    return model.cloud.similarity("raw-cosine", 0.0)


def _replicate(design: Design, subset: Integers, similarity: Pairwise) -> Replicate:
    """Measure some of the samples, whose similarity is given, as if there were no others."""
    samples = design.samples.subset(subset)

    def work(block: Block) -> tuple[Floats, Floats]:
        return block.score(design.options.n), profile_sums(samples, block, design.diameter)

    parts = samples.map_blocks(work, similarity, samples.probes, "intervals")
    scores, sums = zip(*parts, strict=True)
    mean_scores = samples.shares(samples.probes) @ np.concatenate(scores, axis=1)
    return Replicate(mean_scores, Profile.of(np.sum(sums, axis=0)))


def _score_intervals(main: MainPass, jackknife: Jackknife, replicates: list[Replicate]) -> Pair:
    """Intervals over items, widened by the error of scoring only a sample of the probes."""
    scores = [replicate.scores for replicate in replicates]
    ends = jackknife.interval(main.scores, scores, main.sampling_error).clip(0, 1)
    p_s, p_i = ends.swapaxes(0, 1)
    return Pair(p_s, p_i)


def _scaled_replicates(main: MainPass, jackknife: Jackknife, replicates: list[Replicate]) -> Pair:
    """The jackknife's scores, moved and scaled as if it had run on all the items."""
    scores = np.reshape([replicate.scores for replicate in replicates], (-1, *main.scores.shape))
    if replicates:
        scores = main.scores + (scores - scores.mean(axis=0)) * jackknife.error_scale
    return Pair(*scores.swapaxes(0, 1))


def _separates_places(samples: Samples, main: MainPass) -> bool:
    """Whether different items at one place, as in a truth of categories, are the more alike."""
    return not samples.has_repeats and fit(main.profile, "step").r_squared >= LEAST_R_SQUARED


def _self_similarity(few: Pairwise) -> float:
    """The mean similarity of a sample to itself."""
    return float(few.rows(np.arange(len(few))).diagonal().mean())


def _profile_for_plotting(profile: Profile) -> SimilarityProfile:
    coarse = profile.coarse(_PLOTTED_BINS)
    spread = np.sqrt((coarse.square - coarse.similarity**2).clip(0))
    return SimilarityProfile(distance=coarse.distance, similarity=coarse.similarity, spread=spread)


def _theory(design: Design, noise: float) -> Curve:
    """The theorems' curve for a step kernel on this truth."""
    return thresholds.step_curve(design.ball_masses, design.options.n, noise)


def _noisy_theory(design: Design, fits: list[KernelFit]) -> Curve | None:
    """The theorems' curve at the noise of the fitted step, if it has any."""
    noise = next((fitted.noise for fitted in fits if fitted.kernel == "step"), 0.0)
    return _theory(design, noise) if noise else None


def _capacity(design: Design, similarity: Pairwise) -> int:
    """The largest n whose p_I is at least the level. p_I never rises with n, so narrow it down."""
    level = design.options.level
    passes = 1
    fails = int(len(design.labels) / level) + 2  # even a perfect encoder has p_I < labels / n
    while fails - passes > 1:
        n = np.unique(np.geomspace(passes + 1, fails - 1, 48).round().astype(np.int64))
        _, p_i = design.samples.mean_scores(
            similarity, design.curve_probes, n, "capacity", generalize=False
        )
        at_level = p_i >= level - 1e-9
        passes = int(n[at_level].max(initial=passes))
        fails = int(n[~at_level].min(initial=fails))
    return passes


def _confusions(design: Design, main: MainPass) -> list[Confusion]:
    labels = design.labels
    return [
        Confusion(probe=labels[pair.probe], rival=labels[pair.rival], chance=pair.chance)
        for pair in main.confusions
    ]
