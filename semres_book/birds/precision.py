"""The run that the `measure` chapter records: an encoder's birds, in fewer dimensions and bits."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import pandas as pd

from semres.checkpoints import Checkpoints
from semres.checks import Floats, Integers
from semres.inputs.datasets import DATA_SETS, require
from semres.scoring.intervals import jackknife_ends
from semres.theory import Scores
from semres_book.birds.photographs import Photographs, load
from semres_book.experiment import Experiment, Outcome, Parameters, Plan, require_distinct

GENERALIZATION_N, IDENTIFICATION_N = 2, 10
SLICE = 6  # species
_CURVE_N = 2 ** np.arange(11)
_ENDLESS = 1_000_000  # so many items that n·p_I has reached its limit
_GROUPS = 10  # of species, which the jackknife leaves out in turn

Compress = Callable[[Floats, Floats, int, int, bool], Floats]
BestMatch = Callable[[Floats, Floats, Integers, Floats, Sequence[int]], Scores]


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    codes = 2 * len(parameters.dimensions) * len(parameters.bits)
    work = (
        f"{parameters.photographs} photographs of each species embedded, and {codes} codes scored"
    )
    return Plan(["birds", "bird-tree"], [parameters.encoder], work)


def photographs_of(parameters: Parameters) -> Photographs:
    """The first photographs of each species that the tree has."""
    require("birds", "bird-tree")
    folder, tree = (DATA_SETS[name].paths[0] for name in ("birds", "bird-tree"))
    return load(folder, tree, "", parameters.species, parameters.photographs)


def run(
    checkpoints: Checkpoints, parameters: Parameters, compress: Compress, best_match: BestMatch
) -> Outcome:
    """Embed the photographs, and score every code."""
    from semres.models.devices import choose_device
    from semres.models.hub import revision

    require_distinct(dimensions=parameters.dimensions, bits=parameters.bits)
    birds = photographs_of(parameters)
    vectors = checkpoints.array("embeddings", lambda: embeddings(parameters, birds))
    codes = [*product(parameters.dimensions, parameters.bits, (False, True))]
    tables = score_codes(vectors, birds.species, birds.distance, codes, compress, best_match)
    tables["scores"]["encoder"] = parameters.encoder
    tables["slice"] = score_slice(vectors, birds, compress, best_match)
    models = {parameters.encoder: revision(parameters.encoder)}
    return Outcome(tables, birds.fingerprints, models, choose_device(parameters.device).type)


def embeddings(parameters: Parameters, birds: Photographs) -> Floats:
    """Each photograph's embedding, pooled as `semres.measure` does by default."""
    from semres.models.encoders import OUTPUT, embed
    from semres.models.pretrained import load_encoder

    encoder = load_encoder(parameters.encoder, False, parameters.device)
    return embed(encoder, birds.files, [OUTPUT])[OUTPUT]


def score_slice(
    vectors: Floats, birds: Photographs, compress: Compress, best_match: BestMatch
) -> pd.DataFrame:
    """Two codes on the first few species alone, which a test can afford to embed again."""
    label = birds.species[birds.species < SLICE]
    first = vectors[: len(label)], label, birds.distance[:SLICE, :SLICE]
    return score_codes(*first, [(1, 8, False), (2, 1, False)], compress, best_match)["scores"]


def score_codes(
    vectors: Floats,
    label: Integers,
    distance: Floats,
    codes: Sequence[tuple[int, int, bool]],
    compress: Compress,
    best_match: BestMatch,
) -> dict[str, pd.DataFrame]:
    """The tables `scores` and `curves`, for each code of (dimensions, bits, rotate).

    Every other sample is a probe. The rest fit the code, and each label's mean of them is its item.
    """
    vectors = vectors / np.linalg.norm(vectors.astype(float), axis=1, keepdims=True)
    known, probes, own = vectors[::2], vectors[1::2], label[1::2]
    labels = len(distance)
    items = np.array([known[label[::2] == one].mean(axis=0) for one in range(labels)])
    group = np.random.default_rng(0).permutation(labels) % _GROUPS
    subsets = [np.arange(labels), *(np.flatnonzero(group != out) for out in np.unique(group))]

    def both_scores(asked: Floats, offered: Floats) -> Floats:
        """[p_S, p_I] on all the labels, and then without each group."""
        rows = []
        for kept in subsets:
            is_kept, truth = np.isin(own, kept), distance[np.ix_(kept, kept)]
            n = [GENERALIZATION_N, IDENTIFICATION_N]
            found = best_match(
                asked[is_kept], offered[kept], kept.searchsorted(own[is_kept]), truth, n
            )
            rows.append([np.take(found.p_s, 0), np.take(found.p_i, 1)])
        return np.array(rows)

    whole = both_scores(probes, items)
    scores, curves = [], []
    most = min(known.shape)
    for dimensions, bits, rotate in dict.fromkeys((min(d, most), b, r) for d, b, r in codes):
        asked, offered = (compress(x, known, dimensions, bits, rotate) for x in (probes, items))
        code = {"dimensions": dimensions, "bits": bits, "rotated": rotate}
        n = [*_CURVE_N.tolist(), _ENDLESS]
        *p_i, limit = np.ravel(best_match(asked, offered, own, distance, n).p_i)
        curves.append(pd.DataFrame(code | {"n": _CURVE_N, "p_i": p_i}))
        found = both_scores(asked, offered)
        row = code | {"labels": labels, "probes": len(own), "told_apart": limit * _ENDLESS}
        for suffix, values in (("", found), ("_change", found - whole)):
            lows, highs = jackknife_ends(values[0], values[1:])
            for task, *numbers in zip(("p_s", "p_i"), values[0], lows, highs, strict=True):
                names = (f"{task}{suffix}{end}" for end in ("", "_low", "_high"))
                row |= dict(zip(names, numbers, strict=True))
        scores.append(row)
    return {"scores": pd.DataFrame(scores), "curves": pd.concat(curves, ignore_index=True)}


EXPERIMENT = Experiment(plan, run)
