"""`semres.measure`: check the request, read the model and the truth, align them, and analyse."""

from __future__ import annotations

from collections.abc import Sequence

from numpy.typing import ArrayLike

from semres.inputs.options import ReadingOptions
from semres.inputs.table import FilePath, TableSource
from semres.measuring.alignment import align_all, align_without_truth
from semres.measuring.analysis import analyse
from semres.measuring.groups import group_numbers
from semres.measuring.measurement import Measurement
from semres.measuring.options import (
    USUAL_N,
    Images,
    Layers,
    ModelInput,
    Models,
    Tables,
    Texts,
    Tree,
    UserFunction,
    checked_kernels,
    checked_options,
    checked_truth,
)
from semres.measuring.reading import read_sources, read_truth
from semres.measuring.without_truth import analyse_without_truth
from semres.scoring.rows import TIE_TOLERANCE


def measure(
    *,
    similarity: Tables | None = None,
    embeddings: Tables | None = None,
    images: Images | None = None,
    texts: Texts | None = None,
    model: Models | None = None,
    queries: Tables | Images | Texts | None = None,
    distance: TableSource | None = None,
    coordinates: TableSource | None = None,
    tree: Tree | None = None,
    period: ArrayLike | None = None,
    labels: FilePath | ArrayLike | None = None,
    groups: FilePath | ArrayLike | None = None,
    columns: str | Sequence[str | int] | None = None,
    label_column: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | str | None = None,
    transpose: str | Sequence[str] | None = None,
    n: ArrayLike = USUAL_N,
    kernel: str | None = None,
    temperature: ArrayLike | None = None,
    threshold: float | None = None,
    layers: Layers | None = None,
    preprocess: UserFunction | None = None,
    pooling: str | UserFunction | None = None,
    device: str = "auto",
    level: float = 0.75,
    self_similarity: float | None = None,
    shared_only: bool = False,
    probes: int | None = None,
    tie_tolerance: float = TIE_TOLERANCE,
    seed: int = 0,
) -> Measurement:
    """Place a representation on the tradeoff, and estimate its resolution.

    Give one of `similarity`, `embeddings`, `images` and `texts`, and one of `distance`,
    `coordinates` and `tree`. With no such truth, `labels` or `queries` give identification alone,
    and `p_s` is None. Tables may be files, arrays, DataFrames or tensors.

    Parameters
    ----------
    similarity, embeddings
        A square matrix in which a row is a probe, or one vector to a row. To compare several, give
        a dict of them by name or by (model, layer), or a list of files.
    images, texts
        A folder or file, or a sequence of inputs, for `model` to encode.
    model
        A timm, torchvision or Hugging Face name, an `nn.Module`, or a function of a batch. To
        compare several, give a dict of them, or a list of names.
    queries
        Probes of the same kind as the embeddings, images or texts, among which they are looked
        up. Query i belongs to row i, or to the rows with its label. For several sets of embeddings,
        give a dict with the same keys, or a list of files in the same order.
    distance, coordinates, tree
        The truth: a square matrix, one point to a row, or a Newick or Nexus tree.
    period
        The length after which coordinates wrap: one number, or one for each axis (0 for none).
    labels
        One label for each of the model's rows, in place of any that it has. Rows that share a
        label are samples of one item.
    groups
        For each of the model's rows, the template, recording day or other batch that it comes from.
        Each group's offset is estimated together with the items' own vectors, and taken out.
    columns, label_column
        The columns that hold the data, such as ["x", "y"] or "f0:f767", and the one that holds the
        labels ("none" matches rows by position). Each applies to every table that has such columns;
        "coordinates=x,y" applies to that input alone.
    sep, decimal
        The delimiter and the decimal mark of text files, where they could be misread; likewise.
    header
        Whether the first row of a file names its columns: "yes" or "no"; likewise.
    transpose
        The inputs whose items are in columns and not in rows, such as "embeddings".
    n
        Numbers of items to choose from, each from 2 to 10,000. With no truth they may go up to all
        the items, as by default they do.
    kernel
        How embeddings give a similarity: "cosine" (centred; the default), "raw-cosine", "dot",
        "softmax" or "threshold". Under "cosine" the best match goes by the plain cosine.
    temperature
        T in the "softmax" kernel, exp(centred cosine / T). A list measures each in turn.
    threshold
        The Euclidean distance within which the "threshold" kernel is 1.
    layers
        Names of submodules, numbers of hidden states, "output" (the default) or "all".
    preprocess
        A function from one image or text to the model's input, in place of the model's own.
    pooling
        "scaled-mean", "mean", "max", "cls", "last", "flatten", or a function of a layer's output.
        By default "output" is the model's own embedding if it defines one, tokens get
        "scaled-mean" and feature maps "mean".
    device
        Where a model given by name runs: "auto", "cpu", "cuda" or "mps".
    level
        Capacity is the largest n whose p_I, or whose `top1`, is at least this.
    self_similarity
        The diagonal, for a similarity that comes without one.
    shared_only
        Leave out the labels that only one side has, instead of refusing them.
    probes
        Score this many random probes (at least 20) instead of all, and state the sampling error.
    tie_tolerance
        True distances that differ by at most this share of the largest one, far outliers and
        clusters aside, are ties.
    seed
        Seeds the permutations and the samples of probes.

    Returns
    -------
    Measurement
        The scores and, in `representations`, each matrix's or layer's intervals, null and fitted
        kernels.

    Raises
    ------
    InputError
        If the arguments do not go together, a file cannot be read, a value is missing or out of
        range, or the model's labels do not match the truth's.

    Examples
    --------
    >>> import numpy as np, semres
    >>> hue = np.arange(60) * 6.0
    >>> code = np.column_stack([np.cos(np.radians(hue)), np.sin(np.radians(hue))])
    >>> result = semres.measure(embeddings=code, coordinates=hue, period=360, n=2)
    >>> result.p_s.round(2), result.p_i.round(2)
    (array([0.78]), array([0.82]))
    >>> result.representations[0].fits[0].kernel
    'linear'

    With no truth: three noisy samples of each of 20 items, and the best match among 2 and all 20.

    >>> rng, label = np.random.default_rng(0), np.arange(60) // 3
    >>> samples = rng.normal(rng.normal(size=(20, 16))[label], 0.7)
    >>> result = semres.measure(embeddings=samples, labels=label, n=[2, 20])
    >>> result.representations[0].top1.round(2), result.p_s
    (array([1.  , 0.97]), None)
    """
    model_input = ModelInput(
        similarity=similarity,
        embeddings=embeddings,
        images=images,
        texts=texts,
        model=model,
        layers=layers,
        preprocess=preprocess,
        pooling=pooling,
        device=device,
        labels=labels,
        groups=groups,
        self_similarity=self_similarity,
        queries=queries,
    )
    truth_input = checked_truth(model_input, distance, coordinates, tree, period)
    kernels = checked_kernels(model_input, kernel, temperature, threshold)
    options = checked_options(n, level, probes, tie_tolerance, seed, truth_input is not None)
    reading = ReadingOptions(columns, label_column, sep, decimal, header, transpose)

    notes: list[str] = []
    truth = truth_input and read_truth(truth_input, notes, reading=reading)
    sources = read_sources(model_input, notes, reading=reading)
    models = [source.items for source in sources]
    if truth:
        alignments = align_all(models, truth.items, shared_only, notes)
    else:
        asked = [source.queries for source in sources if source.queries]
        alignments = align_without_truth(models, asked, shared_only, notes)
    group = None
    if sources[0].groups is not None:
        group = group_numbers(sources[0].groups, models, alignments, notes)
    if truth:
        return analyse(sources, truth, alignments, group, kernels, options, notes)
    return analyse_without_truth(sources, alignments, group, kernels, options, n is USUAL_N, notes)
