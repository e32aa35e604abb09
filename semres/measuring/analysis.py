"""The analyses of `measure`, and the order in which they run."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.errors import InputError
from semres.measuring import references
from semres.measuring.alignment import Alignment
from semres.measuring.groups import without_group_offsets
from semres.measuring.identification import (
    JACKKNIFE_GROUPS,
    LEAST_LABELS,
    Standings,
    chance_of_top1,
    luce_capacity,
    standings,
)
from semres.measuring.layers import Embeddings, GivenMatrix, Layer
from semres.measuring.measurement import Measurement
from semres.measuring.options import EmbeddingKernel, Options
from semres.measuring.reading import Source, Truth
from semres.measuring.resolution import Spacing, kernel_fits
from semres.measuring.results import (
    LEAST_R_SQUARED,
    SIGNIFICANCE,
    Confusion,
    Curve,
    Pair,
    Representation,
    SimilarityProfile,
)
from semres.measuring.samples import (
    Block,
    ProbeScores,
    Samples,
    profile_sums,
    random_subset,
    score_all_probes,
)
from semres.measuring.summary import warnings_for
from semres.scoring.fits import Profile, fit
from semres.scoring.intervals import jackknife_ends
from semres.scoring.pairwise import Pairwise, centred
from semres.scoring.ties import largest_distances

_CURVE_PAIRS = 2_000_000  # the most pairs that one point of a curve scores
_LEAST_CURVE_PROBES = 200
_PLOTTED_BINS = 60
_MOST_LABELS, MOST_SAMPLES = 400, 800  # in the part that is jackknifed, and tested for structure
_MOST_VECTORS = 256  # in the statistics behind the warnings
_LENGTH_CLASSES, _LEAST_IN_A_CLASS = 8, 5

Similarities = GivenMatrix | Embeddings


@dataclass(frozen=True)
class ItemSet:
    """The items, the truth and the probes, which all the representations of one call share."""

    options: Options
    labels: list[str]
    samples: Samples
    diameter: float  # the largest true distance from a probe
    ordinary_diameter: float  # the same, far clusters aside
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
        return references.ball_masses(self.curve_distance, self.samples.tolerance)

    @cached_property
    def spacing(self) -> Spacing:
        """How finely the items sample the true distances."""
        return Spacing.of(self.curve_distance, self.samples.tolerance)

    @cached_property
    def is_homogeneous(self) -> bool:
        """Whether every probe has the same distances to the others, as on a circle."""
        spread = np.ptp(self.curve_distance, axis=0)
        return bool(spread.max() <= 1e-4 * self.ordinary_diameter)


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
    items = _item_set(truth.distance, alignments[0], options)
    if len(items.curve_probes) < len(items.probes):
        notes.append(
            "The threshold curves, ceiling, ball masses and capacity use "
            f"{len(items.curve_probes):,} random probes."
        )
    representations = [
        _with_pitfalls(items, layer, model, _analyse_representation(items, layer, model), group)
        for layer, model in similarities_of(sources, alignments, group, kernels)
    ]
    warnings = list(warnings_for(representations))
    return Measurement(
        n=options.n,
        items=len(items.labels),
        samples=len(items.samples),
        probes=len(items.probes),
        level=options.level,
        seed=options.seed,
        ceiling=references.ceiling(items.curve_distance, options.n, items.samples.tolerance),
        theory=references.step_curve(items.ball_masses, options.n, noise=0.0),
        representations=representations,
        notes=list(dict.fromkeys([*notes, *warnings])),
        warnings=warnings,
        top1_chance=chance_of_top1(items.samples, items.probes, options.n),
    )


def draw_probes(samples: Samples, options: Options) -> tuple[Integers, Integers]:
    """The probes for the scores, and those of them that the curves can afford."""
    rng = np.random.default_rng(options.seed)
    probes = random_subset(samples.probes, options.probes or len(samples.probes), rng)
    affordable = max(_LEAST_CURVE_PROBES, _CURVE_PAIRS // len(samples))
    return probes, random_subset(probes, affordable, rng)


def _item_set(distance: Pairwise, alignment: Alignment, options: Options) -> ItemSet:
    """Put the truth in the order of the labels, and draw the probes."""
    samples = Samples(distance.take(alignment.truth_rows), alignment.label_numbers)
    probes, curve_probes = draw_probes(samples, options)
    diameter, ordinary = largest_distances(samples.truth.rows, np.unique(samples.label[probes]))
    if diameter == 0:
        raise InputError("All true distances are 0, so no item is nearer than another.")
    samples = replace(samples, tolerance=options.tie_tolerance * ordinary)
    return ItemSet(options, alignment.labels, samples, diameter, ordinary, probes, curve_probes)


def similarities_of(
    sources: list[Source],
    alignments: list[Alignment],
    group: Integers | None,
    kernels: list[EmbeddingKernel],
) -> Iterator[tuple[Layer, Similarities]]:
    """Each matrix, and each layer's vectors under each kernel, in the order of the samples."""
    for source, alignment in zip(sources, alignments, strict=True):
        rows, label = alignment.model_rows, alignment.label_numbers
        for layer in source.layers():
            if source.is_matrix:
                yield layer, GivenMatrix(layer.values, rows)
                continue
            in_order = np.array_equal(rows, np.arange(len(layer.values)))
            vectors = layer.values if in_order else layer.values[rows]
            if group is not None:
                vectors = without_group_offsets(vectors, label, group)
            queries = None if layer.queries is None else layer.queries[alignment.query_rows]
            Embeddings(vectors, kernels[0], queries).require_directions(layer.name, alignment)
            lengths = None if layer.text_lengths is None else layer.text_lengths[rows]
            for kernel in kernels:
                name = layer.name if len(kernels) == 1 else f"{layer.name} T={kernel.parameter:g}"
                named = replace(layer, name=name, text_lengths=lengths)
                yield named, Embeddings(vectors, kernel, queries)


def _with_pitfalls(
    items: ItemSet,
    layer: Layer,
    model: Similarities,
    measured: Representation,
    group: Integers | None,
) -> Representation:
    """Add the statistics of embeddings that the warnings rest on."""
    if isinstance(model, GivenMatrix):
        return measured
    rng = np.random.default_rng([items.options.seed, 2])
    few = random_subset(np.arange(len(model.vectors)), _MOST_VECTORS, rng)
    vectors, lengths = model.vectors[few], layer.text_lengths
    return replace(
        measured,
        raw_cosine=measured.raw_cosine if group is None else None,
        direction_share=_direction_share(vectors),
        length_share=np.nan if lengths is None else _length_share(vectors, lengths[few]),
    )


def common_fields(
    layer: Layer, model: Similarities, ranked: Standings, options: Options
) -> dict[str, Any]:
    """What a representation has with or without a truth: its names, and its best match."""
    kernel = model.kernel if isinstance(model, Embeddings) else EmbeddingKernel("given")
    samples, top1 = ranked.samples, ranked.top1(options.n)
    copied_share, has_queries = (
        _copied_share(samples, model, options.seed),
        samples.queries is not None,
    )
    replicates = [ranked.top1(options.n, without=group) for group in ranked.groups]
    replicates_by_n = np.reshape(replicates, (-1, len(top1)))
    return {
        "name": layer.name,
        "model": layer.model,
        "layer": layer.layer,
        "kernel": kernel.name,
        "temperature": kernel.parameter if kernel.name == "softmax" else None,
        "top1": top1,
        "top1_interval": ranked.interval(top1, replicates_by_n),
        "top1_replicates": replicates_by_n,
        "top1_capacity": ranked.capacity(options.level),
        "plain_accuracy": ranked.plain_accuracy,
        "tied_share": ranked.tied_share,
        "copied_share": copied_share,
        "matches_itself": copied_share > 0.5 or not (samples.has_repeats or has_queries),
    }


def _analyse_representation(items: ItemSet, layer: Layer, model: Similarities) -> Representation:
    samples, n = items.samples, items.options.n
    sweep = _threshold_sweep(items, model)
    similarity = model.similarity()
    scored = score_all_probes(
        samples, similarity, _raw_cosine(model), items.probes, n, items.diameter
    )

    # Every representation gets the same random numbers. Reordering these steps changes them.
    rng = np.random.default_rng([items.options.seed, 1])
    part = small_part(samples, rng)
    small = model.subset(part)
    structure_p = references.structure_p_value(samples.subset(part), small.similarity(), rng)
    subsets = _jackknife_subsets(samples, part, rng)
    null = references.permutation_null(samples, similarity, n, scored.scores, rng)

    left_out = samples.map_rounds(
        lambda subset: _score_subset(items, subset, small.similarity(part.searchsorted(subset))),
        subsets,
    )
    # The jackknife ran on a part: move and scale its scores as if it had run on all the items.
    error_scale = np.sqrt(len(np.unique(samples.label[part])) / len(items.labels))
    replicates = np.reshape([scores for scores, _ in left_out], (-1, *scored.scores.shape))
    if left_out:
        replicates = scored.scores + (replicates - replicates.mean(axis=0)) * error_scale
    ends = jackknife_ends(scored.scores, replicates, scored.sampling_error).clip(0, 1)

    fits, structured = [], False
    if structure_p < SIGNIFICANCE:
        profiles = [profile for _, profile in left_out]
        few = model.similarity(random_subset(part, 50, rng))
        self_similarity = float(few.rows(np.arange(len(few))).diagonal().mean())
        fits = kernel_fits(scored.profile, profiles, error_scale, items.spacing, self_similarity)
        structured = bool(fits) or _separates_places(samples, scored)
    noise = next((fitted.noise for fitted in fits if fitted.kernel == "step"), 0.0)
    apart = scored.profile.beyond(samples.tolerance)
    bound, bound_note = references.distance_to_bound(scored, n)
    attainable, frontier_note = references.attainable_frontier(
        scored, n, samples.has_repeats, items.is_homogeneous
    )
    p_s, p_i = scored.scores
    ranked = standings(samples, *model.closeness(), items.probes, items.options.seed)
    return Representation(
        **common_fields(layer, model, ranked, items.options),
        p_s=p_s,
        p_i=p_i,
        interval=Pair(*ends.swapaxes(0, 1)),
        replicates=Pair(*replicates.swapaxes(0, 1)),
        sampling_error=Pair(*scored.sampling_error),
        raw_cosine=None if scored.raw_scores is None else Pair(*scored.raw_scores),
        null=null,
        nearest_accuracy=scored.nearest_accuracy,
        nearest_chance=scored.nearest_chance,
        structure_p=structure_p,
        structured=structured,
        reversed=_looks_reversed(apart, structure_p, len(items.labels)),
        fits=fits,
        profile=_profile_for_plotting(scored.profile),
        sweep=sweep,
        best=references.best_threshold(sweep) if structured else None,
        noisy_theory=references.step_curve(items.ball_masses, n, noise) if noise else None,
        frontier=attainable,
        frontier_note=frontier_note,
        bound=bound,
        bound_note=bound_note,
        capacity=luce_capacity(samples, similarity, items.curve_probes, items.options.level),
        confusions=[
            Confusion(probe=items.labels[probe], rival=items.labels[rival], chance=chance)
            for chance, probe, rival in scored.confusions
        ],
    )


def _threshold_sweep(items: ItemSet, model: Similarities) -> Curve:
    """Sweep a threshold over a matrix's similarity, or over the distance between embeddings."""
    samples, probes, n = items.samples, items.curve_probes, items.options.n
    if isinstance(model, GivenMatrix):
        return references.threshold_sweep(samples, model.similarity(), probes, n, slack=0)
    nearness, _ = model.cloud.nearness()
    curve = references.threshold_sweep(samples, nearness, probes, n, slack=1e-9)
    assert curve.threshold is not None
    # Nearness is minus the squared distance.
    return replace(curve, threshold=np.sqrt(np.abs(curve.threshold)))


def _raw_cosine(model: Similarities) -> Pairwise | None:
    """The cosine without centring, whose scores are shown beside those of the centred one."""
    if isinstance(model, GivenMatrix) or model.kernel.name != "cosine":
        return None
    return model.cloud.similarity("raw-cosine", 0.0)


def small_part(samples: Samples, rng: np.random.Generator) -> Integers:
    """A random part of the samples that is small enough to score many times."""
    labels = random_subset(np.arange(len(samples.truth)), _MOST_LABELS, rng)
    per_label = MOST_SAMPLES // len(labels)
    return np.concatenate(
        [
            samples.starts[label] + random_subset(np.arange(samples.counts[label]), per_label, rng)
            for label in labels
        ]
    )


def _jackknife_subsets(
    samples: Samples, part: Integers, rng: np.random.Generator
) -> list[Integers]:
    """Deal the labels of `part` into groups at random, and leave out each; none if labels are few.

    A bootstrap would be biased here: it duplicates items, and a duplicate cannot be identified.
    """
    if len(np.unique(samples.label[np.intersect1d(part, samples.probes)])) < LEAST_LABELS:
        return []
    labels, label_number = np.unique(samples.label[part], return_inverse=True)
    groups = min(len(labels), JACKKNIFE_GROUPS)
    group = (rng.permutation(len(labels)) % groups)[label_number]
    return [part[group != left_out] for left_out in range(groups)]


def _score_subset(items: ItemSet, subset: Integers, similarity: Pairwise) -> tuple[Floats, Profile]:
    """The scores and profile of some samples, whose similarity is given, as if there were no others."""
    samples = items.samples.subset(subset)

    def work(block: Block) -> tuple[Floats, Floats]:
        return block.score(items.options.n), profile_sums(samples, block, items.diameter)

    parts = samples.map_blocks(work, similarity, samples.probes, "intervals")
    scores, sums = zip(*parts, strict=True)
    mean_scores = samples.shares(samples.probes) @ np.concatenate(scores, axis=1)
    return mean_scores, Profile.of(np.sum(sums, axis=0))


def _separates_places(samples: Samples, scored: ProbeScores) -> bool:
    """Whether different items at one place, as in a truth of categories, are the more alike."""
    return not samples.has_repeats and fit(scored.profile, "step").r_squared >= LEAST_R_SQUARED


def _profile_for_plotting(profile: Profile) -> SimilarityProfile:
    coarse = profile.coarse(_PLOTTED_BINS)
    spread = np.sqrt((coarse.square - coarse.similarity**2).clip(0))
    return SimilarityProfile(distance=coarse.distance, similarity=coarse.similarity, spread=spread)


def _copied_share(samples: Samples, model: Similarities, seed: int) -> float:
    """The share of the probes that have an exact copy among their item's other samples.

    Of a matrix, only a small part is looked at.
    """
    if isinstance(model, GivenMatrix):
        part = small_part(samples, np.random.default_rng([seed, 1]))
        samples, model = samples.subset(part), model.subset(part)

    def keys(vectors: NDArray[Any], label: Integers) -> list[tuple[int, int]]:
        rows = (hash(row.astype(float).tobytes()) for row in vectors)
        return list(zip(label.tolist(), rows, strict=True))

    offered = keys(model.vectors, samples.label)
    times = Counter(offered)
    if isinstance(model, Embeddings) and model.queries is not None:
        return float(
            np.mean([key in times for key in keys(model.queries, samples.own(samples.probes))])
        )
    return float(np.mean([times[offered[probe]] > 1 for probe in samples.probes]))


def _direction_share(vectors: NDArray[Any]) -> float:
    """The share of the variance that lies along the first principal component.

    >>> round(_direction_share(np.array([[3, 0], [-3, 0], [0, 1], [0, -1]])), 6)
    0.9
    """
    x = centred(vectors)
    variances = np.linalg.eigvalsh(x @ x.T if len(x) < x.shape[1] else x.T @ x)
    return float(variances[-1] / variances.sum()) if x.any() else np.nan


def _length_share(vectors: NDArray[Any], lengths: Integers) -> float:
    """The share of the variance of the vectors' directions that lies between classes of length.

    It is an adjusted R², so about 0 if length is irrelevant.
    """
    most_classes = min(_LENGTH_CLASSES, len(lengths) // _LEAST_IN_A_CLASS)
    if len(np.unique(lengths)) > most_classes:
        edges = np.quantile(lengths, np.linspace(0, 1, most_classes + 1)[1:-1])
        lengths = np.searchsorted(edges, lengths)
    x = centred(vectors)
    x = centred(x / np.linalg.norm(x, axis=1, keepdims=True).clip(1e-300))
    classes = [x[lengths == length] for length in np.unique(lengths)]
    if len(classes) == 1 or not x.any():
        return 0.0
    within = sum((centred(members) ** 2).sum() for members in classes) / (len(x) - len(classes))
    return max(0.0, float(1 - within / ((x**2).sum() / (len(x) - 1))))


def _looks_reversed(profile: Profile, structure_p: float, labels: int) -> bool:
    """Whether similarity rises with true distance, by the other tail of the test of structure.

    A flat similarity ties with every shuffle, and so has p = 1 too; hence the correlation.
    """
    if structure_p <= 1 - SIGNIFICANCE or labels < LEAST_LABELS:
        return False
    w, g = profile.weight, profile.similarity
    d = profile.distance - w @ profile.distance
    variance = max(w @ profile.square - (w @ g) ** 2, 1e-12 * (w @ profile.square))
    return bool(w @ (d * g) > 0.1 * np.sqrt(variance * (w @ d**2)))
