"""The numbers for the claim of `vlm_head`."""

from collections.abc import Mapping

import pandas as pd

from semres.scoring.intervals import Estimate
from semres_book.findings import Evidence
from semres_book.language.analysis import block_mean
from semres_book.language.answers import GREEDY, Answers, leaving_out
from semres_book.language.evidence import least
from semres_book.vision.vlm_head.experiment import TASKS, by_question


def evidence(tables: Mapping[str, pd.DataFrame]) -> dict[str, Evidence]:
    """Whether the head beats chance on fresh images, at each of the three questions."""
    answers = [Answers.of(tables[task]) for task in TASKS]
    leads = _leads(answers)
    changes = leaving_out(tables["colour"], "block", "block") | GREEDY
    variants = {
        name: {"least": least(_leads([change(some) for some in answers]).values())}
        for name, change in changes.items()
    }
    found = "; ".join(f"{question} {lead}" for question, lead in leads.items())
    return {
        "head-does-tasks": Evidence.of(
            f"Its lead over chance on fresh images: {found}.",
            f"{sum(len(some.trials) for some in answers):,} fresh trials, one head for each task",
            [],
            {"least": least(leads.values())},
            variants,
        )
    }


def _leads(answers: list[Answers]) -> dict[str, Estimate]:
    return {
        question: block_mean(trials, "lead")
        for some in answers
        for question, trials in by_question(some.table).items()
    }
