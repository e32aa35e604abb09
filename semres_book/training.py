"""The one loop over epochs that resumes after a run is killed, and the precision to train in."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from tqdm import tqdm

from semres.files import atomically, read_or_discard
from semres.models.devices import load_checkpoint, mixed_precision

SECONDS_BETWEEN_SAVES = 60.0

Result = TypeVar("Result")


def in_bfloat16(device: torch.device) -> bool:
    """Whether this is a processor with instructions for bfloat16. Without them, it is slower."""
    # torch 2.6 has no public way to ask.
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


class InHalfPrecision(torch.nn.Module):
    """A network that computes in half precision where that is faster, and answers in single."""

    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        on_cpu = torch.autocast("cpu", torch.bfloat16, enabled=in_bfloat16(batch.device))
        with mixed_precision(batch.device), on_cpu:
            return self.network(batch).float()


class Timer:
    """Says when it is time to save again."""

    def __init__(self) -> None:
        self.last = time.monotonic()

    def is_due(self) -> bool:
        """True at most once in SECONDS_BETWEEN_SAVES."""
        if time.monotonic() - self.last < SECONDS_BETWEEN_SAVES:
            return False
        self.last = time.monotonic()
        return True


def run_epochs(
    run_epoch: Callable[[int], Result],
    epochs: Sequence[int],
    parts: Sequence[Any],
    saved: Path | None,
    rng: np.random.Generator | None = None,
) -> list[Result]:
    """Call `run_epoch` for each of `epochs` that is not yet done, and return what all returned.

    Progress is saved now and then, and at the end. So a second call trains nothing, and leaves
    `parts` as the first one did. A damaged file starts the training afresh.

    Parameters
    ----------
    run_epoch
        Trains one epoch. It returns tensors or plain Python values, such as scores or a copy of
        the weights, or None.
    epochs
        Their numbers. Start at 0 to record something before any training.
    parts
        Everything with a `state_dict` that training changes: network, optimiser, schedule, scaler.
    saved
        A file from `Checkpoints.path`, or None to keep nothing.
    rng
        A generator that the epochs share.
    """
    results: list[Result] = []
    if state := read_or_discard(saved, load_checkpoint):
        results = state["results"]
        for part, stored in zip(parts, state["parts"], strict=True):
            part.load_state_dict(stored)
        if rng:
            rng.bit_generator.state = state["rng"]

    timer = Timer()
    for epoch in tqdm(epochs[len(results) :], "epochs", leave=False, delay=20, disable=None):
        results.append(run_epoch(epoch))
        if saved and (timer.is_due() or len(results) == len(epochs)):
            state = {
                "results": results,
                "parts": [part.state_dict() for part in parts],
                "rng": rng.bit_generator.state if rng else None,
            }
            with atomically(saved) as unfinished:
                torch.save(state, unfinished)
    return results
