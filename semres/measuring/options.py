"""The arguments of `measure`, typed, and checked before any file is read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from semres.checks import Integers, as_count, as_counts, as_floats
from semres.errors import InputError, unknown
from semres.inputs.table import MOST_ITEMS, FilePath, TableSource
from semres.scoring.pairwise import EMBEDDING_KERNELS

if TYPE_CHECKING:
    import dendropy
    import torch

# What a user's function takes and returns is between that function and the user's model.
UserFunction: TypeAlias = Callable[[Any], Any]
ByLayer: TypeAlias = Mapping[tuple[str, str | int], TableSource]  # by model and layer
Tables: TypeAlias = "TableSource | Sequence[FilePath] | Mapping[str, TableSource] | ByLayer"
Model: TypeAlias = FilePath | UserFunction
Models: TypeAlias = Model | Sequence[FilePath] | Mapping[str, Model]
Images: TypeAlias = "FilePath | Sequence[object] | NDArray[Any] | torch.Tensor"
Texts: TypeAlias = FilePath | Sequence[str]
Layers: TypeAlias = str | int | Sequence[str | int]
Tree: TypeAlias = "FilePath | dendropy.Tree"

USUAL_N = (2, 4, 8)
_MOST_N = 10_000
_COLDEST = 0.003  # below this temperature, exp(-2 / temperature) underflows


@dataclass(frozen=True)
class ModelInput:
    """The representation, as the user gave it. `measure` documents the fields."""

    similarity: "Tables | None"
    embeddings: "Tables | None"
    images: "Images | None"
    texts: Texts | None
    model: Models | None
    layers: Layers | None
    preprocess: UserFunction | None
    pooling: str | UserFunction | None
    device: str
    labels: "FilePath | ArrayLike | None"
    groups: "FilePath | ArrayLike | None"
    self_similarity: float | None
    queries: "Tables | Images | Texts | None"

    def __post_init__(self) -> None:
        _require_exactly_one(
            similarity=self.similarity,
            embeddings=self.embeddings,
            images=self.images,
            texts=self.texts,
        )
        _only_with(
            "images or texts",
            self.needs_encoding,
            model=self.model,
            layers=self.layers,
            preprocess=self.preprocess,
            pooling=self.pooling,
        )
        _needed_with("images or texts", self.needs_encoding, model=self.model)
        _only_with("a similarity matrix", self.is_matrix, self_similarity=self.self_similarity)
        _only_with("embeddings, images or texts", not self.is_matrix, groups=self.groups)
        _only_with("embeddings, images or texts", not self.is_matrix, queries=self.queries)
        _only_with("labels, and not with queries", self.queries is None, groups=self.groups)
        _require_between(0, np.inf, self_similarity=self.self_similarity)

    @property
    def is_matrix(self) -> bool:
        """Whether the similarity is given, and need not be computed from embeddings."""
        return self.similarity is not None

    @property
    def needs_encoding(self) -> bool:
        """Whether a model must first turn images or texts into embeddings."""
        return self.images is not None or self.texts is not None


@dataclass(frozen=True)
class TruthInput:
    """The true distances, as the user gave them. `measure` documents the fields."""

    distance: "TableSource | None"
    coordinates: "TableSource | None"
    tree: "Tree | None"
    period: ArrayLike | None

    def __post_init__(self) -> None:
        _require_exactly_one(distance=self.distance, coordinates=self.coordinates, tree=self.tree)
        _only_with("coordinates", self.coordinates is not None, period=self.period)


def checked_truth(
    given: ModelInput,
    distance: "TableSource | None",
    coordinates: "TableSource | None",
    tree: "Tree | None",
    period: ArrayLike | None,
) -> TruthInput | None:
    """The truth, or None if none was given."""
    if distance is None and coordinates is None and tree is None:
        _only_with("coordinates", False, period=period)
        return None
    if given.queries is not None:
        raise InputError(
            "Queries are scored with no true distance. Leave it out; or add the queries to the "
            "model's rows as further samples, with --labels."
        )
    return TruthInput(distance, coordinates, tree, period)


@dataclass(frozen=True)
class EmbeddingKernel:
    """How embeddings give a similarity."""

    name: str  # one of EMBEDDING_KERNELS
    parameter: float = 0.0  # the temperature of "softmax", or the radius of "threshold"


@dataclass(frozen=True)
class Options:
    """How to analyse. `measure` documents the fields."""

    n: Integers
    level: float
    probes: int | None
    tie_tolerance: float
    seed: int


def checked_kernels(
    given: ModelInput, kernel: str | None, temperature: ArrayLike | None, threshold: float | None
) -> list[EmbeddingKernel]:
    """The kernel for embeddings with the one parameter that it needs, once for each temperature."""
    name = kernel or "cosine"
    if name not in EMBEDDING_KERNELS:
        raise unknown("kernel", kernel, EMBEDDING_KERNELS)
    _only_with("embeddings, images or texts", not given.is_matrix, kernel=kernel)
    _only_with("the softmax kernel", name == "softmax", temperature=temperature)
    _needed_with("the softmax kernel", name == "softmax", temperature=temperature)
    _only_with("the threshold kernel", name == "threshold", threshold=threshold)
    _needed_with("the threshold kernel", name == "threshold", threshold=threshold)
    _require_between(0, np.inf, threshold=threshold)
    if temperature is None:
        return [EmbeddingKernel(name, threshold or 0.0)]
    temperatures = as_floats(temperature, "temperature").ravel().tolist()
    if not temperatures:
        raise InputError("temperature is empty. Give one number or several.")
    for value in temperatures:
        _require_between(_COLDEST, np.inf, temperature=value)
    return [EmbeddingKernel(name, value) for value in dict.fromkeys(temperatures)]


def checked_options(
    n: ArrayLike, level: float, probes: int | None, tie_tolerance: float, seed: int, has_truth: bool
) -> Options:
    """The options of the analysis, each within its range."""
    _require_between(0.1, 1, level=level)
    _require_between(0, 0.1, tie_tolerance=tie_tolerance)
    return Options(
        n=as_counts(n, least=2, most=_MOST_N if has_truth else MOST_ITEMS).ravel(),
        level=level,
        probes=None if probes is None else as_count(probes, "probes", least=20),
        tie_tolerance=tie_tolerance,
        seed=as_count(seed, "seed", least=0, most=2**32),
    )


def _require_exactly_one(**arguments: object) -> None:
    present = [name for name, value in arguments.items() if value is not None]
    if len(present) != 1:
        listed = " and ".join(present) or "none"
        raise InputError(f"Give exactly one of {', '.join(arguments)}; found {listed}.")


def _only_with(case: str, applies: bool, **arguments: object) -> None:
    """Refuse arguments that would be ignored, because their case does not apply."""
    for name, value in arguments.items():
        if value is not None and not applies:
            raise InputError(f"{name} goes only with {case}. Leave it out.")


def _needed_with(case: str, applies: bool, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is None and applies:
            raise InputError(f"With {case}, give {name} too.")


def _require_between(low: float, high: float, **arguments: float | None) -> None:
    """Each argument that is given must be a finite number from `low` to `high`."""
    for name, value in arguments.items():
        if value is None:
            continue
        if not (isinstance(value, Real) and np.isfinite(value) and low <= value <= high):
            raise InputError(f"{name} must be a number from {low} to {high}, not {value!r}.")
