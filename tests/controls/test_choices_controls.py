"""Made-up subjects take the real trials, some of them under the names of the paper's models."""

from importlib import import_module

import numpy as np
import pytest

from choosers import Chooser, Likelihoods, guessing, kernel, knows_or_guesses, run_tables
from semres_book.language.llm_years.parameters import Design as Years
from semres_book.language.parameters import SetSizes
from semres_book.language.wording import GEMMA, GEMMA_VISION, QWEN, QWEN_VISION
from semres_book.publishing import claims
from semres_book.vision.vlm_space.parameters import Design as Space

CLAIMS = claims.load()
DESIGNS = {
    "llm_years": Years(gaps=[20, 50, 100, 200], centres=8, step=25, repeats=1, seed=0),
    "llm_capacity": SetSizes(n=[2, 8, 32], trials=100, seed=0),
    "vlm_space": Space(blocks=100, seed=0),
    "vlm_colour": SetSizes(n=[4, 6, 8, 10, 12], trials=100, seed=0),
}


@pytest.fixture
def world(request):
    """The evidence on the test's claims, and on `others`, from these subjects' answers."""
    keys = request.node.get_closest_marker("control").args
    chapter = CLAIMS[keys[0]].chapter
    task = import_module(f"semres.experiments.{chapter}.experiment").TASK
    evidence = import_module(f"semres.experiments.{chapter}.evidence").evidence

    def run(subjects, *others, design=DESIGNS[chapter]):
        return evidence(run_tables(task, design, subjects), "likelihood", [*keys, *others])

    return run


def verdict(evidence, key):
    return CLAIMS[key].verdict(evidence[key])


def matching_digits(distance):
    return np.where(distance == 0, 1.0, 0.05)


@pytest.mark.control("years-falls")
def test_a_resolution_is_told_from_matching_digits_and_from_lapses(judge, world):
    resolution = world(
        {"able": Chooser(kernel("exponential", 40, 0.05)), "blind": Chooser(guessing)}
    )
    assert "blind does not beat chance" in resolution["years-falls"].found
    for odds in (matching_digits, knows_or_guesses(lambda _: 0.6)):
        no_resolution = world({"able": Likelihoods(odds)})
        assert "left out" not in no_resolution["years-falls"].found
        judge(resolution, no_resolution)


@pytest.mark.control("years-shape")
def test_the_papers_kernel_for_years_is_told_from_a_step_that_also_falls(judge, world):
    papers = world({QWEN: Likelihoods(kernel("exponential", 75, 0.05))})
    step = world({QWEN: Likelihoods(kernel("step", 75, 0.05))}, "years-falls")
    judge(papers, step)
    assert verdict(step, "years-falls") == "reproduced"
    assert verdict(step, "years-shape") == "not reproduced"


@pytest.mark.control("years-scale")
def test_the_right_shape_at_another_scale_is_refuted_and_a_stand_in_tests_nothing(judge, world):
    by_reach = world({GEMMA: Likelihoods(kernel("exponential", 25, 0.05))})
    wide = world({GEMMA: Likelihoods(kernel("exponential", 120, 0.02))})
    judge(by_reach, wide)
    assert verdict(wide, "years-scale") == "not reproduced"
    stand_in = world({"small": Likelihoods(kernel("exponential", 75, 0.05))})
    assert verdict(stand_in, "years-scale") == "not run"


@pytest.mark.control("capacity")
def test_a_model_at_chance_does_not_veto_but_one_that_does_both_tasks_alike_does(judge, world):
    narrow = kernel("step", 20, 0.01)
    alike = knows_or_guesses(lambda _: 0.6)
    with_blind = world({"narrow": Chooser(narrow), "other": Chooser(guessing)})
    with_alike = world({"narrow": Chooser(narrow), "other": Chooser(alike)})
    judge(with_blind, with_alike)


@pytest.mark.control("capacity-similarity")
def test_similarity_above_chance_is_told_from_identification_alone(judge, world):
    def matching_only(distance):
        return np.where(distance == 0, 1.0, 0.001)

    matcher = world({"able": Chooser(matching_only)}, "capacity")
    judge(world({"able": Chooser(kernel("step", 20, 0.01))}), matcher)
    assert verdict(matcher, "capacity") == "reproduced with stand-ins"


@pytest.mark.control("capacity-similarity")
def test_staying_above_chance_is_not_falling_more_slowly_than_it(judge, world):
    steep = world({"able": Likelihoods(knows_or_guesses(lambda d: 0.9 / (len(d) - 1) ** 1.5))})
    judge(world({"able": Likelihoods(kernel("step", 20, 0.01))}), steep)
    assert "more slowly" in CLAIMS["capacity-similarity"].doubt(steep["capacity-similarity"])


@pytest.mark.control("capacity-ceiling")
def test_the_ceiling_holds_at_every_n_and_not_only_on_average(judge, world):
    def subject(known_of_two):
        def known(distance):
            if distance.min() == 0:
                return 0.95
            return known_of_two if len(distance) == 2 else 0.1

        return Chooser(knows_or_guesses(known))

    high = world({GEMMA: subject(0.8)})  # 0.9 with two options, but 0.41 on average
    judge(world({GEMMA: subject(0.0)}), high)
    assert verdict(high, "capacity-ceiling") == "not reproduced"


def wider_or_noisier(world, narrower, wider, width):
    """Two worlds in which Eq. 8 gives the second model the larger ball."""
    return [
        world(
            {narrower: Likelihoods(kernel("step", width, 0.005)), wider: Likelihoods(second)},
        )
        for second in (kernel("step", 4 * width, 0.005), kernel("step", width, 0.15))
    ]


@pytest.mark.control("capacity-models")
def test_a_wider_resolution_for_years_is_told_from_more_noise(judge, world):
    wider, noisier = wider_or_noisier(world, GEMMA, QWEN, 20)
    judge(wider, noisier)
    assert "with a noise floor" in CLAIMS["capacity-models"].doubt(noisier["capacity-models"])


@pytest.mark.control("colour-models")
def test_a_wider_resolution_for_colour_is_told_from_more_noise(judge, world):
    wider, noisier = wider_or_noisier(world, QWEN_VISION, GEMMA_VISION, 0.05)
    judge(wider, noisier)
    assert "with a noise floor" in CLAIMS["colour-models"].doubt(noisier["colour-models"])


@pytest.mark.control("space")
def test_a_resolution_in_space_is_told_from_lapses_at_every_distance(judge, world):
    lapsing = world({"able": Chooser(knows_or_guesses(lambda _: 0.5))})
    judge(world({"able": Chooser(kernel("exponential", 80, 0.02))}), lapsing)
    assert "left out" not in lapsing["space"].found


@pytest.mark.control("space-core")
def test_a_smaller_core_is_told_from_worse_guessing_outside_it(judge, world):
    def core(radius, known_outside=0.0):
        return Chooser(knows_or_guesses(lambda d: 1 if d.min() < radius else known_outside))

    def pair(gemma, qwen):
        return world({GEMMA_VISION: gemma, QWEN_VISION: qwen})

    smaller = pair(core(120), core(240))
    judge(smaller, pair(core(180), core(180, known_outside=0.2)))
    assert verdict(pair(core(240), core(120)), "space-core") == "not reproduced"


@pytest.mark.control("colour-capacity")
def test_theorem_3_is_told_from_lapses_that_also_fall_with_n(judge, world):
    papers_size = SetSizes(n=[4, 6, 8, 10, 12], trials=1000, seed=0)
    lapsing = world({GEMMA_VISION: Chooser(knows_or_guesses(lambda _: 0.5))}, design=papers_size)
    judge(world({"able": Likelihoods(kernel("step", 0.1, 0.001))}), lapsing)
    assert verdict(lapsing, "colour-capacity") == "not reproduced"


@pytest.mark.control("colour-kernel")
def test_confusing_near_colours_is_told_from_guessing_when_two_are_close(judge, world):
    crowded = knows_or_guesses(lambda distance: 0.9 if np.sort(distance)[1] > 0.1 else 0.1)
    guesser = world({"able": Likelihoods(crowded)})
    judge(world({"able": Likelihoods(kernel("step", 0.1, 0.05))}), guesser)
    assert "errors count equally" in CLAIMS["colour-kernel"].doubt(guesser["colour-kernel"])


@pytest.mark.control("colour-step", "colour-graded")
def test_the_shape_of_a_colour_kernel_is_told_whatever_its_width(judge, world):
    def pair(gemma, qwen):
        return world({GEMMA_VISION: Likelihoods(gemma), QWEN_VISION: Likelihoods(qwen)})

    # Gemma's is the wider kernel in both worlds, as the paper finds.
    papers = pair(kernel("step", 0.2, 0.05), kernel("exponential", 0.06, 0.05))
    exchanged = pair(kernel("exponential", 0.12, 0.05), kernel("step", 0.1, 0.05))
    judge(papers, exchanged)
    assert {verdict(exchanged, key) for key in ("colour-step", "colour-graded")} == {
        "not reproduced"
    }
