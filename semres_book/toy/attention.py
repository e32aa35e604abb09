"""Train heads and transformers on a mixture of both tasks, and score them on each.

A stack of networks trains at once, with one for each preference λ.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.errors import InputError
from semres.models.devices import choose_device
from semres.scoring.exact import score
from semres.scoring.spaces import grid_distance
from semres_book.experiment import Experiment, Outcome, Parameters, Plan, require_distinct
from semres_book.toy.transformer import NAMES, Transformer

VALUES = 31  # points on the circle
DISTANCE = grid_distance(VALUES, periodic=True)
HEAD_PREFERENCES = (0.0, 0.25, 0.5, 0.75, 1.0)
TESTED_N = (2, 4, 8, 16, 32)
_STEPS = torch.tensor(DISTANCE * VALUES).round().long()
_HEAD_WIDTH = 32
_HEAD_BATCH, _HEAD_RATE = 512, 0.05
_BATCH, _RATE = 64, 0.01
_TEST_BATCH = 500

Head = Callable[[Tensor, Tensor, float], Tensor]  # from queries, keys and a cap to logits
Loss = Callable[[Tensor, Tensor], Tensor]  # from logits and the right answers, for each trial


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    heads = len(parameters.seeds) * len(_head_settings(parameters))
    transformers = len(parameters.seeds) * len(_transformer_settings(parameters))
    return Plan([], [], f"{heads} stacks of heads and {transformers} of transformers")


def run(
    checkpoints: Checkpoints,
    parameters: Parameters,
    head: Head,
    head_loss: Loss,
    transformer_loss: Loss,
) -> Outcome:
    """The tables `heads` and `transformers`."""
    require_distinct(
        seeds=parameters.seeds,
        n=parameters.n,
        noise=parameters.noise,
        widths=parameters.widths,
        jitter=parameters.jitter,
    )
    if odd := [width for width in parameters.widths if width % 2]:
        raise InputError(f"Two heads share a width, so {odd[0]} will not do. Give even widths.")
    device = choose_device(parameters.device).type

    def table(
        name: str, train: Callable[..., pd.DataFrame], settings: Sequence[tuple[float, int]]
    ) -> pd.DataFrame:
        parts = [
            checkpoints.table([name, seed, *one], partial(train, seed, *one))
            for seed, one in product(parameters.seeds, settings)
        ]
        return pd.concat(parts, ignore_index=True)

    train_heads = partial(heads, parameters, head, head_loss)
    train_transformers = partial(transformers, parameters, transformer_loss)
    tables = {
        "heads": table("heads", train_heads, _head_settings(parameters)),
        "transformers": table(
            "transformers", train_transformers, _transformer_settings(parameters)
        ),
    }
    return Outcome(tables, device=device)


def _head_settings(parameters: Parameters) -> list[tuple[float, int]]:
    return list(product([*parameters.noise, 0.0], [2, *parameters.n]))


def _transformer_settings(parameters: Parameters) -> list[tuple[int, int]]:
    """Every width for two items, and the middle one for more."""
    middle = sorted(parameters.widths)[len(parameters.widths) // 2]
    return [(width, 2) for width in parameters.widths] + [(middle, n) for n in parameters.n]


@dataclass(frozen=True)
class Trials:
    """A row of trials for each network. Nothing says which task a trial is from.

    All but `probe` end in an axis over the n items.
    """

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


def heads(
    parameters: Parameters, head: Head, loss: Loss, seed: int, noise: float, n: int
) -> pd.DataFrame:
    """A head for each preference, capped at the floor `noise` unless that is 0."""
    cap = -math.log(noise) if noise else math.inf
    with _seeded(seed, parameters.device) as tensor:
        preference = tensor(HEAD_PREFERENCES)
        start = [torch.randn(len(preference), VALUES, _HEAD_WIDTH) for _ in range(2)]
        query, key = (
            (one / math.sqrt(VALUES)).to(preference.device).requires_grad_() for one in start
        )

        def batch_loss() -> Tensor:
            trials = draw(preference, _HEAD_BATCH, n)
            cells = trials.probe[..., None] * VALUES + trials.values
            logits = head(query, key, cap).flatten(1).gather(1, cells.flatten(1)).view(cells.shape)
            return loss(logits, trials.correct).sum() / _HEAD_BATCH

        _train([query, key], batch_loss, _HEAD_RATE, parameters.head_steps)
        learnt = head(query, key, cap).detach().cpu().double().softmax(dim=-1).numpy()
    return exact_scores(learnt, HEAD_PREFERENCES, n).assign(seed=seed, noise=noise)


def exact_scores(similarities: Floats, preferences: Sequence[float], n: int) -> pd.DataFrame:
    """A row for each similarity that was trained on n items, and each number of items to test."""
    tested = sorted({n, *TESTED_N})
    return pd.concat(
        pd.DataFrame(
            {"trained_n": n, "preference": preference, "n": tested}
            | vars(score(similarity, DISTANCE, tested))
        )
        for similarity, preference in zip(similarities, preferences, strict=True)
    )


def transformers(parameters: Parameters, loss: Loss, seed: int, width: int, n: int) -> pd.DataFrame:
    """A transformer for each level of noise and preference; past two items, only for λ = 1/2."""
    preferences = (0.0, 0.5, 1.0) if n == 2 else (0.5,)
    preference, jitter = np.array(list(product(preferences, sorted({0.0, *parameters.jitter})))).T
    with _seeded(seed, parameters.device) as tensor:
        share_free = tensor(preference)
        network = Transformer(tensor(jitter), width, VALUES).to(share_free.device)

        def batch_loss() -> Tensor:
            trials = draw(share_free, _BATCH, n)
            logits = network(trials.values, trials.names, trials.probe)
            return loss(logits, trials.correct).sum() / _BATCH

        _train(network.parameters(), batch_loss, _RATE, parameters.steps)
        scores = _test(network, n, parameters.trials)
    return scores.assign(seed=seed, width=width, n=n, jitter=jitter, preference=preference)


@torch.no_grad()
def _test(network: Transformer, n: int, test_trials: int) -> pd.DataFrame:
    """Both scores on fresh trials: by the likeliest name, and by a sampled one."""

    def count_right(share_of_free_probes: float, count: int) -> Floats:
        trials = draw(torch.full_like(network.jitter.flatten(), share_of_free_probes), count, n)
        logits = network(trials.values, trials.names, trials.probe)
        likeliest = trials.correct.gather(-1, logits.argmax(dim=-1, keepdim=True))
        sampled = logits.softmax(dim=-1) * trials.correct
        return torch.stack([likeliest.sum(dim=(1, 2)), sampled.sum(dim=(1, 2))]).cpu().numpy()

    counts = np.diff([*range(0, test_trials, _TEST_BATCH), test_trials]).tolist()
    columns = {}
    for task, share in (("p_s", 1.0), ("p_i", 0.0)):
        right = np.sum([count_right(share, count) for count in counts], axis=0, dtype=float)
        columns[task], columns[f"{task}_sampled"] = right / test_trials
    return pd.DataFrame(columns)


@contextmanager
def _seeded(seed: int, device: str) -> Iterator[Callable[..., Tensor]]:
    """Seed torch for a while, and give a function that makes tensors on the device."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield partial(torch.tensor, dtype=torch.float32, device=choose_device(device))


def _train(weights: Iterable[Tensor], loss: Callable[[], Tensor], rate: float, steps: int) -> None:
    """Adam, whose rate rises for a twentieth of the steps and then falls in a line to 0."""
    optimiser = torch.optim.Adam(weights, rate, betas=(0.9, 0.98), fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min(20 * (step + 1) / steps, 1 - step / steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()


EXPERIMENT = Experiment(plan, run)
