"""Trials of both tasks on a circle of values. Nothing tells a network which task a trial is from."""

from dataclasses import dataclass

import torch
from torch import Tensor

from semres_book.toy.attention.parameters import DISTANCE, NAMES, VALUES

_STEPS = torch.tensor(DISTANCE * VALUES).round().long()


@dataclass(frozen=True)
class Trials:
    """A row of trials for each network. All but `probe` end in an axis over the n items."""

    values: Tensor
    names: Tensor
    probe: Tensor
    correct: Tensor  # the chance that each item is the right answer; the nearest ones share it


def draw(preference: Tensor, count: int, n: int) -> Trials:
    """With each network's chance λ the probe is any value, and otherwise it is one of the items."""
    shape, device = (len(preference), count), preference.device
    values = torch.randint(VALUES, (*shape, n), device=device)
    copied = values.gather(-1, torch.randint(n, (*shape, 1), device=device))[..., 0]
    is_free = torch.rand(shape, device=device) < preference[:, None]
    probe = torch.where(is_free, torch.randint(VALUES, shape, device=device), copied)
    steps = _STEPS.to(device)[probe[..., None], values]
    nearest = (steps == steps.amin(dim=-1, keepdim=True)).float()
    names = torch.rand(*shape, NAMES, device=device).topk(n).indices
    return Trials(values, names, probe, nearest / nearest.sum(dim=-1, keepdim=True))
