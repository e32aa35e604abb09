"""The analysis of `measure` when there are only labels or queries: identification alone."""

from dataclasses import replace

import numpy as np

from semres import theory
from semres.checks import Floats, Integers
from semres.errors import InputError
from semres.measuring.alignment import Alignment
from semres.measuring.analysis import (
    MOST_SAMPLES,
    Similarities,
    common_fields,
    draw_probes,
    similarities_of,
    small_part,
)
from semres.measuring.identification import (
    chance_of_top1,
    jackknife_groups,
    luce_capacity,
    standings,
)
from semres.measuring.layers import Embeddings, Layer
from semres.measuring.measurement import Measurement
from semres.measuring.options import EmbeddingKernel, Options
from semres.measuring.reading import Source
from semres.measuring.results import (
    Pair,
    Representation,
)
from semres.measuring.samples import (
    Samples,
    random_subset,
    sampling_error,
)
from semres.measuring.summary import warnings_for
from semres.scoring.intervals import jackknife_ends

_LARGER_N = (30, 100, 1000)  # with no truth, the usual n go on to these, and then to all the items


def analyse_without_truth(
    sources: list[Source],
    alignments: list[Alignment],
    group: Integers | None,
    kernels: list[EmbeddingKernel],
    options: Options,
    up_to_all: bool,
    notes: list[str],
) -> Measurement:
    """Identification alone. With `up_to_all`, n goes on to all the items."""
    labels = alignments[0].labels
    samples = Samples.without_truth(alignments[0].label_numbers, alignments[0].query_numbers)
    if up_to_all:
        n = np.unique(np.minimum([*options.n, *_LARGER_N, len(labels)], len(labels)))
        options = replace(options, n=n)
    if options.n.min() > len(labels):
        raise InputError(f"There are {len(labels)} items to choose from. Give an n up to that.")
    probes, few_probes = draw_probes(samples, options)
    if len(few_probes) < len(probes):
        notes.append(f"The capacity under Luce's rule uses {len(few_probes):,} random probes.")
    representations = [
        _identify(samples, labels, probes, few_probes, options, layer, model)
        for layer, model in similarities_of(sources, alignments, group, kernels)
    ]
    warnings = list(warnings_for(representations))
    return Measurement(
        n=options.n,
        items=len(labels),
        samples=len(samples),
        probes=len(probes),
        level=options.level,
        seed=options.seed,
        ceiling=Pair(None, np.asarray(theory.step(1 / len(labels), options.n).p_i)),
        theory=None,
        representations=representations,
        notes=list(dict.fromkeys([*notes, *warnings])),
        warnings=warnings,
        top1_chance=chance_of_top1(samples, probes, options.n),
        queries=0 if samples.queries is None else len(samples.queries),
    )


def _identify(
    samples: Samples,
    labels: list[str],
    probes: Integers,
    few_probes: Integers,
    options: Options,
    layer: Layer,
    model: Similarities,
) -> Representation:
    """One representation's identification under both rules."""
    n, everything = options.n, np.array([len(labels)])
    ranked = standings(samples, *model.closeness(), probes, options.seed)
    similarity = model.to_probes()
    parts = samples.map_blocks(
        lambda block: block.score(n, generalize=False)[1], similarity, probes, "scoring"
    )
    by_probe, shares = np.concatenate(list(parts)), samples.shares(probes)
    p_i, error = shares @ by_probe, sampling_error(by_probe[None], shares, len(samples.probes))[0]
    replicates = p_i + _jackknife_of_p_i(samples, model, options)
    return Representation(
        **common_fields(layer, model, ranked, options),
        p_i=p_i,
        interval=Pair(None, jackknife_ends(p_i, replicates, error).clip(0, 1)),
        replicates=Pair(None, replicates),
        sampling_error=Pair(None, error),
        null=Pair(None, 1 / n),
        nearest_accuracy=float(ranked.top1(everything)[0]),
        nearest_chance=float(chance_of_top1(samples, probes, everything)[0]),
        capacity=luce_capacity(samples, similarity, few_probes, options.level),
        confusions=ranked.confusions(labels),
    )


def _jackknife_of_p_i(samples: Samples, model: Similarities, options: Options) -> Floats:
    """How p_I moves as each group of labels is left out of a small part, scaled to all the labels."""
    rng = np.random.default_rng([options.seed, 1])
    asked = np.unique(samples.own(samples.probes))
    of_asked = np.flatnonzero(np.isin(samples.label, asked))
    part = of_asked[small_part(samples.subset(of_asked), rng)]
    probes = samples.probes[np.isin(samples.own(samples.probes), samples.label[part])]
    probes = random_subset(probes, MOST_SAMPLES, rng)
    group, groups = jackknife_groups(samples, probes, options.seed)

    def without(left_out: int) -> Floats:
        kept = part[group[samples.label[part]] != left_out]
        rest, small = samples.subset(kept), model.subset(kept)
        if isinstance(model, Embeddings) and model.queries is not None:
            queries = probes[group[samples.own(probes)] != left_out]
            own = np.unique(samples.label[kept]).searchsorted(samples.own(queries))
            rest = replace(rest, queries=own)
            small = Embeddings(model.vectors[kept], model.kernel, model.queries[queries])
        return rest.mean_scores(small.to_probes(), rest.probes, options.n, "intervals", False)[1]

    scores = np.reshape(samples.map_rounds(without, [*range(groups)]), (-1, len(options.n)))
    scale = np.sqrt(len(np.unique(samples.label[part])) / len(asked))
    return (scores - scores.mean(axis=0)) * scale if groups else scores
