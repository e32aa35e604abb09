"""Images as batches of tensors, and the convolutional networks that read them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image
from torch import nn
from tqdm import tqdm

from semres.checks import Integers
from semres.errors import InputError
from semres.inputs.images import square
from semres.models.devices import batch_loader, mixed_precision, move_to_device
from semres.models.pretrained import explain_load_failure

BATCH = 32
_MOST_BYTES = 1e9
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


class Squares:
    """Images as (3, size, size) bytes, each cut when it is asked for."""

    def __init__(self, images: Sequence[Image], size: int) -> None:
        self.images, self.size = images, size

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> torch.Tensor:
        return torch.from_numpy(square(self.images[index], self.size)).permute(2, 0, 1)


def in_memory(images: Sequence[Image], size: int) -> torch.Tensor | Squares:
    """The images as one tensor or, if that would be too large, as `Squares`."""
    squares = Squares(images, size)
    if 3 * size * size * len(images) > _MOST_BYTES:
        return squares
    return torch.stack([squares[index] for index in range(len(images))])


class Standardise(nn.Module):
    """From bytes to the scale that a network was trained on; ImageNet's by default."""

    centre: torch.Tensor
    spread: torch.Tensor

    def __init__(
        self,
        mean: Sequence[float] = _IMAGENET_MEAN,
        deviation: Sequence[float] = _IMAGENET_DEVIATION,
    ) -> None:
        super().__init__()
        self.register_buffer("centre", 255 * torch.tensor(mean)[:, None, None])
        self.register_buffer("spread", 255 * torch.tensor(deviation)[:, None, None])

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return (pixels - self.centre) / self.spread


def load_timm(name: str, pretrained: bool = True) -> tuple[Standardise, Any]:
    """(input scaling, network without its classifier), by timm's name or from a local folder."""
    import timm

    source = f"local-dir:{name}" if Path(name).is_dir() else name.removeprefix("timm/")
    with explain_load_failure(name):
        network: Any = timm.create_model(source, pretrained=pretrained, num_classes=0)
    return Standardise(network.pretrained_cfg["mean"], network.pretrained_cfg["std"]), network


def resnet_stages(name: str, pretrained: bool = True) -> nn.Sequential:
    """A timm ResNet from bytes to its last feature map. The last module is its last stage."""
    scaling, network = load_timm(name, pretrained)
    parts = ("conv1", "bn1", "act1", "maxpool", "layer1", "layer2", "layer3", "layer4")
    if not all(hasattr(network, part) for part in parts):
        raise InputError(
            f"{name} is not a ResNet. Name one of timm's, such as timm/resnet50.a1_in1k."
        )
    return nn.Sequential(scaling, *(getattr(network, part) for part in parts))


def batches(
    items: torch.Tensor | Squares, groups: Sequence[Integers | torch.Tensor], device: torch.device
) -> Iterator[torch.Tensor]:
    """Rows of a tensor, or of `Squares`, in the given groups and on the device."""
    if isinstance(items, torch.Tensor):
        return (move_to_device(items[torch.as_tensor(group)], device) for group in groups)
    return (
        move_to_device(batch, device) for batch in batch_loader(items, groups, device, decodes=True)
    )


def outputs(
    network: nn.Module,
    items: torch.Tensor | Squares,
    device: torch.device,
    rows: Integers | None = None,
    finish: Callable[[torch.Tensor], torch.Tensor] = torch.Tensor.float,
) -> NDArray[Any]:
    """The network's output for `rows` of the items, in evaluation mode.

    `finish` is applied to each batch of outputs on the device, for example to pool it.
    """
    rows = np.arange(len(items)) if rows is None else rows
    are_vectors = isinstance(items, torch.Tensor) and items.ndim == 2
    size = 32 * BATCH if are_vectors else BATCH
    groups = [rows[start : start + size] for start in range(0, len(rows), size)]
    network.eval()
    whole = np.empty(0)
    filled = 0
    parts = batches(items, groups, device)
    shown = tqdm(parts, "images", len(groups), leave=False, delay=20, disable=None)
    with torch.no_grad(), mixed_precision(device):
        for batch in shown:
            part = finish(network(batch)).cpu().numpy()
            if not filled:
                whole = np.empty((len(rows), *part.shape[1:]), part.dtype)
            whole[filled : filled + len(part)] = part
            filled += len(part)
    return whole
