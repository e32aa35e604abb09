"""Made-up subjects take the real trials, some of them under the names of the paper's models."""

import numpy as np
import pandas as pd
import pytest

from choosers import (
    MATCHED,
    TASKS,
    Chooser,
    Likelihoods,
    guessing,
    kernel,
    knows_or_guesses,
    run_tables,
)
from semres_book.language import accounts, llm_evidence
from semres_book.language.analysis import block_mean, per_trial
from semres_book.language.llm_capacity import with_years
from semres_book.language.tasks import GEMMA, QWEN
from semres_book.publishing import claims
from semres_book.vision import evidence as vision_evidence
from semres_book.vision import head
from semres_book.vision.published import VISION_MODELS
from settings import method, parameters, values

CLAIMS = claims.load()
GEMMA_VISION, QWEN_VISION = VISION_MODELS
LISTS = {"n": [2, 8, 32], "trials": 100, "seed": 0}


def on_lists(tables, scoring, keys):
    trials = with_years(tables["trials"], parameters("llm_capacity", **LISTS))
    return llm_evidence.capacity(tables | {"trials": trials}, scoring, keys)


CHAPTERS = {  # each one's evidence, and the design that its subjects take
    "llm_years": (llm_evidence.years, values("llm_years")),
    "llm_capacity": (on_lists, LISTS),
    "vlm_space": (vision_evidence.space, {"blocks": 100, "seed": 0}),
    "vlm_colour": (vision_evidence.colour, values("vlm_colour", trials=100)),
}


@pytest.fixture
def world(request):
    """The evidence on the test's claims, and on `others`, from these subjects' answers."""
    keys = request.node.get_closest_marker("control").args
    chapter = CLAIMS[keys[0]].chapter
    evidence, usual_design = CHAPTERS[chapter]

    def run(subjects, *others, design=usual_design):
        tables = run_tables(TASKS[chapter], design, subjects)
        return evidence(tables, "likelihood", [*keys, *others])

    return run


def verdict(evidence, key):
    return CLAIMS[key].verdict(evidence[key])


def matching_digits(distance):
    return np.where(distance == 0, 1.0, 0.05)


@pytest.mark.control("years-falls")
def test_a_resolution_is_told_from_matching_digits_and_from_lapses(judge, world):
    resolution = world(
        {"able": Likelihoods(kernel("exponential", 40, 0.05)), "blind": Chooser(guessing)}
    )
    assert "blind does not beat chance" in resolution["years-falls"].found
    for odds in (matching_digits, knows_or_guesses(lambda _: 0.6)):
        no_resolution = world({"able": Likelihoods(odds)})
        assert "left out" not in no_resolution["years-falls"].found
        judge(resolution, no_resolution)


def answering(chapter, similarity):
    """A run in which one subject takes the chapter's trials, by `similarity(matches, distance)`."""
    rng = np.random.default_rng(0)

    def answered(table):
        if chapter == "llm_years":
            matches = accounts.matches_in(table)
        else:
            years = with_years(table, parameters(chapter, **LISTS))
            matches = accounts.matches(years.year, years.probe)
        jitter = rng.lognormal(0, 0.3, len(table))
        return accounts.answered_by(table, similarity(matches, table.distance) * jitter)

    tasks = {"trials": TASKS[chapter]} | ({"matched": MATCHED} if chapter == "llm_years" else {})
    run = {
        name: run_tables(task, CHAPTERS[chapter][1], {"able": Chooser(guessing)})
        for name, task in tasks.items()
    }
    return run["trials"] | {name: answered(tables["trials"]) for name, tables in run.items()}


KINDS = {  # of subject, by what its similarity is made of
    "distance, a floor": lambda same, d: np.exp(-d / 40) + 0.05,
    "distance": lambda same, d: 1 / (1 + d / 20),
    "digits": lambda same, d: (
        0.05 + 0.05 * same.millennium + same.century + same.decade + 30 * same.year
    ),
    "digits, distance": lambda same, d: (1 + 3 * same.century) / (1 + d / 20),
    "digits, distance, a floor": lambda same, d: (1 + 3 * same.century) * (np.exp(-d / 40) + 0.05),
}


def test_planted_subjects_of_each_kind_are_named_rightly():
    runs = {kind: answering("llm_years", g) for kind, g in KINDS.items()}
    subjects = [
        accounts.both_designs(run["trials"], run["matched"]).assign(model=kind)
        for kind, run in runs.items()
    ]
    assert accounts.compare(pd.concat(subjects, ignore_index=True))[1][
        "shown to matter"
    ].tolist() == [*KINDS]


def on_matched_sets(kind, likes_mid_century=0):
    """A noisy subject, which also likes some years and the first place, takes the matched design."""
    table = MATCHED.put_to(Chooser(guessing), **values("llm_years"))
    rng = np.random.default_rng(0)
    year = accounts.births(table)
    liking = np.exp(-abs(year - 1500) / 300 - table.position + rng.normal(0, 0.5, len(table)))
    liking *= np.exp(-likes_mid_century * abs(year % 100 - 49.5) / 50)
    similarity = KINDS[kind](accounts.matches_in(table), table.distance) * liking
    return llm_evidence.time_or_digits(accounts.answered_by(table, similarity), "likelihood")


@pytest.mark.control("years-century")
def test_an_effect_of_the_century_is_told_from_any_kernel_of_distance(judge):
    judge(on_matched_sets("digits, distance"), on_matched_sets("distance, a floor"))


@pytest.mark.control("years-century")
def test_an_effect_of_the_century_is_told_from_liking_mid_century_years_whatever_the_probe(judge):
    liking = on_matched_sets("distance", likes_mid_century=1)
    judge(on_matched_sets("digits", likes_mid_century=1), liking)
    assert "net of a liking" in CLAIMS["years-century"].doubt(liking["years-century"])


@pytest.mark.control("years-distance")
def test_a_sense_of_distance_is_told_from_matching_digits(judge):
    judge(on_matched_sets("digits, distance"), on_matched_sets("digits"))


@pytest.mark.control("years-falls")
@pytest.mark.parametrize("rival", ["digits", "distance", "digits, distance"])
def test_a_fall_that_needs_no_floor_is_not_a_resolution(judge, rival):
    floor, none = (
        llm_evidence.years(answering("llm_years", KINDS[kind]), "likelihood", ["years-falls"])
        for kind in ("digits, distance, a floor", rival)
    )
    judge(floor, none)
    assert none["years-falls"].measures["least_low"] > 0  # its accuracy does fall


@pytest.mark.control("capacity", "capacity-similarity")
def test_the_papers_pattern_among_many_years_is_not_credited_to_matching_digits(judge):
    keys = ["capacity", "capacity-similarity"]
    resolution, digits = (
        on_lists(answering("llm_capacity", KINDS[kind]), "likelihood", keys)
        for kind in ("distance, a floor", "digits")
    )
    judge(resolution, digits)
    assert all(digits[key].measures["least_low"] > 0 for key in keys)  # it does show the pattern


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
    assert "matching digits" in CLAIMS["capacity"].doubt(matcher["capacity"])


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

    smaller = pair(core(160), core(320))
    judge(smaller, pair(core(240), core(240, known_outside=0.2)))
    judge(smaller, pair(core(240, known_outside=0.4), core(240)))
    assert verdict(pair(core(320), core(160)), "space-core") == "not reproduced"


@pytest.mark.control("colour-capacity")
def test_theorem_3_is_told_from_lapses_that_also_fall_with_n(judge, world):
    papers_size = values("vlm_colour", trials=1000)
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


def family(*odds):
    """Made-up sizes of flan-t5 take the recorded trials. If two are given, the smallest guesses."""
    odds = [guessing, *odds][-3:]
    sizes = {
        model: Likelihoods(one, seed=seed)
        for seed, (model, one) in enumerate(zip(llm_evidence.FLAN_T5, odds, strict=True))
    }
    table = run_tables(TASKS["llm_years"], values("llm_years"), sizes)["trials"]
    return llm_evidence.resolution_by_size(table, "likelihood")


def exponential(length, noise):
    return kernel("exponential", length, noise)


@pytest.mark.control("sizes-wider")
def test_a_wider_kernel_is_told_from_a_less_noisy_one_which_also_reaches_further(judge):
    wider = family(exponential(30, 0.2), exponential(45, 0.2))
    found = wider["sizes-wider"]
    assert found.measures["log_ratio_low"] < np.log(1.5) < found.measures["log_ratio_high"]
    assert "times that of flan-t5-base." in found.found
    judge(wider, family(exponential(30, 0.4), exponential(30, 0.02)))
    narrower = family(exponential(45, 0.2), exponential(30, 0.2))
    assert verdict(narrower, "sizes-wider") == "not reproduced"
    alone = family(guessing, exponential(30, 0.2))
    assert verdict(alone, "sizes-wider") == "inconclusive"


def sizes_on_lists(smaller, larger):
    """Made-up sizes of flan-t5 take the lists. The smallest guesses."""
    kinds = [lambda same, d: 1 + 0 * d, smaller, larger]
    tables = [
        answering("llm_capacity", kind)["trials"].assign(model=model)
        for model, kind in zip(llm_evidence.FLAN_T5, kinds, strict=True)
    ]
    lists = with_years(pd.concat(tables, ignore_index=True), parameters("llm_capacity", **LISTS))
    return llm_evidence.scores_by_size(lists, "likelihood")


def decay(length, floor):
    return lambda same, d: np.exp(-d / length) + floor


@pytest.fixture(scope="module")
def better_with_size():
    return sizes_on_lists(decay(60, 2), decay(60, 0.02))


@pytest.mark.control("sizes-scores")
def test_a_rise_in_both_scores_is_told_from_a_trade_of_one_for_the_other(judge, better_with_size):
    traded = sizes_on_lists(decay(5, 0.05), decay(60, 0.01))
    judge(better_with_size, traded)
    assert verdict(traded, "sizes-scores") == "not reproduced"


@pytest.mark.control("sizes-scores")
def test_a_rise_in_both_scores_is_not_credited_to_better_digit_matching(judge, better_with_size):
    digits = sizes_on_lists(lambda same, d: KINDS["digits"](same, d) + 2, KINDS["digits"])
    judge(better_with_size, digits)
    assert digits["sizes-scores"].measures["least_low"] > 0  # both scores do rise


def test_models_that_are_not_the_family_give_no_evidence_on_size():
    table = TASKS["llm_capacity"].simulate("step", 20, 0.05, n=[2], trials=4, seed=0)
    assert llm_evidence.resolution_by_size(table, "likelihood") == {}
    assert llm_evidence.scores_by_size(table, "likelihood") == {}


def tokens_that_know(distances, even_if_blank=False):
    """Each token is noise enough to memorise a trial by, and an angle from the probe's."""
    rng = np.random.default_rng(0)

    def angles(scene):
        is_blank = scene.images()[0].getextrema() == ((255, 255),) * 3
        known = 0 * scene.distance if is_blank and not even_if_blank else distances(scene)
        return np.append(0, known) + rng.uniform(0, 7)

    def read(scenes):
        return [
            np.column_stack([np.cos(angle), np.sin(angle), rng.normal(0, 0.02, (len(angle), 40))])
            for angle in map(angles, scenes)
        ]

    return read


@pytest.mark.control("head-does-tasks")
def test_a_head_that_sees_is_told_from_one_that_memorises_or_needs_no_image(judge):
    """Made-up tokens stand in for the encoder's, and go through the real training and test."""
    small = parameters("vlm_colour", encoder="made up", steps=30, n=[4], trials=32, width=8)
    rng = np.random.default_rng(1)

    def true_distances(scene):
        return 3 * scene.distance / scene.distance.max()

    seeing, memorising, told = (
        head.train_and_test(TASKS["vlm_colour"], read, method("vlm_colour").logits, small)
        for read in (
            tokens_that_know(true_distances),
            tokens_that_know(lambda scene: rng.uniform(0, 3, len(scene.distance))),
            tokens_that_know(true_distances, even_if_blank=True),
        )
    )
    memorised = memorising["leads"].query("taught == 'right answers' and images == 'training'")
    assert (memorised.low > 0.3).all()
    assert (told["leads"].query("taught == 'right answers'").low > 0).all()
    for rival in (memorising, told):
        judge(vision_evidence.head(seeing), vision_evidence.head(rival))


def test_a_liking_for_the_ends_of_centuries_is_not_taken_for_digits_or_a_floor():
    table = answering("llm_years", KINDS["distance"])["trials"]
    liking = np.exp(abs(accounts.births(table) % 100 - 49.5) / 50)
    _, leads = accounts.compare(accounts.answered_by(table, table.probability * liking))
    assert leads["shown to matter"].tolist() == ["distance"]


def test_comparing_the_last_two_digits_cannot_tell_births_that_are_whole_centuries_apart():
    table = answering("llm_years", KINDS["distance"])["trials"]
    apart = abs(accounts.births(table) % 100 - (table.centre + table.offset) % 100)
    answers = accounts.answered_by(table, 1 / (1 + apart / 20))
    assert per_trial(answers).lead.abs().max() > 0.1
    assert per_trial(accounts.whole_centuries_apart(answers)).lead.abs().max() < 1e-9


@pytest.mark.parametrize("kind, leads", [("digits", False), ("distance", True)])
def test_only_a_sense_of_distance_tells_births_that_are_whole_centuries_apart(kind, leads):
    trials = per_trial(
        accounts.whole_centuries_apart(answering("llm_years", KINDS[kind])["trials"])
    )
    assert (block_mean(trials, "lead").low > 0.01) == leads
