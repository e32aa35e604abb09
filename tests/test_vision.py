"""The images of the vision-language chapters, and the attention head that reads them."""

from colorsys import rgb_to_hsv

import numpy as np
import pandas as pd
import pytest
import torch

from choosers import TASKS, Chooser, guessing
from semres.checkpoints import Checkpoints
from semres.models.encoders import Encoder
from semres.scoring.spaces import around
from semres_book.vision import figures, head, vlm_colour
from settings import method, parameters, recorded

COLOUR = TASKS["vlm_colour"]


def colour_at(image, place):
    return image.getpixel(tuple(np.round(np.asarray(place) * image.width).astype(int)))


def test_the_cross_is_as_far_from_each_shape_as_the_table_says():
    for trial in TASKS["vlm_space"].all_trials(blocks=2, seed=0):
        (image,) = trial.question.images()
        pixels = np.asarray(image)
        cross = np.argwhere((pixels == [255, 0, 0]).all(axis=2)).mean(axis=0)[::-1]
        ink = np.argwhere((pixels == 0).all(axis=2))[:, ::-1]
        quadrant = (ink > 450) @ [1, 2]
        shapes = sorted((ink[quadrant == one] for one in range(4)), key=len, reverse=True)
        centres = np.array([(shape.min(axis=0) + shape.max(axis=0)) / 2 for shape in shapes])
        by_area = ["square", "heart", "triangle", "star"]
        seen = dict(zip(by_area, np.linalg.norm(centres - cross, axis=1), strict=True))
        question = trial.question
        assert [seen[name] for name in question.options] == pytest.approx(question.distance, abs=4)


def test_the_shapes_and_crosses_stand_where_the_authors_had_them():
    table = TASKS["vlm_space"].simulate("step", 1, 1, blocks=200, seed=0)
    cross = table.groupby("trial")[["x", "y"]].first().to_numpy()
    corners = np.array([[25, 25], [25, 875], [875, 25], [875, 875]])
    distances = np.sort(np.linalg.norm(cross[:, None] - corners, axis=2))
    assert np.sort(table.distance.to_numpy().reshape(-1, 4)) == pytest.approx(distances)
    assert 50 <= distances.min() < 60 and 25 <= cross.min() < 30 and 870 < cross.max() <= 875


def test_only_a_model_that_beats_chance_gets_a_map_and_it_is_the_right_way_up():
    space = TASKS["vlm_space"]
    guesses = space.put_to(Chooser(guessing), blocks=100, seed=0).assign(model="blind")
    is_nearest = guesses.distance == guesses.groupby("trial").distance.transform("min")
    at_top = guesses.assign(model="able", probability=1.0 * (is_nearest == (guesses.y < 450)))
    figure, _ = figures.accuracy_in_space(pd.concat([guesses, at_top]), radius=90)
    (drawn,) = [axes for axes in figure.axes if axes.images]
    accuracy = drawn.images[0].get_array()
    assert drawn.get_title() == "able" and drawn.get_ylim() == (900, 0)
    assert accuracy[:40].min() == 1 and accuracy[60:].max() == 0


def test_the_squares_are_as_far_in_hue_from_the_target_as_the_table_says():
    for trial in COLOUR.all_trials(n=[6], trials=2, seed=0):
        scene = trial.question
        reference, query = scene.images()
        seen = np.array([rgb_to_hsv(*colour_at(reference, place))[0] for place in scene.places])
        target = rgb_to_hsv(*colour_at(query, [0.5, 0.5]))[0]
        assert around(seen - target) == pytest.approx(scene.distance, abs=0.01)


def test_the_heads_record_is_of_trials_that_it_was_not_trained_on():
    tables, settings = recorded("vlm_head")
    design = {"n": settings.n, "trials": settings.trials}
    fresh, training = (
        np.concatenate([trial.question.distance for trial in COLOUR.all_trials(seed=s, **design)])
        for s in (settings.seed, settings.seed + 1)
    )
    assert tables["trials"].distance.to_numpy() == pytest.approx(fresh, rel=1e-6)
    assert not set(fresh[fresh > 0]) & set(training)


@pytest.fixture
def mean_colours(monkeypatch):
    """A made-up encoder, whose tokens are a class token and then each patch's mean colour."""

    def forward(pixels):
        patches = torch.nn.functional.avg_pool2d(pixels, 2).flatten(2).mT
        return {"output": torch.cat([torch.zeros(1, 1, 3), patches], dim=1)}, None

    encoder = Encoder(forward, pixel_scale=((0, 0, 0), (1, 1, 1)))
    monkeypatch.setattr(head, "load_encoder", lambda *_, **__: encoder)


def test_tokens_are_read_where_the_target_and_the_squares_are(mean_colours):
    scenes = [trial.question for trial in COLOUR.all_trials(n=[4, 6], trials=1, seed=0)]
    for scene, read in zip(scenes, head.TokenReader("made up", 100, "cpu")(scenes), strict=True):
        reference, query = scene.images()
        drawn = [colour_at(reference, place) for place in scene.places]
        assert 255 * read == pytest.approx(np.array([colour_at(query, [0.5, 0.5]), *drawn]), abs=8)


def test_naming_an_encoder_trains_a_head_with_the_notebooks_logits(mean_colours):
    small = parameters("vlm_colour", encoder="made up", size=50, n=[4], trials=12, steps=30)

    def leads(logits):
        tables = vlm_colour.run(Checkpoints(), small, logits=logits, **COLOUR.method).tables
        assert set(tables["trials"].model) == {"head on made up"}
        assert tables["blank"].probability.tolist() == pytest.approx([1 / 4] * 96)
        return tables["leads"].query("taught == 'right answers' and images == 'fresh'")

    assert (leads(method("vlm_colour").logits).low > 0).all()
    blind = leads(lambda query, keys, cap: 0 * (query * keys).sum(-1))
    assert blind.value.tolist() == pytest.approx([0, 0])
