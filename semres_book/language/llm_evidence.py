"""The numbers for the claims of `llm_years` and `llm_capacity`.

Each public function gives the evidence on its claims, or only on those in `keys`.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import astuple, replace
from functools import partial

import numpy as np
import pandas as pd

from semres.labels import short
from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.findings import Evidence, Measures
from semres_book.language import accounts
from semres_book.language.analysis import beats_chance, block_mean, difference, with_shares
from semres_book.language.evidence import (
    GREEDY,
    Answers,
    Change,
    Effect,
    Models,
    Run,
    ball_mass,
    evaluate_claims,
    greatest,
    least,
    model_name,
    refusals,
    variants_of,
)
from semres_book.language.fits import as_ratio, decay, log_length_ratio, misfit
from semres_book.language.tasks import GEMMA, LANGUAGE_MODELS, QWEN

# The family of which the claims on size speak, from its smallest model to its largest.
FLAN_T5 = [f"google/flan-t5-{size}" for size in ("small", "base", "large")]
_TOO_FEW = "It needs the largest model and a smaller one, each above chance."
_PAPERS_RESOLUTION = 75  # years: the middle of its "70 to 80"
_CENTRES_AND_GAPS = {"block": "centre", "gap": "the gap"}
_OfTrials = Callable[[pd.DataFrame], Estimate]
_LISTS = {"block": "list"}
# Matching the digits of a year needs no sense of time.
_INEXACT: dict[str, Change] = {
    "without the probes that repeat a birth year": lambda answers: answers.where(
        answers.trials.nearest > 0
    )
}


def years(
    tables: Mapping[str, pd.DataFrame], scoring: str, keys: Collection[str] | None = None
) -> dict[str, Evidence]:
    """The paper's claims on pairs of births."""
    run = Run(tables["trials"], scoring, LANGUAGE_MODELS)
    matched = tables.get("matched", tables["trials"][:0])
    shape = Effect(
        "The share of the curves' repeatable variance that the best such kernel misses",
        lambda answers: misfit(answers.table).share,
        _CENTRES_AND_GAPS,
        _INEXACT,
        {"with both sides pooled": lambda answers: misfit(answers.table, pool_sides=True).share},
        form=".0%",
    )
    scale = Effect(
        f"How many years the fitted resolution lies from {_PAPERS_RESOLUTION}, by the closer of "
        "its two definitions",
        _from_papers_resolution,
        _CENTRES_AND_GAPS,
        form=".0f",
    )
    claims = {
        "years-falls": partial(run.every_model, _fall_with_distance(matched)),
        "years-shape": partial(run.every_model, shape),
        "years-scale": partial(run.every_model, scale, only=LANGUAGE_MODELS),
    }
    return evaluate_claims(claims, keys)


def time_or_digits(matched: pd.DataFrame, scoring: str) -> dict[str, Evidence]:
    """Our claims on the matched design. Every model counts: one that only matches digits is at chance here."""
    if matched.empty:
        return {}
    run = Run(matched.assign(crossing=accounts.crossing(matched)), scoring, FLAN_T5)

    def evidence(label: str, effect: _OfTrials, checks: Mapping[str, _OfTrials]) -> Evidence:
        def measures(models: Models, effect: _OfTrials = effect) -> Measures:
            return {"greatest": greatest(effect(answers.trials) for answers in models.values())}

        each = (f"{model_name(name)} {effect(one.trials):z.3f}" for name, one in run.models.items())
        variants = variants_of(run.models, {"block": "set"}, GREEDY, measures)
        variants |= {name: measures(run.models, other) for name, other in checks.items()}
        found = f"{label}: {'; '.join(each)}."
        return Evidence.of(found, run.scale, [], measures(run.models), variants)

    return {
        "years-century": evidence(
            "Accuracy when the farther birth crosses a century, minus that when the nearer one does",
            accounts.century_effect,
            {"net of a liking for mid-century years": accounts.century_effect_net_of_liking},
        ),
        "years-distance": evidence(
            "Accuracy minus chance when neither birth crosses a century, or both do",
            accounts.distance_effect,
            {},
        ),
    }


def _fall_with_distance(matched: pd.DataFrame) -> Effect:
    """How much more accurate a model is near a birth than far from both."""

    def lead_of_floor(answers: Answers) -> Estimate:
        """How far the lead of the best account with a floor passes a negligible one."""
        own = matched[matched.model.isin(answers.table.model[:1])]
        losses = accounts.held_out_losses(accounts.both_designs(answers.table, own))
        lead = accounts.lead(losses, "a floor")
        return Estimate(*np.subtract(astuple(lead), accounts.NEGLIGIBLE))

    return Effect(
        "Accuracy within 25 years of a birth, minus that 100 or more from both",
        partial(_fall, near=25, far=100),
        _CENTRES_AND_GAPS,
        _INEXACT | GREEDY,
        {
            "with near and far divided at 50 years": partial(_fall, near=50, far=51),
            "when a floor must predict better than digits and a decay with no floor": lead_of_floor,
        },
    )


def _fall(answers: Answers, near: int, far: int) -> Estimate:
    """Accuracy up to `near` years from a birth, minus that from `far` on, without the ties."""
    trials = answers.trials[answers.trials.offset != 0]
    return difference(trials, "accuracy", trials.nearest <= near, trials.nearest >= far)


def _from_papers_resolution(answers: Answers) -> Estimate:
    """The paper may mean 1/μ or ln(1/Δ)/μ, so the one that comes closer is taken."""
    fit = decay(answers.table)
    if fit is None or fit.noise.value >= 1:  # nearly guessing, so that 1/μ means little
        return UNKNOWN
    distances = []
    for reading in (fit.length, fit.reach):
        value, low, high = np.array([reading.value, reading.low, reading.high]) - _PAPERS_RESOLUTION
        distances.append(Estimate(abs(value), np.max([low, -high, 0]), np.max([-low, high])))
    return least(distances)


def capacity(
    tables: Mapping[str, pd.DataFrame], scoring: str, keys: Collection[str] | None = None
) -> dict[str, Evidence]:
    """The paper's claims on lists of births. The trials need the columns of `with_years`."""
    run = Run(tables["trials"], scoring, LANGUAGE_MODELS)
    lists_and_n = _LISTS | {"n": "n ="}
    digits = {"when it must find the nearest year better than matching digits would": _over_digits}
    advantage = Effect(
        "Accuracy at identification minus that at similarity",
        _advantage,
        lists_and_n,
        GREEDY,
        digits,
    )
    lead = Effect(
        "Accuracy at similarity minus chance",
        _similarity_lead,
        lists_and_n,
        GREEDY | {"in the longer lists alone": _longer_lists},
        {"when it must also fall more slowly than chance": _gain_on_chance} | digits,
        must_identify=True,
    )
    # One n above the ceiling refutes "never", so no n is dropped.
    ceiling = Effect(
        "The highest accuracy at similarity, over all $n$",
        _best_similarity,
        _LISTS,
        GREEDY,
        must_identify=True,
        form=".2f",
    )
    claims = {
        "capacity": partial(run.every_model, advantage),
        "capacity-similarity": partial(run.every_model, lead),
        "capacity-ceiling": partial(run.every_model, ceiling, only=LANGUAGE_MODELS),
        "capacity-models": partial(run.ordered, ball_mass(lists_and_n), narrower=GEMMA, wider=QWEN),
    }
    not_asked = refusals(tables["refused"])
    return {
        key: replace(claim, found=f"{claim.found} {not_asked}".strip())
        for key, claim in evaluate_claims(claims, keys).items()
    }


def leads(table: pd.DataFrame) -> pd.DataFrame:
    """A row of text for each subject of `capacity`, with the numbers of its first two claims."""
    columns = {
        "identification minus similarity": _advantage,
        "similarity minus chance": _similarity_lead,
        "lead over digits": _over_digits,
    }
    subjects = {short(name): Answers.of(rows) for name, rows in table.groupby("model", sort=False)}
    return pd.DataFrame(
        {"subject": name} | {label: f"{lead(answers):z.3f}" for label, lead in columns.items()}
        for name, answers in subjects.items()
    )


def _over_digits(answers: Answers) -> Estimate:
    return block_mean(_gains_on_digits(answers), "gain")


def _gains_on_digits(answers: Answers) -> pd.DataFrame:
    """Each similarity trial's accuracy, minus what it would be if only shared digits counted.

    Options that share the same digits with the probe then get equal shares of what they got together.
    """
    options = with_shares(answers.table[answers.table.task == "p_s"])
    shared = accounts.matches(options.year, options.probe).set_axis(options.index)
    alike = options.share.groupby([options.trial, *(shared[digits] for digits in shared)])
    gain = options.right * (options.share - alike.transform("mean"))
    return gain.groupby([options.block, options.trial]).sum(min_count=1).reset_index(name="gain")


def _advantage(answers: Answers) -> Estimate:
    trials = answers.trials
    return difference(trials, "accuracy", trials.task == "p_i", trials.task == "p_s")


def _similarity_lead(answers: Answers) -> Estimate:
    return block_mean(answers.trials[answers.trials.task == "p_s"], "lead")


def _gain_on_chance(answers: Answers) -> Estimate:
    """Accuracy as a multiple of chance, in the longer lists minus in the shorter."""
    trials = answers.trials[answers.trials.task == "p_s"]
    longer = trials.n > trials.n.median()
    return difference(trials.assign(times=trials.accuracy * trials.n), "times", longer, ~longer)


def _best_similarity(answers: Answers) -> Estimate:
    similarity = answers.trials[answers.trials.task == "p_s"]
    return greatest(block_mean(rows, "accuracy") for _, rows in similarity.groupby("n"))


def _longer_lists(answers: Answers) -> Answers:
    return answers.where(answers.trials.n >= answers.trials.n.median())


def resolution_by_size(pairs: pd.DataFrame, scoring: str) -> dict[str, Evidence]:
    """Our claim on size, from a trial table of `llm_years`. Other models than FLAN_T5 give none."""
    if list(pairs.model.unique()) != FLAN_T5:
        return {}
    return {"sizes-wider": _wider(Run(pairs, scoring, FLAN_T5))}


def scores_by_size(lists: pd.DataFrame, scoring: str) -> dict[str, Evidence]:
    """As `resolution_by_size`, from a trial table of `llm_capacity` after `with_years`."""
    if list(lists.model.unique()) != FLAN_T5:
        return {}
    asked_of_all = lists[lists.n <= lists.groupby("model").n.max().min()]
    return {"sizes-scores": _both_scores(Run(asked_of_all, scoring, FLAN_T5))}


def _smallest_and_largest(run: Run) -> Models:
    """The smallest model that beats chance, and then the largest; neither unless both do."""
    above_chance = [model for model, answers in run.models.items() if beats_chance(answers.trials)]
    if len(above_chance) < 2 or above_chance[-1] != FLAN_T5[-1]:
        return {}
    return {model: run.models[model] for model in (above_chance[0], above_chance[-1])}


def _wider(run: Run) -> Evidence:
    compared = _smallest_and_largest(run)
    if not compared:
        return Evidence.of(_TOO_FEW, run.scale, [], {"log_ratio": UNKNOWN})
    small, large = compared.values()
    log_ratio = partial(log_length_ratio, small.table, large.table)
    whole, without_one = log_ratio()
    changed = {
        name: log_length_ratio(change(small).table, change(large).table)[0]
        for name, change in _INEXACT.items()
    }
    changed["when the fit allows for a position bias"] = log_ratio(position_bias=True)[0]
    variants = changed | {"with a Gaussian kernel": log_ratio("gaussian")[0]}
    # A refit is a point, so it takes the whole run's interval with it.
    for group, shift in enumerate(without_one - whole.value):
        moved = Estimate(whole.value + shift, whole.low + shift, whole.high + shift)
        variants[f"without centre {group}"] = moved
    smaller, larger = map(model_name, compared)
    others = ", and ".join(f"{as_ratio(one):.2f} {name}" for name, one in changed.items())
    return Evidence.of(
        f"The decay length of {larger} is {as_ratio(whole):.2f} times that of {smaller}. "
        f"The ratio is {others}.",
        run.scale,
        [],
        {"log_ratio": whole},
        {name: {"log_ratio": estimate} for name, estimate in variants.items()},
    )


def _both_scores(run: Run) -> Evidence:
    compared = _smallest_and_largest(run)
    if not compared:
        return Evidence.of(_TOO_FEW, run.scale, [], {"least": UNKNOWN})

    def measures(models: Models) -> Measures:
        return {"least": least(_gains(*models.values()))}

    smaller, larger = map(model_name, compared)
    similarity, identification = _gains(*compared.values())
    beyond_digits = _rise("gain", *map(_gains_on_digits, compared.values()))
    found = (
        f"From {smaller} to {larger}, accuracy changes by {similarity:+.2f} at similarity and by "
        f"{identification:+.2f} at identification. The lead over digits changes by {beyond_digits:+.3f}."
    )
    variants = variants_of(compared, _LISTS, GREEDY, measures) | {
        "when the lead over digits must rise too": {"least": least([beyond_digits, identification])}
    }
    return Evidence.of(found, run.scale, [], measures(compared), variants)


def _gains(small: Answers, large: Answers) -> list[Estimate]:
    """The larger model's accuracy minus the smaller's, at similarity and at identification."""
    return [
        _rise("accuracy", *(one.trials[one.trials.task == task] for one in (small, large)))
        for task in ("p_s", "p_i")
    ]


def _rise(column: str, small: pd.DataFrame, large: pd.DataFrame) -> Estimate:
    """A column's mean over the larger model's trials, minus that over the smaller's."""
    trials = pd.concat([small, large], ignore_index=True)
    is_large = trials.index.to_series() >= len(small)
    return difference(trials, column, is_large, ~is_large)
