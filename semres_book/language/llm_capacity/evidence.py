"""The numbers for the claims of `llm_capacity`."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from semres.scoring.intervals import Estimate
from semres_book.findings import Evidence
from semres_book.language.analysis import block_mean, difference
from semres_book.language.answers import GREEDY, Answers, leaving_out
from semres_book.language.evidence import Effect, Run, ball_mass, computed, greatest
from semres_book.language.wording import GEMMA, LANGUAGE_MODELS, QWEN, refusals


def evidence(
    tables: Mapping[str, pd.DataFrame], scoring: str, keys: Collection[str] | None = None
) -> dict[str, Evidence]:
    """The evidence on each claim, or on those in `keys`, from a run's tables and its scoring."""
    run = Run(tables, scoring, LANGUAGE_MODELS)
    without_a_list = leaving_out(run.table, "block", "list")
    dropped = without_a_list | leaving_out(run.table, "n", "n =")
    advantage = Effect(
        "Accuracy at identification minus that at similarity", _advantage, dropped | GREEDY
    )
    lead = Effect(
        "Accuracy at similarity minus chance",
        _similarity_lead,
        dropped | GREEDY | {"in the longer lists alone": _longer_lists},
        {"when it must also fall more slowly than chance": _gain_on_chance},
        must_identify=True,
    )
    # One n above the ceiling refutes "never", so no n is dropped.
    ceiling = Effect(
        "The highest accuracy at similarity, over all $n$",
        _best_similarity,
        without_a_list | GREEDY,
        must_identify=True,
        form=".2f",
    )
    claims = {
        "capacity": partial(run.every_model, advantage),
        "capacity-similarity": partial(run.every_model, lead),
        "capacity-ceiling": partial(run.every_model, ceiling, only=LANGUAGE_MODELS),
        "capacity-models": partial(run.ordered, ball_mass(dropped), narrower=GEMMA, wider=QWEN),
    }
    not_asked = refusals(tables["refused"])
    return {
        key: replace(claim, found=f"{claim.found} {not_asked}".strip())
        for key, claim in computed(claims, keys).items()
    }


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
