"""Pretrained encoders by name, from timm, torchvision or Hugging Face."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from semres.errors import InputError, unknown
from semres.models.devices import choose_device, place
from semres.models.encoders import OUTPUT, PICTURES_ON_CPU, Encoder, wrap
from semres.models.hub import revision as revision


def load_encoder(name: str, texts: bool, device: str = "auto") -> Encoder:
    """`timm/NAME`, `torchvision/NAME`, or else a Hugging Face id or a local folder."""
    library, _, short = name.replace(":", "/", 1).partition("/")
    if _is_timm_folder(Path(name)):
        library, short = "timm", f"local-dir:{name}"
    elif Path(name).is_dir():
        library = "transformers"
    elif not short and not texts:
        library, short = "timm", name  # such as resnet18
    if texts and library in ("timm", "torchvision"):
        raise InputError(f"{name} is an image model. For texts, name a Hugging Face text model.")
    target = choose_device(device)
    with loading(name):
        if library == "timm":
            encoder = _timm(short, target)
        elif library == "torchvision":
            encoder = _torchvision(short, target)
        else:
            from semres.models import hugging_face

            with quiet():
                encoder = hugging_face.load(name, texts, target)
    if not texts and target.type == "cpu":
        encoder.batch_size = PICTURES_ON_CPU
    return encoder


def _is_timm_folder(folder: Path) -> bool:
    config = folder / "config.json"
    return config.is_file() and b'"pretrained_cfg"' in config.read_bytes()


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

    model: Any = place(timm.create_model(name, pretrained=True, num_classes=0), device)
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
