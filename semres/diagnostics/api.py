"""`semres.measure`: check the request, load both sides, align them, and analyse."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from semres.checks import as_count, as_counts
from semres.diagnostics import sources
from semres.diagnostics.alignment import align
from semres.diagnostics.analysis import Bench, Settings
from semres.diagnostics.result import Measurement
from semres.errors import InputError, unknown
from semres.inputs.texts import read_labels
from semres.labels import mismatch
from semres.scoring.pairwise import EMBEDDING_KERNELS
from semres.scoring.rows import TIE_TOLERANCE

_MOST_N = 10_000
_COLDEST = 0.003  # below this, exp(-2 / temperature) underflows


def measure(
    *,
    similarity: Any = None,
    embeddings: Any = None,
    images: Any = None,
    texts: Any = None,
    model: Any = None,
    distance: Any = None,
    coordinates: Any = None,
    tree: Any = None,
    period: Any = None,
    labels: Any = None,
    n: Any = (2, 4, 8),
    kernel: str | None = None,
    temperature: float | None = None,
    threshold: float | None = None,
    layers: Any = None,
    preprocess: Any = None,
    pooling: Any = None,
    device: str = "auto",
    level: float = 0.75,
    self_similarity: float | None = None,
    shared_only: bool = False,
    probes: int | None = None,
    tie_tolerance: float = TIE_TOLERANCE,
    seed: int = 0,
) -> Measurement:
    """Where a representation lies on the tradeoff, and with what resolution.

    Give one of `similarity`, `embeddings`, `images` and `texts`, and one of `distance`,
    `coordinates` and `tree`. Tables may be files, arrays, DataFrames or tensors.

    Parameters
    ----------
    similarity, embeddings
        A square matrix, or one vector to a row. A dict of several compares them.
    images, texts
        A folder or file, or a sequence of inputs, for `model` to encode.
    model
        A timm, torchvision or Hugging Face name, an `nn.Module`, or a function of a batch. A dict
        of several compares them.
    distance, coordinates, tree
        The truth: a square matrix, one point to a row, or a Newick or Nexus tree.
    period
        The length after which coordinates wrap: one number, or one for each axis (0 for none).
    labels
        One label for each of the model's rows, in place of any that it has. Labels may repeat.
    n
        Numbers of items to choose from.
    kernel
        How embeddings give a similarity: "cosine" (centred; the default), "raw-cosine", "dot",
        "softmax" with `temperature`, or "threshold" with `threshold`.
    layers
        Names of submodules, numbers of hidden states, "output" (the default) or "all".
    preprocess
        A function from one image or text to the model's input, in place of the model's own.
    pooling
        "mean" (the default), "max", "cls", "last", "flatten", or a function of a layer's output.
    device
        Where a model given by name runs: "auto", "cpu", "cuda" or "mps".
    level
        Capacity is the largest n whose p_I is at least this.
    self_similarity
        The diagonal, for a similarity that comes without one.
    shared_only
        Leave out the labels that only one side has, instead of refusing them.
    probes
        Score this many random probes instead of all, and state the sampling error.
    tie_tolerance
        As in `score`.
    seed
        Seeds the permutations and samples.

    Examples
    --------
    >>> import numpy as np
    >>> hue = np.arange(60) * 6.0
    >>> code = np.column_stack([np.cos(np.radians(hue)), np.sin(np.radians(hue))])
    >>> result = measure(embeddings=code, coordinates=hue, period=360, n=2)
    >>> result.p_s.round(2), result.p_i.round(2)
    (array([0.78]), array([0.82]))
    """
    role = _one_of(similarity=similarity, embeddings=embeddings, images=images, texts=texts)
    _one_of(distance=distance, coordinates=coordinates, tree=tree)
    encoded, kind = role in ("images", "texts"), kernel or "cosine"
    if kind not in EMBEDDING_KERNELS:
        raise unknown("kernel", kernel, EMBEDDING_KERNELS)
    for name, value, applies, required, where in (
        ("model", model, encoded, True, "images or texts"),
        ("layers", layers, encoded, False, "images or texts"),
        ("preprocess", preprocess, encoded, False, "images or texts"),
        ("pooling", pooling, encoded, False, "images or texts"),
        ("period", period, coordinates is not None, False, "coordinates"),
        ("kernel", kernel, role != "similarity", False, "embeddings, images or texts"),
        ("temperature", temperature, kind == "softmax", True, "the softmax kernel"),
        ("threshold", threshold, kind == "threshold", True, "the threshold kernel"),
        ("self_similarity", self_similarity, role == "similarity", False, "a similarity matrix"),
    ):
        if value is not None and not applies:
            raise InputError(f"{name} goes only with {where}. Leave it out.")
        if value is None and applies and required:
            raise InputError(f"With {where}, give {name} too.")
    for name, value, low, high in (
        ("temperature", temperature, _COLDEST, np.inf),
        ("threshold", threshold, 0, np.inf),
        ("self_similarity", self_similarity, 0, np.inf),
        ("level", level, 0.1, 1),
        ("tie_tolerance", tie_tolerance, 0, 0.1),
    ):
        if value is not None and not (
            isinstance(value, Real) and np.isfinite(value) and low <= value <= high
        ):
            raise InputError(f"{name} must be a number from {low} to {high}, not {value!r}.")
    settings = Settings(
        as_counts(n, least=2, most=_MOST_N).ravel(),
        kind,
        temperature or threshold or 0.0,
        level,
        None if probes is None else as_count(probes, "probes", least=20),
        tie_tolerance,
        as_count(seed, "seed", least=0, most=2**32),
    )

    notes: list[str] = []
    if encoded:
        given = sources.load_encoded(
            images, texts, model, layers, preprocess, pooling, device, notes
        )
    else:
        tables = similarity if role == "similarity" else embeddings
        given = sources.load_tables(tables, role, self_similarity, notes)
    if labels is not None:
        names = read_labels(labels)
        given = [_relabelled(source, names) for source in given]
    truth_side, truth = sources.load_truth(distance, coordinates, tree, period, notes)
    alignments = [align(source.side, truth_side, shared_only, notes) for source in given]
    first = alignments[0]
    for source, other in zip(given, alignments, strict=True):
        if other.labels != first.labels or not np.array_equal(other.label, first.label):
            gaps = mismatch(other.labels, first.labels, source.side.name, given[0].side.name)
            raise InputError(
                f"Models must be compared on the same items and samples. {gaps}".strip()
            )

    bench = Bench(truth, first, settings)
    if len(bench.side_probes) < len(bench.probes):
        notes.append(
            f"The threshold curves, ceiling, ball masses and capacity use {len(bench.side_probes):,} random probes."
        )
    representations = [
        bench.measure(name, values, alignment.samples, source.is_matrix)
        for source, alignment in zip(given, alignments, strict=True)
        for name, values in source.arrays().items()
    ]
    return Measurement(
        n=settings.n,
        items=len(first.labels),
        samples=len(first.label),
        probes=len(bench.probes),
        level=level,
        seed=settings.seed,
        ceiling=bench.ceiling(),
        theory=bench.theory(),
        representations=representations,
        notes=[*dict.fromkeys(notes)],
    )


def _one_of(**given: Any) -> str:
    present = [name for name, value in given.items() if value is not None]
    if len(present) != 1:
        found = " and ".join(present) or "none"
        raise InputError(f"Give exactly one of {', '.join(given)}; found {found}.")
    return present[0]


def _relabelled(source: sources.Source, labels: list[str]) -> sources.Source:
    if len(labels) != source.side.size:
        raise InputError(
            f"There are {len(labels)} labels for the {source.side.size} rows of {source.side.name}. "
            "Give one for each row, with no header."
        )
    return replace(source, side=replace(source.side, labels=labels, numbered=False, grouped=True))
