"""Pretrained encoders by name, from timm, torchvision or Hugging Face."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from inspect import signature
from pathlib import Path
from typing import Any

import torch

from semres.errors import InputError, unknown
from semres.models.devices import choose_device
from semres.models.encoders import OUTPUT, Encoder, wrap
from semres.models.hub import revision as revision


def load_encoder(name: str, texts: bool, device: str = "auto") -> Encoder:
    """`timm/NAME`, `torchvision/NAME`, or else a Hugging Face id or a local folder."""
    library, _, short = name.replace(":", "/", 1).partition("/")
    if Path(name).is_dir():
        library = "transformers"
    elif not short and not texts:
        library, short = "timm", name  # such as resnet18
    if texts and library in ("timm", "torchvision"):
        raise InputError(f"{name} is an image model. For texts, name a Hugging Face text model.")
    target = choose_device(device)
    with loading(name):
        if library == "timm":
            return _timm(short, target)
        if library == "torchvision":
            return _torchvision(short, target)
        with quiet():
            return _transformers(name, texts, target)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn any failure to fetch or build a model into a message that says what to do."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the hubs' clients raise many types
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0][:300]
        raise InputError(
            f"Cannot load the model {name!r}: {reason} Check the name and the network. A gated model "
            "needs its terms accepted on its page, and `hf auth login`; a local folder works offline."
        ) from None


def _timm(name: str, device: torch.device) -> Encoder:
    import timm

    model: Any = timm.create_model(name, pretrained=True, num_classes=0).to(device)
    encoder = wrap(model)
    encoder.prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    encoder.stages = [*(stage["module"] for stage in getattr(model, "feature_info", [])), OUTPUT]
    encoder.pixel_scale = model.pretrained_cfg["mean"], model.pretrained_cfg["std"]
    encoder.channels_last = getattr(model, "output_fmt", "") == "NHWC"
    return encoder


def _torchvision(name: str, device: torch.device) -> Encoder:
    from torchvision import models

    if name not in models.list_models(models):
        raise unknown("torchvision model", name, models.list_models(models))
    weights = models.get_model_weights(name).DEFAULT
    model = models.get_model(name, weights=weights, progress=False).to(device)
    # As for timm, the output is what the classifier reads, not the class scores.
    last, head = [
        (path, module)
        for path, module in model.named_modules()
        if isinstance(module, torch.nn.Linear | torch.nn.Conv2d)
    ][-1]
    if isinstance(head, torch.nn.Linear):
        model.set_submodule(last, torch.nn.Identity())
    encoder = wrap(model)
    encoder.prepare = weights.transforms()
    encoder.channels_last = name.startswith("swin")
    blocks = [n for n, child in model.named_children() if any(True for _ in child.children())]
    encoder.stages = [
        *(n for n in blocks if not last.startswith(n) and "aux" not in n.lower()),
        OUTPUT,
    ]
    return encoder


def _transformers(name: str, texts: bool, device: torch.device) -> Encoder:
    import transformers

    whole = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    model = getattr(whole, "text_model" if texts else "vision_model", whole)
    if getattr(model.config, "is_encoder_decoder", False):
        model = model.get_encoder()
    if ("input_ids" if texts else "pixel_values") not in signature(model.forward).parameters:
        raise InputError(
            f"{name} does not take {'texts' if texts else 'images'}. Name a model that does."
        )
    model.to(device)
    if texts:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="right")
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        limit = min(
            tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 10**9)
        )
    else:
        processor = transformers.AutoImageProcessor.from_pretrained(name)
        if hasattr(processor, "do_image_splitting"):
            processor.do_image_splitting = False

    def forward(batch: Any) -> tuple[Mapping[str, Any], torch.Tensor | None]:
        if texts:
            inputs = dict(tokenizer(list(batch), padding=True, return_tensors="pt", verbose=False))
            lengths = inputs["attention_mask"].sum(dim=1)
            if lengths.max() > limit:
                raise InputError(
                    f"The text {batch[int(lengths.argmax())][:40]!r}… has {int(lengths.max())} tokens, "
                    f"and {name} reads {limit}. Shorten it: texts are never cut."
                )
        else:
            pixels = (
                batch
                if isinstance(batch, torch.Tensor)
                else processor(batch, return_tensors="pt")["pixel_values"]
            )
            pixels = pixels[:, 0] if pixels.ndim == 5 and pixels.shape[1] == 1 else pixels
            if pixels.ndim != 4:
                raise InputError(
                    f"{name} cuts images into tiles. Pass its vision tower and `preprocess` in Python."
                )
            inputs = {"pixel_values": pixels}
        inputs = {key: value.to(device) for key, value in inputs.items()}
        result = model(**inputs, output_hidden_states=True)
        # Not pooler_output: many checkpoints leave the pooler's weights random.
        states = {str(depth): state for depth, state in enumerate(result.hidden_states)}
        return states | {OUTPUT: result.last_hidden_state}, inputs.get("attention_mask")

    from PIL import Image

    with torch.no_grad():
        states, _ = forward(["a"] if texts else [Image.new("RGB", (224, 224))])
    scale = (
        () if texts or not processor.do_normalize else (processor.image_mean, processor.image_std)
    )
    return Encoder(forward, module=model, stages=[*states][:-1], pixel_scale=scale)


def forget(encoder: Encoder, seed: int) -> None:
    """Give a loaded encoder the weights that its architecture has before any training."""
    import timm

    model: Any = encoder.module
    with torch.random.fork_rng(devices=[]), quiet():
        torch.manual_seed(seed)
        if hasattr(model, "config"):
            fresh = type(model)(model.config)
        elif hasattr(model, "pretrained_cfg"):
            # timm would start each residual branch at 0, which leaves no network to measure.
            options: Any = (
                {"zero_init_last": False} if isinstance(model, timm.models.ResNet) else {}
            )
            fresh = timm.create_model(
                model.pretrained_cfg["architecture"], num_classes=0, **options
            )
        else:
            raise InputError("Untrained weights need a model of timm or transformers. Name one.")
    model.load_state_dict(fresh.state_dict())


@contextmanager
def quiet() -> Iterator[None]:
    """Hide the report on the classifier weights that an encoder leaves unused."""
    from transformers.utils import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
