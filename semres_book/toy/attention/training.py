"""Train a stack of networks at once, one for each preference λ, and score them."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from semres.checks import Floats
from semres.models.devices import choose_device
from semres_book.toy.attention.head import Head
from semres_book.toy.attention.parameters import VALUES
from semres_book.toy.attention.transformer import Transformer
from semres_book.toy.attention.trials import draw

_HEAD_WIDTH = 32
_HEAD_BATCH, _HEAD_RATE = 512, 0.05
_BATCH, _RATE = 64, 0.01
_TEST_BATCH = 500


@contextmanager
def seeded(seed: int, device: str) -> Iterator[Callable[..., Tensor]]:
    """Seed torch for a while, and give a function that makes tensors on the device."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield partial(torch.tensor, dtype=torch.float32, device=choose_device(device))


def head_similarities(preference: Tensor, noise: float, n: int, steps: int) -> Floats:
    """Each head's similarities between all values, once trained to raise its chance of success."""
    cap = -math.log(noise) if noise else math.inf
    head = Head(VALUES, _HEAD_WIDTH, cap, stack=(len(preference),)).to(preference.device)
    one_hot = torch.eye(VALUES, device=preference.device)

    def loss() -> Tensor:
        trials = draw(preference, _HEAD_BATCH, n)
        cells = trials.probe[..., None] * VALUES + trials.values
        logits = head(one_hot, one_hot).flatten(1).gather(1, cells.flatten(1)).view(cells.shape)
        return -(logits.softmax(dim=-1) * trials.correct).sum() / _HEAD_BATCH

    _train(head, loss, _HEAD_RATE, steps)
    return head(one_hot, one_hot).detach().cpu().double().softmax(dim=-1).numpy()


def transformer_scores(
    preference: Tensor, jitter: Tensor, width: int, n: int, steps: int, test_trials: int
) -> pd.DataFrame:
    """Train by cross-entropy, and test on fresh trials: by the likeliest name, and by a sampled one."""
    network = Transformer(jitter, width).to(preference.device)

    def loss() -> Tensor:
        trials = draw(preference, _BATCH, n)
        return -(network(trials).log_softmax(dim=-1) * trials.correct).sum() / _BATCH

    def accuracies(share_of_free_probes: float, count: int) -> Floats:
        trials = draw(torch.full_like(preference, share_of_free_probes), count, n)
        logits = network(trials)
        likeliest = trials.correct.gather(-1, logits.argmax(dim=-1, keepdim=True))
        sampled = logits.softmax(dim=-1) * trials.correct
        return torch.stack([likeliest.sum(dim=(1, 2)), sampled.sum(dim=(1, 2))]).cpu().numpy()

    _train(network, loss, _RATE, steps)
    counts = np.diff([*range(0, test_trials, _TEST_BATCH), test_trials]).tolist()
    columns = {}
    with torch.no_grad():
        for score, share in (("p_s", 1.0), ("p_i", 0.0)):
            right = np.sum([accuracies(share, count) for count in counts], axis=0, dtype=float)
            columns[score], columns[f"{score}_sampled"] = right / test_trials
    return pd.DataFrame(columns)


def _train(network: nn.Module, loss: Callable[[], Tensor], rate: float, steps: int) -> None:
    """Adam, whose rate rises for a twentieth of the steps and then falls in a line to 0."""
    optimiser = torch.optim.Adam(network.parameters(), rate, betas=(0.9, 0.98), fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min(20 * (step + 1) / steps, 1 - step / steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
