"""The runs of the `toy_model` chapter: the text's settings at several widths, and the released code's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from torch import Tensor

from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.experiments import toy
from semres.experiments.toy import LOSSES, STIMULI, true_distance
from semres.models.devices import choose_device
from semres.scoring.exact import score
from semres_book.experiment import (
    Experiment,
    Outcome,
    Parameters,
    Plan,
    pack_tables,
    unpack_tables,
)

TEXT, RELEASED_CODE = "the text", "the released code"
_DISTANT = 0.375  # the farthest quarter of the circle, as seen from a probe


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    runs = len(_settings_and_widths(parameters)) * len(LOSSES) * parameters.seeds
    return Plan([], [], f"{runs} runs of {parameters.epochs} epochs")


def run(
    checkpoints: Checkpoints,
    parameters: Parameters,
    network: Callable[[Tensor], Tensor],
    reconstruction_loss: toy.Loss,
    text_loss: toy.Loss,
    released_loss: toy.Loss,
) -> Outcome:
    """The tables of `measure`, whose rows also name their `settings` and `width`."""
    seeds, epochs = range(parameters.seeds), parameters.epochs
    device = choose_device(parameters.device).type
    loss_and_rate = {
        TEXT: (text_loss, parameters.learning_rate),
        RELEASED_CODE: (released_loss, parameters.released_rate),
    }

    def train(settings: str, width: int) -> pd.DataFrame:
        similarity_loss, rate = loss_and_rate[settings]
        recipe = toy.Recipe(network, reconstruction_loss, similarity_loss, width, rate)
        tables = measure(toy.fit(recipe, LOSSES, seeds, epochs, device), seeds, epochs)
        if (settings, width) != (TEXT, parameters.latent):
            del tables["kernels"], tables["similarities"]  # no figure shows them
        return pack_tables(**tables).assign(settings=settings, width=width)

    parts = [
        checkpoints.table(key, partial(train, *key)) for key in _settings_and_widths(parameters)
    ]
    return Outcome(unpack_tables(parts), device=device)


def _settings_and_widths(parameters: Parameters) -> list[tuple[str, int]]:
    others = sorted(set(parameters.other_latents) - {parameters.latent})
    main = [(TEXT, parameters.latent), (RELEASED_CODE, parameters.latent)]
    return main + [(TEXT, width) for width in others]


def measure(
    training: Iterable[Floats], seeds: Sequence[int], epochs: int
) -> dict[str, pd.DataFrame]:
    """The tables of one batch of runs, from the similarities that `toy.fit` yields for `LOSSES`.

    `scores` has every run at every epoch, and `ends` what each seed ends with. At some epochs,
    `kernels` has the mean kernels on the circle, and `similarities` the first seed's matrices.
    """
    kernel_epochs = {epochs // 4, *(epochs * step // 50 for step in range(51))}
    matrix_epochs = {0, epochs // 5, epochs // 2, epochs}
    kernels, matrices = [], []
    ends: list[dict[str, float]] = []

    def observed() -> Iterator[Floats]:
        for epoch, similarities in enumerate(training):
            by_loss = dict(zip(LOSSES, similarities, strict=True))
            for loss, g in by_loss.items():
                if epoch in kernel_epochs and loss != "segment":
                    kernels.append(circular_kernel(g).assign(loss=loss, epoch=epoch))
                if epoch in matrix_epochs:
                    matrices.append(_cells(g[0]).assign(loss=loss, epoch=epoch))
            if epoch == epochs:
                ends.extend(map(_end_of_seed, seeds, by_loss["reconstruction"], by_loss["circle"]))
            yield similarities

    scores = toy.score_epochs(observed(), LOSSES, seeds)
    return {
        "scores": scores,
        "ends": pd.DataFrame(ends),
        "kernels": pd.concat(kernels),
        "similarities": pd.concat(matrices),
    }


def circular_kernel(similarity: Floats) -> pd.DataFrame:
    """A.8.1's average kernel: rows rolled to a common centre, relative to self-similarity."""
    items = similarity.shape[-1]
    offsets = np.arange(-(items // 2), items // 2 + 1)
    rows = np.arange(items)[:, None]
    mean = similarity[..., rows, (rows + offsets) % items].reshape(-1, len(offsets)).mean(axis=0)
    return pd.DataFrame({"offset": offsets / items, "similarity": mean / mean[items // 2]})


def noise_level(similarity: Floats) -> float:
    """Δ of a matrix: its mean off the diagonal over its mean on it."""
    own = np.eye(len(similarity), dtype=bool)
    return float(similarity[~own].mean() / similarity[own].mean())


def _cells(similarity: Floats) -> pd.DataFrame:
    probe, item = np.indices((STIMULI, STIMULI)).reshape(2, -1)
    return pd.DataFrame({"probe": probe, "item": item, "similarity": similarity.ravel()})


def _end_of_seed(seed: int, reconstruction: Floats, circle: Floats) -> dict[str, float]:
    """The noise that reconstruction leaves; the circle run's zeros, and its scores without repeats."""
    distance = true_distance("circle")
    distinct = score(circle, distance, distinct=True)
    return {
        "seed": seed,
        "noise": noise_level(reconstruction),
        "far_zeros": (circle[distance >= _DISTANT] == 0).mean(),
        "near_zeros": (circle[np.isclose(distance, distance[0, 1])] == 0).mean(),
        "distinct_p_s": float(distinct.p_s),
        "distinct_p_i": float(distinct.p_i),
    }


EXPERIMENT = Experiment(plan, run)
