"""One attention head with capped logits, whose query is the probe and whose keys are the options."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn.functional import cosine_similarity, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from semres.checks import Floats, Integers

_RATE, _WEIGHT_DECAY = 0.01, 0.1


class Head(nn.Module):
    """Its logits lie within `cap` of each other, so it has a noise floor of exp(-cap) or more."""

    def __init__(self, training_tokens: Sequence[Floats], cap: float, width: int) -> None:
        super().__init__()
        probes = torch.stack([torch.as_tensor(rows[0]) for rows in training_tokens]).float()
        options = torch.cat([torch.as_tensor(rows[1:]) for rows in training_tokens]).float()
        self.cap = cap
        self.probe_mean, self.option_mean = probes.mean(dim=0), options.mean(dim=0)
        self.query = nn.Linear(probes.shape[1], width, bias=False)
        self.key = nn.Linear(probes.shape[1], width, bias=False)

    def forward(self, tokens: torch.Tensor, shown: torch.Tensor) -> torch.Tensor:
        """The logit of each option, from what `padded` gives."""
        query = self.query(tokens[:, :1] - self.probe_mean)
        keys = self.key(tokens[:, 1:] - self.option_mean)
        logits = self.cap / 2 * cosine_similarity(query, keys, dim=-1)
        return logits.masked_fill(~shown, -torch.inf)


def padded(tokens: Sequence[Floats]) -> tuple[torch.Tensor, torch.Tensor]:
    """(every trial's tokens as one tensor, which of its options are real)."""
    stacked = pad_sequence([torch.as_tensor(rows).float() for rows in tokens], batch_first=True)
    options = torch.tensor([len(rows) - 1 for rows in tokens])
    return stacked, torch.arange(stacked.shape[1] - 1) < options[:, None]


def trained(
    tokens: Sequence[Floats], right: Integers, cap: float, width: int, steps: int, seed: int
) -> Head:
    """A head that has learnt to attend to the option numbered `right` in each trial."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        head = Head(tokens, cap, width)
    inputs, targets = padded(tokens), torch.as_tensor(right)
    optimiser = torch.optim.AdamW(head.parameters(), _RATE, weight_decay=_WEIGHT_DECAY)
    for _ in range(steps):
        optimiser.zero_grad()
        cross_entropy(head(*inputs), targets).backward()
        optimiser.step()
    return head


def attention(head: Head, tokens: Sequence[Floats]) -> list[Floats]:
    """The weight that the head gives each option of each trial."""
    with torch.no_grad():
        weights = head(*padded(tokens)).double().softmax(dim=1).numpy()
    return [row[: len(rows) - 1] for row, rows in zip(weights, tokens, strict=True)]
