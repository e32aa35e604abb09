"""Pretrained encoders by name, from timm, torchvision or Hugging Face."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from inspect import signature
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import nn

from semres.errors import InputError, listing, unknown
from semres.models.devices import choose_device, move_to_device
from semres.models.encoders import OUTPUT, PICTURES_ON_CPU, Encoder, wrap

# The embedding of these is their pooled output, projected where they have a projection.
_SIGLIP = ("siglip", "siglip2")
_CONTRASTIVE = ("clip", *_SIGLIP)
# Parts that checkpoints often lack, and that no hidden state passes through.
_UNUSED = ("pooler", "mask_token")

Inputs = dict[str, torch.Tensor]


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
    with explain_load_failure(name):
        if library == "timm":
            encoder = _timm(short, target)
        elif library == "torchvision":
            encoder = _torchvision(short, target)
        else:
            with silence_transformers():
                encoder = _transformer(name, texts, target)
    if not texts and target.type == "cpu":
        encoder.batch_size = PICTURES_ON_CPU
    return encoder


def _is_timm_folder(folder: Path) -> bool:
    config = folder / "config.json"
    return config.is_file() and b'"pretrained_cfg"' in config.read_bytes()


@contextmanager
def explain_load_failure(name: str) -> Iterator[None]:
    """Turn any failure to fetch or build a model into a message that says what to do.

    The hub's progress bars are kept out of files and pipes.
    """
    from huggingface_hub import utils

    hide_bars = not sys.stderr.isatty() and not utils.are_progress_bars_disabled()
    if hide_bars:
        utils.disable_progress_bars()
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
    finally:
        if hide_bars:
            utils.enable_progress_bars()


def _timm(name: str, device: torch.device) -> Encoder:
    import timm

    model: Any = move_to_device(timm.create_model(name, pretrained=True, num_classes=0), device)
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
        if isinstance(module, nn.Linear | nn.Conv2d)
    ][-1]
    if isinstance(head, nn.Linear):
        model.set_submodule(last, nn.Identity())
    encoder = wrap(model)
    encoder.prepare = weights.transforms()
    encoder.channels_last = name.startswith("swin")
    blocks = [n for n, child in model.named_children() if any(True for _ in child.children())]
    encoder.stages = [
        *(n for n in blocks if not last.startswith(n) and "aux" not in n.lower()),
        OUTPUT,
    ]
    return encoder


def _transformer(name: str, texts: bool, device: torch.device) -> Encoder:
    """The text or the image side of a Hugging Face model, run as its makers run it."""
    import transformers

    whole, absent = _load_weights(name)
    family = whole.config.model_type.removesuffix("_text_model").removesuffix("_vision_model")
    model = _text_or_image_side(name, whole, texts)
    projection = getattr(whole, "text_projection" if texts else "visual_projection", None)
    used = [model, projection] if family == "clip" and projection is not None else [model]
    _require_weights(name, whole, absent, used)
    for part in used:
        part.to(device)

    pixel_scale: tuple[Sequence[float], ...] = ()
    if texts:
        prepare = _text_preparer(name, model.config, to_full_length=family in _SIGLIP)
    else:
        processor = transformers.AutoImageProcessor.from_pretrained(name)
        prepare = _image_preparer(name, processor)
        if processor.do_normalize:
            pixel_scale = processor.image_mean, processor.image_std

    def run(batch: Any) -> tuple[Any, torch.Tensor | None]:
        inputs = prepare(batch)
        if family == "vit_mae":
            inputs["noise"] = _patches_in_order(model, len(batch))
        inputs = {key: value.to(device) for key, value in inputs.items()}
        mask = inputs.get("attention_mask")
        if family in _SIGLIP:  # it was trained to attend to its padding
            inputs.pop("attention_mask", None)
        return model(**inputs, output_hidden_states=True), mask

    def forward(batch: Any) -> tuple[Mapping[str, Any], torch.Tensor | None]:
        result, mask = run(batch)
        # Not pooler_output: many checkpoints leave the pooler's weights random.
        states = {str(depth): state for depth, state in enumerate(result.hidden_states)}
        return states | {OUTPUT: result.last_hidden_state}, mask

    with torch.no_grad():
        states, _ = forward(["a"] if texts else [Image.new("RGB", (224, 224))])
    encoder = Encoder(forward, module=model, stages=[*states][:-1], pixel_scale=pixel_scale)
    if texts and _has_sentence_modules(name):
        encoder.embedding = _sentence_embedding(name, prepare, device)
    elif family in _CONTRASTIVE and getattr(model, "use_head", True):
        project = nn.Sequential(*used[1:])
        encoder.embedding = lambda batch: project(run(batch)[0].pooler_output)
    return encoder


def _load_weights(name: str) -> tuple[Any, set[str]]:
    """(the model without a task's head, the names of the weights that its files lack)."""
    import transformers

    config = transformers.AutoConfig.from_pretrained(name)
    if config.model_type == "vit_mae":
        config.mask_ratio = 0.0  # or else it sees a random quarter of each image
    saved_as = (config.architectures or [""])[0]
    # AutoModel would drop the projection of a CLIP tower that was saved alone.
    is_tower = saved_as in ("CLIPTextModelWithProjection", "CLIPVisionModelWithProjection")
    kind = getattr(transformers, saved_as if is_tower else "AutoModel")
    whole, report = kind.from_pretrained(
        name, config=config, dtype=torch.float32, output_loading_info=True
    )
    return whole, set(report["missing_keys"])


def _text_or_image_side(name: str, whole: Any, texts: bool) -> Any:
    """The part of a model that encodes texts, or images."""
    model = getattr(whole, "text_model" if texts else "vision_model", whole)
    if getattr(model.config, "is_encoder_decoder", False):
        model = model.get_encoder()
    if ("input_ids" if texts else "pixel_values") not in signature(model.forward).parameters:
        raise InputError(
            f"{name} does not take {'texts' if texts else 'images'}. Name a model that does."
        )
    return model


def _require_weights(
    name: str, whole: nn.Module, absent: set[str], used: Iterable[nn.Module]
) -> None:
    """Refuse a checkpoint that leaves part of what is measured at its random start."""
    measured = {id(weight) for part in used for weight in part.parameters()}
    random = [
        key
        for key, weight in whole.named_parameters()
        if key in absent and id(weight) in measured and not set(key.split(".")) & set(_UNUSED)
    ]
    if random:
        raise InputError(
            f"The checkpoint {name} lacks {len(random)} of its model's weights, which would stay "
            f"random: {listing(random)}. Its keys may carry a wrapper's prefix. Load it in Python "
            "and pass the module, or save the inner model with `save_pretrained`."
        )


def _text_preparer(
    name: str, config: Any, to_full_length: bool
) -> Callable[[Sequence[str]], Inputs]:
    """A function from texts to the model's inputs. It refuses a text that does not fit."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="right")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    limit = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 10**9))

    def prepare(batch: Sequence[str]) -> Inputs:
        tokens = tokenizer(list(batch), return_attention_mask=True, verbose=False)
        for text, ids in zip(batch, tokens["input_ids"], strict=True):
            if len(ids) > limit:
                raise InputError(
                    f"The text {text[:40]!r}… has {len(ids)} tokens, and {name} reads {limit}. "
                    "Shorten it: texts are never cut."
                )
        length = limit if to_full_length else max(map(len, tokens["input_ids"]))
        padded = tokenizer.pad(
            tokens, "max_length", length, return_attention_mask=True, return_tensors="pt"
        )
        return dict(padded)

    return prepare


def _image_preparer(name: str, processor: Any) -> Callable[[Any], Inputs]:
    """A function from images, or from a tensor that is already prepared, to the model's inputs."""
    if hasattr(processor, "do_image_splitting"):
        processor.do_image_splitting = False

    def prepare(batch: Any) -> Inputs:
        pixels = batch
        if not isinstance(batch, torch.Tensor):
            pixels = processor(batch, return_tensors="pt")["pixel_values"]
        if pixels.ndim == 5 and pixels.shape[1] == 1:
            pixels = pixels[:, 0]
        if pixels.ndim != 4:
            raise InputError(
                f"{name} cuts images into tiles. Pass its vision tower and `preprocess` in Python."
            )
        return {"pixel_values": pixels}

    return prepare


def _patches_in_order(model: Any, images: int) -> torch.Tensor:
    """ViT-MAE sorts its patches by this "noise", which it would otherwise draw at random."""
    patches = model.embeddings.patch_embeddings.num_patches
    return torch.arange(patches, dtype=torch.float32).expand(images, -1)


def _has_sentence_modules(name: str) -> bool:
    """Whether sentence-transformers saved the model. Offline, only the cached files count."""
    import transformers

    file = transformers.utils.cached_file(
        name,
        "modules.json",
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    return file is not None


def _sentence_embedding(
    name: str, prepare: Callable[[Sequence[str]], Inputs], device: torch.device
) -> Callable[[Sequence[str]], torch.Tensor]:
    """What sentence-transformers gives, with the model's own prompt, pooling and further layers."""
    from sentence_transformers import SentenceTransformer

    model: Any = SentenceTransformer(name, device=str(device)).float()

    def embedding(batch: Sequence[str]) -> torch.Tensor:
        prompt = model.prompts.get(model.default_prompt_name) or ""
        longest = prepare([prompt + text for text in batch])["input_ids"].shape[1]
        model.max_seq_length = max(model.max_seq_length, longest)  # the library would cut texts
        return model.encode(list(batch), convert_to_tensor=True, show_progress_bar=False)

    return embedding


def reset_to_untrained(encoder: Encoder, seed: int) -> None:
    """Give a loaded encoder the weights that its architecture has before any training."""
    import timm

    model: Any = encoder.module
    with torch.random.fork_rng(devices=[]), silence_transformers():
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
def silence_transformers() -> Iterator[None]:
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
