"""The last feature map of a convolutional network, as attributes."""

from typing import Any

import torch
from torch import nn

from semres.concepts.orders import Activations
from semres.errors import InputError
from semres.models.devices import place
from semres.models.vision import load_timm, outputs


class LastMap(nn.Module):
    """Any timm network, from bytes to (images, attributes, height, width), rectified."""

    def __init__(self, name: str, pretrained: bool = True) -> None:
        super().__init__()
        self.name = name
        self.scaling, self.network = load_timm(name, pretrained)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        try:
            x = self.network.forward_features(self.scaling(pixels))
        except AssertionError as error:  # how timm refuses a size
            raise InputError(
                f"{self.name} cannot read this size: {error} Set the size to its own."
            ) from None
        if x.ndim == 3:  # tokens, as a column
            x = x[:, getattr(self.network, "num_prefix_tokens", 0) :].mT[..., None]
        elif getattr(self.network, "output_fmt", "") == "NHWC":
            x = x.permute(0, 3, 1, 2)
        return x.relu()


def activations(
    network: nn.Module, images: Any, device: torch.device, rows: Any = None
) -> Activations:
    """The mean and the peak of each attribute's map."""

    def pool(maps: torch.Tensor) -> torch.Tensor:
        return torch.stack([maps.float().mean(dim=(2, 3)), maps.float().amax(dim=(2, 3))], dim=1)

    both = outputs(place(network, device), images, device, rows, pool)
    return Activations(both[:, 0], both[:, 1])
