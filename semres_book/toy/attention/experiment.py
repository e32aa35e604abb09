"""Train heads and transformers on a mixture of both tasks, and score them on each."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.errors import InputError
from semres.scoring.exact import score
from semres_book.experiment import Experiment, Outcome, Plan, require_distinct
from semres_book.toy.attention.parameters import DISTANCE, Parameters

HEAD_PREFERENCES = (0.0, 0.25, 0.5, 0.75, 1.0)
TESTED_N = (2, 4, 8, 16, 32)


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    heads = len(parameters.seeds) * len(_head_settings(parameters))
    transformers = len(parameters.seeds) * len(_transformer_settings(parameters))
    return Plan([], [], f"{heads} stacks of heads and {transformers} of transformers")


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """The tables `heads` and `transformers`."""
    from semres.models.devices import choose_device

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
        train: Callable[..., pd.DataFrame], settings: Sequence[tuple[float, int]]
    ) -> pd.DataFrame:
        parts = [
            checkpoints.table([train.__name__, seed, *one], partial(train, parameters, seed, *one))
            for seed, one in product(parameters.seeds, settings)
        ]
        return pd.concat(parts, ignore_index=True)

    tables = {
        "heads": table(heads, _head_settings(parameters)),
        "transformers": table(transformers, _transformer_settings(parameters)),
    }
    return Outcome(tables, device=device)


def heads(parameters: Parameters, seed: int, noise: float, n: int) -> pd.DataFrame:
    """A head for each preference, capped at the floor `noise` unless that is 0."""
    from semres_book.toy.attention.training import head_similarities, seeded

    with seeded(seed, parameters.device) as tensor:
        learnt = head_similarities(tensor(HEAD_PREFERENCES), noise, n, parameters.head_steps)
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


def transformers(parameters: Parameters, seed: int, width: int, n: int) -> pd.DataFrame:
    """A transformer for each level of noise and preference; past two items, only for λ = 1/2."""
    from semres_book.toy.attention.training import seeded, transformer_scores

    preferences = (0.0, 0.5, 1.0) if n == 2 else (0.5,)
    preference, jitter = np.array(list(product(preferences, sorted({0.0, *parameters.jitter})))).T
    with seeded(seed, parameters.device) as tensor:
        scores = transformer_scores(
            tensor(preference), tensor(jitter), width, n, parameters.steps, parameters.trials
        )
    return scores.assign(seed=seed, width=width, n=n, jitter=jitter, preference=preference)


def _head_settings(parameters: Parameters) -> list[tuple[float, int]]:
    return list(product([*parameters.noise, 0.0], [2, *parameters.n]))


def _transformer_settings(parameters: Parameters) -> list[tuple[int, int]]:
    """Every width for two items, and the middle one for more."""
    middle = sorted(parameters.widths)[len(parameters.widths) // 2]
    return [(width, 2) for width in parameters.widths] + [(middle, n) for n in parameters.n]


EXPERIMENT = Experiment(plan, run)
