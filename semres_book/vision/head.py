"""An attention head on a frozen vision encoder, as a subject that can do the colour tasks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from math import isqrt
from typing import cast

import numpy as np
import pandas as pd
import torch
from PIL import Image
from torch import nn
from torch.nn.functional import cross_entropy, grid_sample
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from semres.checks import Floats, Integers
from semres.errors import InputError
from semres.labels import short
from semres.models.devices import choose_device
from semres.models.encoders import OUTPUT
from semres.models.hub import revision
from semres.models.pretrained import load_encoder
from semres.models.subjects import Question, ask
from semres.models.vision import Standardise
from semres_book.experiment import Outcome, Parameters
from semres_book.language.analysis import block_mean, per_trial
from semres_book.language.tasks import Task
from semres_book.vision.scenes import QUESTIONS, Logits, Scene

_RATE, _WEIGHT_DECAY = 0.01, 0.1
_CENTRE = np.array([[0.5, 0.5]])

Tokens = Sequence[Floats]  # for each trial, the probe's token and then each option's, as rows


def run(task: Task, logits: Logits, parameters: Parameters) -> Outcome:
    """Train a head on the encoder's tokens, and put fresh images to it."""
    reader = TokenReader(parameters.encoder, parameters.size, parameters.device)
    return Outcome(
        train_and_test(task, reader, logits, parameters),
        models={parameters.encoder: revision(parameters.encoder)},
        device=choose_device(parameters.device).type,
    )


def train_and_test(
    task: Task, read: Callable[[Sequence[Scene]], Tokens], logits: Logits, parameters: Parameters
) -> dict[str, pd.DataFrame]:
    """The `trials` of fresh images, the same trials with `blank` ones, and the `leads` over chance.

    The head is told where the squares are, which alone might give the answer away. So one control
    is trained and tested on white images. Another, only in `leads`, is taught random answers.
    """
    trials = {
        images: task.all_trials(n=parameters.n, trials=parameters.trials, seed=seed)
        for images, seed in (("fresh", parameters.seed), ("training", parameters.seed + 1))
    }
    white = [Image.new("RGB", (parameters.size, parameters.size), "white")] * 2
    seen, blank = {}, {}
    for images, some in trials.items():
        scenes = [cast(Scene, trial.question) for trial in some]
        seen[images] = read(scenes)
        blank[images] = read([replace(scene, images=lambda: white) for scene in scenes])
    distances = [trial.question.distance for trial in trials["training"]]
    right = np.array([distance.argmin() for distance in distances])
    random = np.random.default_rng(parameters.seed).integers([len(one) for one in distances])
    lessons = {
        "right answers": (seen, right),
        "random answers": (seen, random),
        "on blank images": (blank, right),
    }
    name = f"head on {short(parameters.encoder)}"
    tables, leads = {}, []
    for taught, (tokens, answers) in lessons.items():
        head = train(tokens["training"], answers, logits, parameters)
        for images, some in trials.items():
            tables[taught, images] = ask(_Attending(head, tokens[images]), some, name)
            for key, rows in per_trial(tables[taught, images]).groupby("task", sort=False):
                lead = {"question": QUESTIONS[str(key)]} | vars(block_mean(rows, "lead"))
                leads.append(lead | {"taught": taught, "images": images})
    return {
        "trials": tables["right answers", "fresh"],
        "blank": tables["on blank images", "fresh"],
        "leads": pd.DataFrame(leads),
    }


class TokenReader:
    """Reads the encoder's last layer at given places, between its patches where need be."""

    def __init__(self, name: str, size: int, device: str) -> None:
        self.name, self.size = name, size
        self.encoder = load_encoder(name, texts=False, device=device)
        self.scaling = Standardise(*self.encoder.pixel_scale)
        self._map = lru_cache(2)(self._encode)  # both tasks ask about one reference image

    def __call__(self, scenes: Sequence[Scene]) -> Tokens:
        """The tokens at each scene's target and squares."""
        tokens = []
        for scene in tqdm(scenes, "images", leave=False, disable=None):
            reference, query = (
                self._map(image.resize((self.size, self.size), Image.Resampling.LANCZOS).tobytes())
                for image in scene.images()
            )
            tokens.append(np.vstack([self._at(query, _CENTRE), self._at(reference, scene.places)]))
        return tokens

    def _encode(self, pixels: bytes) -> torch.Tensor:
        """The patch tokens of the whole image, uncropped, as (1, features, rows, columns)."""
        small = np.frombuffer(pixels, np.uint8).reshape(self.size, self.size, 3)
        with torch.no_grad():
            layers, _ = self.encoder.forward(
                self.scaling(torch.tensor(small).permute(2, 0, 1)[None])
            )
        tokens = layers[OUTPUT].cpu()
        if tokens.ndim != 3:
            raise InputError(f"{self.name} gives no patch tokens. Name a vision transformer.")
        side = isqrt(tokens.shape[1])  # any class and register tokens come first
        return tokens[:, -(side**2) :].mT.unflatten(2, (side, side))

    @staticmethod
    def _at(tokens: torch.Tensor, places: Floats) -> Floats:
        grid = torch.tensor(2 * places - 1, dtype=tokens.dtype)[None, None]
        sampled = grid_sample(tokens, grid, padding_mode="border", align_corners=False)
        return sampled[0, :, 0].T.numpy()


class Head(nn.Module):
    """Makes a query from the probe's token, and a key from each option's."""

    def __init__(self, training: Tokens, logits: Logits, cap: float, width: int) -> None:
        super().__init__()
        probes = torch.stack([torch.as_tensor(rows[0]) for rows in training]).float()
        options = torch.cat([torch.as_tensor(rows[1:]) for rows in training]).float()
        self.logits, self.cap = logits, cap
        self.probe_mean, self.option_mean = _centre(probes), _centre(options)
        self.query = nn.Linear(probes.shape[1], width, bias=False)
        self.key = nn.Linear(probes.shape[1], width, bias=False)

    def forward(self, tokens: torch.Tensor, shown: torch.Tensor) -> torch.Tensor:
        """The logit of each option, from what `_padded` gives."""
        query = self.query(tokens[:, :1] - self.probe_mean)
        keys = self.key(tokens[:, 1:] - self.option_mean)
        return self.logits(query, keys, self.cap).masked_fill(~shown, -torch.inf)


def _centre(tokens: torch.Tensor) -> torch.Tensor:
    """Their mean or, if all are alike as on blank images, 0: a cosine needs a vector with a length."""
    return tokens.mean(dim=0) * (tokens != tokens[0]).any()


def train(tokens: Tokens, answers: Integers, logits: Logits, parameters: Parameters) -> Head:
    """A head that has learnt to attend to the option that `answers` numbers in each trial."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(parameters.seed)
        head = Head(tokens, logits, parameters.cap, parameters.width)
    inputs, targets = _padded(tokens), torch.as_tensor(answers)
    optimiser = torch.optim.AdamW(head.parameters(), _RATE, weight_decay=_WEIGHT_DECAY)
    for _ in range(parameters.steps):
        optimiser.zero_grad()
        cross_entropy(head(*inputs), targets).backward()
        optimiser.step()
    return head


def _padded(tokens: Tokens) -> tuple[torch.Tensor, torch.Tensor]:
    """(every trial's tokens as one tensor, which of its options are real)."""
    stacked = pad_sequence([torch.as_tensor(rows).float() for rows in tokens], batch_first=True)
    options = torch.tensor([len(rows) - 1 for rows in tokens])
    return stacked, torch.arange(stacked.shape[1] - 1) < options[:, None]


class _Attending:
    """A head as a subject, for the questions whose tokens it is given. Its attention is its choice."""

    def __init__(self, head: Head, tokens: Tokens) -> None:
        with torch.no_grad():
            self.weights = head(*_padded(tokens)).double().softmax(dim=1).numpy()

    def answer(self, questions: Sequence[Question]) -> list[Floats]:
        return [row[: len(one.options)] for row, one in zip(self.weights, questions, strict=True)]
