"""The numbers of one representation, and how a model makes them from images or texts."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import Integers, require_finite
from semres.errors import InputError
from semres.measuring.options import Model, ModelInput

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

    @classmethod
    def of_table(cls, values: NDArray[Any], name: str, given: object) -> "Layer":
        """A table among those `given`. Its key may be (model, layer), or its file FILE.npz:layer."""
        for key in given if isinstance(given, Mapping) else ():
            if isinstance(key, tuple) and len(key) == 2 and joined(key) == name:
                return cls(values, name, str(key[0]), str(key[1]))
        if in_archive := re.fullmatch(r"(.+\.(?:npz|safetensors)):(.+)", name):
            return cls(values, name, in_archive[1], in_archive[2])
        return cls(values, name, name)


def joined(key: object) -> str:
    """The name of a dict's entry."""
    return " ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def encode(
    given: ModelInput, models: Mapping[str, Model], stimuli: Sequence[Any], labels: list[str] | None
) -> list[Layer]:
    """The embeddings of the stimuli in each layer of each model."""
    from PIL.Image import Image

    from semres.inputs.images import as_rgb
    from semres.models.encoders import OUTPUT, embed

    are_pictures = isinstance(stimuli[0], Image)
    if are_pictures and isinstance(stimuli, list):
        stimuli = [as_rgb(picture) for picture in stimuli]
    wanted = [str(name) for name in np.atleast_1d(OUTPUT if given.layers is None else given.layers)]
    layers = []
    for model_name, model in models.items():
        encoder, tokens = _counting_tokens(_as_encoder(model, given, are_pictures))
        embedded = embed(encoder, stimuli, wanted, given.pooling)
        lengths = None if given.texts is None else np.array(tokens or [*map(len, stimuli)])
        for layer, vectors in embedded.items():
            named_layer = None if given.layers is None else layer
            name = model_name if named_layer is None else joined((model_name, layer))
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


def _counting_tokens(encoder: "Encoder") -> tuple["Encoder", list[int]]:
    """The same encoder, and a list to which it adds each input's number of tokens as it runs."""
    tokens: list[int] = []

    def forward(batch: object) -> tuple[Mapping[str, Any], "torch.Tensor | None"]:
        activations, mask = encoder.forward(batch)
        if mask is not None:
            tokens.extend(mask.sum(dim=1).tolist())
        return activations, mask

    return replace(encoder, forward=forward), tokens
