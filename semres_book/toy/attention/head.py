"""One attention head, whose attention weights are its choice: Luce's rule with g = exp(logit)."""

import math

import torch
from torch import Tensor, nn


class Head(nn.Module):
    """Logits that span at most `cap`, so that the head's noise floor is at least exp(-cap).

    The cap is soft: a tanh of the scaled dot product. With `math.inf` there is none. `stack` is
    the shape of a stack of independent heads, which then leads the shape of the result.

    >>> logits = Head(features=3, width=8, cap=2.0)(1e3 * torch.randn(4, 3), torch.randn(9, 3))
    >>> tuple(logits.shape), logits.abs().max().item()
    ((4, 9), 1.0)
    """

    def __init__(self, features: int, width: int, cap: float, stack: tuple[int, ...] = ()) -> None:
        super().__init__()
        self.cap = cap
        self.query = nn.Parameter(torch.randn(*stack, features, width) / math.sqrt(features))
        self.key = nn.Parameter(torch.randn(*stack, features, width) / math.sqrt(features))

    def forward(self, probes: Tensor, items: Tensor) -> Tensor:
        """From (..., probes, features) and (..., items, features) to (..., probes, items)."""
        logits = (probes @ self.query) @ (items @ self.key).mT / math.sqrt(self.key.shape[-1])
        return logits if math.isinf(self.cap) else self.cap / 2 * torch.tanh(2 * logits / self.cap)
