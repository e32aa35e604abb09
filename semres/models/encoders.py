"""Embeddings from any layers of a torch module, or from any function."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from semres.checks import as_array
from semres.errors import InputError, unknown

OUTPUT = "output"
POOLINGS = ("scaled-mean", "mean", "max", "cls", "last", "flatten")
BATCH = 32
PICTURES_ON_CPU = 8  # in a batch; their feature maps then fit in the cache
_CAPPED_SHARE = 0.02  # of a layer's units, under "scaled-mean"
_MOST_LISTED = 40  # layers, in an error message

# A model's inputs and activations are of whatever type the model chooses, hence `Any`.
Pooling = str | Callable[[Any], Any]  # one of POOLINGS, or a function of a layer's output


@dataclass
class Encoder:
    """How to get activations out of a model.

    `forward` takes a batch of prepared inputs, and returns named activations (at least OUTPUT)
    and a mask of the real tokens, if any. The submodules of `module` are layers too.
    `embedding` takes the same batch, for a model that defines its own vector for each input.
    """

    forward: Callable[[Any], tuple[Mapping[str, Any], torch.Tensor | None]]
    prepare: Callable[[Any], Any] | None = None
    module: torch.nn.Module | None = None
    stages: list[str] = field(default_factory=list)  # what the layer name "all" stands for
    channels_last: bool = False
    # The mean and the deviation, by colour, that an image model was trained on.
    pixel_scale: tuple[Sequence[float], ...] = ()
    embedding: Callable[[Any], torch.Tensor] | None = None
    batch_size: int = BATCH


def wrap(model: Callable[..., Any]) -> Encoder:
    """A user's own module or function, left on its own device and in its own precision."""
    module = model if isinstance(model, torch.nn.Module) else None
    weight = next(module.parameters(), None) if module is not None else None

    def forward(batch: Any) -> tuple[Mapping[str, Any], None]:
        if module is not None and isinstance(batch, np.ndarray):
            batch = torch.tensor(batch)
        if weight is not None and isinstance(batch, torch.Tensor):
            batch = batch.to(weight.device, weight.dtype if batch.is_floating_point() else None)
        return {OUTPUT: model(batch)}, None

    children = [name for name, _ in module.named_children()] if module is not None else []
    return Encoder(forward, module=module, stages=children or [OUTPUT])


def embed(
    encoder: Encoder, inputs: Sequence[Any], layers: Sequence[str], pooling: Pooling | None = None
) -> dict[str, NDArray[Any]]:
    """One (inputs, features) array for each layer.

    Without `pooling`, OUTPUT is the model's own embedding if it has one. Otherwise tokens get
    "scaled-mean", and a feature map gets "mean".
    """
    embedding = encoder.embedding if pooling is None and OUTPUT in layers else None
    if pooling is not None and not callable(pooling) and pooling not in POOLINGS:
        raise unknown("pooling", pooling, POOLINGS)
    modules = dict(encoder.module.named_modules()) if encoder.module is not None else {}
    names = _layer_names(layers, encoder.stages, modules)
    hooked = {name: modules[name] for name in names if name in modules and name != OUTPUT}
    to_pool = [name for name in names if name != OUTPUT or embedding is None]

    rows: dict[str, list[NDArray[Any]]] = {name: [] for name in names}
    scaled: set[str] = set()
    starts = range(0, len(inputs), encoder.batch_size)
    with _observing(encoder.module, hooked) as seen:
        for start in tqdm(starts, "embedding", unit="batch", delay=2, leave=False, disable=None):
            stop = min(start + encoder.batch_size, len(inputs))
            items = [inputs[place] for place in range(start, stop)]
            if encoder.prepare is not None:
                items = [encoder.prepare(item) for item in items]
            batch = _batch(items)
            if embedding is not None:
                rows[OUTPUT].append(_as_vectors(OUTPUT, embedding(batch), len(items)))
            if not to_pool:
                continue
            seen.clear()
            activations, mask = encoder.forward(batch)
            for name in to_pool:
                activation = _only_call(name, seen) if name in hooked else activations[name]
                method = pooling or ("scaled-mean" if _are_tokens(activation) else "mean")
                if method == "scaled-mean":
                    scaled.add(name)
                pooled = _pool(activation, method, mask, encoder.channels_last)
                rows[name].append(_as_vectors(name, pooled, len(items)))
    for name, parts in rows.items():
        if len({part.shape[1] for part in parts}) > 1:
            raise InputError(
                f"Layer {name!r} gives vectors of several lengths. Pool, do not flatten."
            )
    vectors = {name: np.concatenate(parts) for name, parts in rows.items()}
    return vectors | {name: _cap_largest_units(vectors[name]) for name in scaled}


def _cap_largest_units(vectors: NDArray[Any]) -> NDArray[Any]:
    """Scale down the few units that vary most over the inputs, to vary as much as the next.

    Scaling each token does not tame a unit that is huge in all of them, as in GPT-2's last layer.
    """
    spread = vectors.std(axis=0)
    cap = np.sort(spread)[-1 - int(_CAPPED_SHARE * len(spread))]
    return vectors * (cap / spread.clip(cap)) if cap > 0 else vectors


def _layer_names(layers: Sequence[str], stages: list[str], modules: Iterable[str]) -> list[str]:
    """The layers that were asked for, once each, with "all" replaced by the stages."""
    names = [name for layer in layers for name in (stages if layer == "all" else [layer])]
    known = [OUTPUT, "all", *stages, *modules]
    for name in names:
        if name not in known:
            raise unknown("layer", name, list(dict.fromkeys(filter(None, known)))[:_MOST_LISTED])
    return list(dict.fromkeys(names))


def _only_call(name: str, seen: Mapping[str, list[torch.Tensor]]) -> torch.Tensor:
    """The output of a hooked layer, which must have run exactly once."""
    calls = seen.get(name, [])
    if len(calls) != 1:
        raise InputError(f"Layer {name!r} runs {len(calls)} times in one pass. Choose another.")
    return calls[0]


def _as_vectors(name: str, pooled: object, count: int) -> NDArray[Any]:
    """A copy of a layer's pooled output, which must be one vector for each of `count` inputs."""
    vectors = as_array(pooled, f"Layer {name!r}")
    if vectors.ndim != 2 or len(vectors) != count:
        raise InputError(
            f"Layer {name!r} gives shape {vectors.shape} for {count} inputs, not one vector for "
            "each. Pass a pooling function that returns (batch, features)."
        )
    return vectors.copy()


def _batch(items: list[Any]) -> Any:
    if not isinstance(items[0], torch.Tensor | np.ndarray):
        return items
    if len({tuple(item.shape) for item in items}) > 1:
        raise InputError("The inputs differ in shape. Resize them in `preprocess`.")
    return torch.stack(items) if isinstance(items[0], torch.Tensor) else np.stack(items)


def _first(activation: object) -> Any:
    """The hidden states, which a transformer block returns first in a tuple or a mapping."""
    if isinstance(activation, Mapping):
        activation = tuple(activation.values())
    return activation[0] if isinstance(activation, tuple) else activation


def _are_tokens(activation: object) -> bool:
    return getattr(_first(activation), "ndim", None) == 3


def as_places(activation: object, channels_last: bool) -> torch.Tensor:
    """Tokens, or a feature map, as (batch, places, features)."""
    x = _first(activation)
    if x.ndim == 2:
        return x[:, None]
    return x.flatten(1, -2) if channels_last or x.ndim == 3 else x.flatten(2).mT


def _pool(
    activation: object, pooling: Pooling, mask: torch.Tensor | None, channels_last: bool
) -> object:
    if callable(pooling):
        # A user's function may call `view`, which fails on a map that is laid out channels-last.
        return pooling(activation.contiguous() if torch.is_tensor(activation) else activation)
    x = _first(activation)
    x = x if isinstance(x, torch.Tensor) else torch.tensor(as_array(x, "The model's output"))
    if x.ndim <= 2 or pooling == "flatten":
        return x.reshape(len(x), -1)
    if x.ndim > 3:
        if pooling in ("cls", "last"):
            raise InputError(
                f"Pooling {pooling!r} needs tokens, not a feature map. Use mean or max."
            )
        x = as_places(x, channels_last)
    real = (
        torch.ones(x.shape[:2], dtype=torch.bool, device=x.device) if mask is None else mask.bool()
    )
    if pooling in ("cls", "last"):
        return x[torch.arange(len(x)), 0 if pooling == "cls" else real.sum(dim=1) - 1]
    if pooling == "max":
        return x.float().masked_fill(~real[..., None], -torch.inf).amax(dim=1)
    x = x.float()
    if pooling == "scaled-mean":  # a transformer makes a few tokens a hundred times the rest
        x = torch.nn.functional.normalize(x, dim=2) * x.shape[2] ** 0.5
    return x.masked_fill(~real[..., None], 0).sum(dim=1) / real.sum(dim=1, keepdim=True)


@contextmanager
def _observing(
    module: torch.nn.Module | None, hooked: Mapping[str, torch.nn.Module]
) -> Iterator[dict[str, list[torch.Tensor]]]:
    """Collect the outputs of each hooked layer, in evaluation mode; then restore the model."""
    seen: dict[str, list[torch.Tensor]] = {}

    def hook(name: str) -> Callable[..., None]:
        def keep(_module: torch.nn.Module, _inputs: object, output: object) -> None:
            # A later in-place ReLU would change the tensor under us.
            seen.setdefault(name, []).append(_first(output).clone())

        return keep

    modes = [(part, part.training) for part in module.modules()] if module is not None else []
    handles = [part.register_forward_hook(hook(name)) for name, part in hooked.items()]
    try:
        for part, _ in modes:
            part.training = False
        with torch.no_grad():
            yield seen
    finally:
        for handle in handles:
            handle.remove()
        for part, training in modes:
            part.training = training
