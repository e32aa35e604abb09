"""A stack of small transformers that read named values and a probe, and answer with a name.

Every tensor has the axes (network, feature, token, trial). With so few features and tokens, a CPU
is several times faster when the trials come last.
"""

import math

import torch
from torch import Tensor, nn

NAMES = 8
_HEADS = 2


class Linear(nn.Module):
    """An affine map of the features, with its own weights for each network."""

    def __init__(self, networks: int, inputs: int, outputs: int, scale: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(networks, outputs, inputs) * scale / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(networks, outputs, 1))

    def forward(self, x: Tensor) -> Tensor:
        """Map axis 1."""
        return torch.baddbmm(self.bias, self.weight, x.flatten(2)).unflatten(2, x.shape[2:])


class Block(nn.Module):
    """Self-attention, then a perceptron with one hidden layer. Both add to the residual stream."""

    def __init__(self, networks: int, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (Linear(networks, width, width) for _ in range(3))
        self.mix = Linear(networks, width, width, scale=0.5)
        self.expand = Linear(networks, width, 2 * width)
        self.shrink = Linear(networks, 2 * width, width, scale=0.5)

    def forward(self, stream: Tensor, wanted: slice) -> Tensor:
        """The new stream at the `wanted` tokens, each of which attends to all."""
        x = stream[:, :, wanted]
        query = self.query(x).unflatten(1, (_HEADS, -1))[:, :, :, :, None]
        key = self.key(stream).unflatten(1, (_HEADS, -1))[:, :, :, None]
        value = self.value(stream).unflatten(1, (_HEADS, -1))[:, :, :, None]
        logits = (query * key).sum(dim=2, keepdim=True) / math.sqrt(key.shape[2])
        x = x + self.mix((logits.softmax(dim=4) * value).sum(dim=4).flatten(1, 2))
        return x + self.shrink(self.expand(x).relu())


class Transformer(nn.Module):
    """Two blocks, with no cap on any logit. A token is the sum of a name's vector and a value's.

    A value is one of `points` on a circle.

    Before each block the stream is scaled to a root mean square of 1, and gets Gaussian noise whose
    standard deviation is that network's `jitter`. So a network cannot outgrow its noise.
    """

    def __init__(self, jitter: Tensor, width: int, points: int) -> None:
        super().__init__()
        networks = len(jitter)
        self.jitter = nn.Buffer(jitter[:, None, None, None])
        # Values start near a circle. From random vectors, some networks never leave chance.
        angle = 2 * math.pi * torch.arange(points) / points
        circle = torch.randn(networks, width, 2) @ torch.stack([angle.cos(), angle.sin()])
        self.values = nn.Parameter(0.1 * circle + 0.03 * torch.randn(networks, width, points))
        # The last name is the probe's.
        self.names = nn.Parameter(0.1 * torch.randn(networks, width, NAMES + 1))
        self.first, self.second = Block(networks, width), Block(networks, width)
        self.answer = Linear(networks, width, NAMES)

    def forward(self, items: Tensor, offered: Tensor, probe: Tensor) -> Tensor:
        """The logits of the names `offered` with the items. All three are (network, trial, item)."""
        values = torch.cat([items, probe[..., None]], dim=-1)
        names = nn.functional.pad(offered, (0, 1), value=NAMES)
        stream = _looked_up(self.values, values) + _looked_up(self.names, names)
        stream = self.first(self._noisy(stream), slice(None))
        stream = self.second(self._noisy(stream), slice(-1, None))
        return self.answer(stream)[:, :, 0].mT.gather(-1, offered)

    def _noisy(self, stream: Tensor) -> Tensor:
        scaled = stream * (stream * stream).mean(dim=1, keepdim=True).rsqrt()
        return scaled + self.jitter * torch.randn_like(stream)


def _looked_up(table: Tensor, tokens: Tensor) -> Tensor:
    """From each network's table of vectors, those of tokens with shape (network, trial, token)."""
    index = tokens.mT.flatten(1)[:, None].expand(-1, table.shape[1], -1)
    return table.gather(2, index).unflatten(2, tokens.mT.shape[1:])
