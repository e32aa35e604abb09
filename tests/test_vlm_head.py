"""The head's subject reads the right places, and its record can be made again."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from semres.models.encoders import Encoder
from semres.scoring.spaces import around
from semres_book.concepts.continua import vivid
from semres_book.vision.vlm_head import tokens
from semres_book.vision.vlm_head.experiment import TASKS, trials_of
from settings import recorded

TABLES, RECORDED = recorded("vlm_head")


def colour_at(image, place):
    return image.getpixel(tuple(np.round(place * image.width).astype(int)))


def test_a_scenes_places_are_those_of_its_probe_and_its_options():
    few = replace(RECORDED, blocks=2, n=[6], trials=1)
    for trial in trials_of("space", few, seed=0):
        scene = trial.question
        (image,) = scene.images()
        assert colour_at(image, scene.probe_place) == (255, 0, 0)
        offsets = scene.option_places - scene.probe_place
        assert np.linalg.norm(offsets, axis=1) * image.width == pytest.approx(scene.distance)

    hues = np.arange(1530) / 1530
    hue_of = {tuple(vivid(hue)): hue for hue in hues}
    for trial in trials_of("colour", few, seed=0):
        scene = trial.question
        reference, query = scene.images()
        seen = np.array([hue_of[colour_at(reference, place)] for place in scene.option_places])
        probe = hue_of[colour_at(query, scene.probe_place)]
        assert around(seen - probe) == pytest.approx(scene.distance, abs=0.01)


@pytest.mark.parametrize("task", TASKS)
def test_the_record_is_of_trials_that_the_head_was_not_trained_on(task):
    few = replace(RECORDED, blocks=10, n=RECORDED.n[:1])
    fresh, training = (
        np.concatenate([trial.question.distance for trial in trials_of(task, few, seed)])
        for seed in (RECORDED.seed, RECORDED.seed + 1)
    )
    assert TABLES[task].distance[: len(fresh)].to_numpy() == pytest.approx(fresh, rel=1e-6)
    assert not set(fresh[fresh > 0]) & set(training)


def test_tokens_are_read_where_the_probe_and_the_options_are(monkeypatch):
    """The made-up encoder's tokens are a class token, and then each patch's mean colour."""

    def forward(pixels):
        patches = torch.nn.functional.avg_pool2d(pixels, 2).flatten(2).mT
        return {"output": torch.cat([torch.zeros(1, 1, 3), patches], dim=1)}, None

    encoder = Encoder(forward, pixel_scale=((0, 0, 0), (1, 1, 1)))
    monkeypatch.setattr(tokens, "load_encoder", lambda *_, **__: encoder)
    scenes = [trial.question for trial in trials_of("colour", replace(RECORDED, trials=1), 0)[:4]]
    for scene, read in zip(scenes, tokens.TokenReader("made up", 100, "cpu")(scenes), strict=True):
        reference, query = scene.images()
        drawn = [colour_at(reference, place) for place in scene.option_places]
        assert 255 * read == pytest.approx(
            np.array([colour_at(query, scene.probe_place), *drawn]), abs=8
        )
