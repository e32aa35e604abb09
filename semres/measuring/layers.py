"""One representation: how a model makes it from images or texts, and the similarity that it gives."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats, Integers, require_finite
from semres.errors import InputError
from semres.measuring.alignment import Alignment
from semres.measuring.options import EmbeddingKernel, Model, ModelInput
from semres.scoring import pairwise
from semres.scoring.pairwise import ALL, ROUNDING, ByRows, Cloud, Pairwise

if TYPE_CHECKING:
    import torch

    from semres.models.encoders import Encoder


@dataclass(frozen=True)
class Layer:
    """A similarity matrix or embeddings, with a row for each of the model's rows."""

    values: NDArray[Any]
    name: str
    model: str
    layer: str | None = None
    text_lengths: Integers | None = None  # in tokens if the model counts any, else in characters
    queries: NDArray[Any] | None = None  # their embeddings

    @classmethod
    def of_table(cls, values: NDArray[Any], name: str, given: object) -> "Layer":
        """A table among those `given`. Its key may be (model, layer), or its file FILE.npz:layer."""
        for key in given if isinstance(given, Mapping) else ():
            if isinstance(key, tuple) and len(key) == 2 and name_of_key(key) == name:
                return cls(values, name, str(key[0]), str(key[1]))
        if in_archive := re.fullmatch(r"(.+\.(?:npz|safetensors)):(.+)", name):
            return cls(values, name, in_archive[1], in_archive[2])
        return cls(values, name, name)


def name_of_key(key: object) -> str:
    """The name of a dict's entry."""
    return " ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def encode(
    given: ModelInput,
    models: Mapping[str, Model],
    stimuli: Sequence[Any],
    labels: list[str] | None,
    notes: list[str],
) -> list[Layer]:
    """The embeddings of the stimuli in each layer of each model."""
    from PIL.Image import Image

    from semres.models.encoders import OUTPUT, embed

    are_pictures = isinstance(stimuli[0], Image)
    wanted = [str(name) for name in np.atleast_1d(OUTPUT if given.layers is None else given.layers)]
    layers = []
    for model_name, model in models.items():
        encoder, tokens, has_tokens = _watching_tokens(_as_encoder(model, given, are_pictures))
        embedded = embed(encoder, stimuli, wanted, given.pooling)
        if given.pooling is None and any(has_tokens):
            notes.append(
                f"The tokens of {model_name} were pooled by scaled-mean, which depends a little on "
                "the other inputs; --pooling cls or mean does not."
            )
        lengths = None if given.texts is None else np.array(tokens or [*map(len, stimuli)])
        for layer, vectors in embedded.items():
            named_layer = None if given.layers is None else layer
            name = model_name if named_layer is None else name_of_key((model_name, layer))
            require_finite(vectors, name, labels)
            layers.append(Layer(vectors, name, model_name, named_layer, lengths))
    return layers


def _as_encoder(model: Model, given: ModelInput, are_pictures: bool) -> "Encoder":
    """Load a model by name, or wrap the user's own, with the user's preprocessing if any."""
    from semres.models.encoders import wrap
    from semres.models.pretrained import load_encoder

    if isinstance(model, str | os.PathLike):
        encoder = load_encoder(os.fspath(model), given.texts is not None, given.device)
    elif callable(model):
        encoder = wrap(model)
        if encoder.module is not None and are_pictures and given.preprocess is None:
            raise InputError(
                "Pass `preprocess`: a function from one image to your module's tensor."
            )
    else:
        raise InputError(
            f"model must be a name, an nn.Module or a function, not {type(model).__name__}."
        )
    return replace(encoder, prepare=given.preprocess or encoder.prepare)


def _watching_tokens(encoder: "Encoder") -> tuple["Encoder", list[int], list[bool]]:
    """The same encoder, and two lists that it fills as it runs.

    One has each input's number of tokens, and the other whether each activation is made of tokens.
    """
    tokens: list[int] = []
    has_tokens: list[bool] = []

    def forward(batch: object) -> tuple[Mapping[str, Any], "torch.Tensor | None"]:
        activations, mask = encoder.forward(batch)
        has_tokens.extend(getattr(one, "ndim", None) == 3 for one in activations.values())
        if mask is not None:
            tokens.extend(mask.sum(dim=1).tolist())
        return activations, mask

    return replace(encoder, forward=forward), tokens, has_tokens


@dataclass(frozen=True)
class GivenMatrix:
    """A similarity matrix. It may be mapped from a file, so it is never reordered in memory."""

    matrix: NDArray[Any]
    rows: Integers  # of the samples, in order

    def similarity(self, chosen: Integers | slice = ALL) -> Pairwise:
        """The similarity between the chosen samples."""
        return pairwise.from_matrix(self.matrix).take(self.rows[chosen])

    to_probes = similarity

    def closeness(self) -> tuple[ByRows, float]:
        """What the best match goes by, and how near two values must be to tie."""
        return self.similarity(), 0.0

    def subset(self, chosen: Integers) -> "GivenMatrix":
        """Only the chosen samples."""
        return GivenMatrix(self.matrix, self.rows[chosen])

    @property
    def vectors(self) -> Floats:
        """Each sample's similarity to all, as one matrix: for small subsets."""
        return self.similarity().rows(np.arange(len(self.rows)))


@dataclass(frozen=True)
class Embeddings:
    """A vector for each sample, in order."""

    vectors: NDArray[Any]
    kernel: EmbeddingKernel
    queries: NDArray[Any] | None = None

    def similarity(self, chosen: Integers | slice = ALL) -> Pairwise:
        """The similarity between the chosen samples, centred on their own mean if at all."""
        return self.cloud.similarity(self.kernel.name, self.kernel.parameter, chosen)

    def to_probes(self) -> ByRows:
        """The similarity of each probe, be it a query or a sample, to the samples."""
        if self.queries is None:
            return self.similarity()
        kernel = self.kernel
        return pairwise.from_queries(self.queries, self.vectors, kernel.name, kernel.parameter)

    def closeness(self) -> tuple[ByRows, float]:
        """What the best match goes by, and how near two values must be to tie.

        It needs only an order, so nothing is rectified, and "cosine" is the plain one of a search.
        """
        name = "raw-cosine" if self.kernel.name == "cosine" else self.kernel.name
        probes = self.vectors if self.queries is None else self.queries
        return pairwise.closeness(probes, self.vectors, name, self.kernel.parameter), ROUNDING

    def subset(self, chosen: Integers) -> "Embeddings":
        """Only the chosen samples."""
        return Embeddings(self.vectors[chosen], self.kernel)

    @cached_property
    def cloud(self) -> Cloud:
        """The inner products that every similarity of these vectors is made from."""
        return Cloud(self.vectors)

    def require_directions(self, name: str, alignment: Alignment) -> None:
        """Refuse a zero vector if the kernel takes its cosine."""
        norms = np.linalg.norm(self.vectors.astype(float), axis=1)
        label, faults = alignment.label_numbers, {}
        if self.kernel.name in ("cosine", "raw-cosine"):
            faults["a zero vector"] = label[norms == 0]
            if self.queries is not None and alignment.query_numbers is not None:
                is_zero = ~self.queries.any(axis=1)
                faults["a zero vector as a query"] = alignment.query_numbers[is_zero]
        if self.kernel.name in ("cosine", "softmax"):
            from_mean = np.linalg.norm(pairwise.centred(self.vectors), axis=1)
            faults["a zero vector after centring"] = label[from_mean <= 1e-13 * norms.max()]
        for fault, faulty in faults.items():
            if len(faulty):
                raise InputError(
                    f"{name} has {fault} for item {alignment.labels[faulty[0]]!r} "
                    f"({len(faulty)} in all), and that has no cosine. It may be padding, or an "
                    "empty row of a sparse matrix. Leave it out, or use --kernel dot or --kernel "
                    "threshold."
                )
