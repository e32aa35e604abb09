"""The phrases in which the choice chapters report a run."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from semres.labels import as_markdown, short
from semres.scoring.intervals import Estimate
from semres_book.language.analysis import beats_chance, block_mean, detectable

GEMMA, QWEN = "google/gemma-2-2b-it", "Qwen/Qwen2.5-7B-Instruct"
GEMMA_VISION, QWEN_VISION = "google/gemma-3-12b-it", "Qwen/Qwen2.5-VL-7B-Instruct"
LANGUAGE_MODELS = (GEMMA, "meta-llama/Llama-3.2-3B-Instruct", QWEN)
VISION_MODELS = (GEMMA_VISION, QWEN_VISION)
PAPERS_MODELS = (*LANGUAGE_MODELS, *VISION_MODELS)


def named(model: str) -> str:
    """The short name, for a sentence of Markdown."""
    return as_markdown(short(model))


def stand_ins(models: Iterable[str], papers_models: Collection[str] = PAPERS_MODELS) -> list[str]:
    """The short names of the models that are not the paper's."""
    return [named(model) for model in models if model not in papers_models]


def scale(trials: pd.DataFrame, scoring: str) -> str:
    """The size of a run, as a phrase."""
    return f"up to {trials.groupby('model').size().max():,} trials a model, scored by {scoring}"


def size_of_run(table: pd.DataFrame, scoring: str, papers_models: Collection[str]) -> str:
    """The scale of a run and its stand-ins, from its trial table, as Markdown."""
    size = scale(table.drop_duplicates(["model", "trial"]), scoring)
    others = ", ".join(stand_ins(table.model.unique(), papers_models)) or "none"
    return f"**Scale:** {size}. **Stand-ins:** {others}."


def listed(estimates: Mapping[str, Estimate], form: str = ".3f") -> str:
    """One estimate for each model, as a phrase."""
    return "; ".join(f"{named(model)} {estimate:{form}}" for model, estimate in estimates.items())


def against_chance(model: str, trials: pd.DataFrame) -> str:
    """Whether a model beats chance, and what a null result could have detected, as a sentence."""
    lead = block_mean(trials, "lead")
    if beats_chance(trials):
        return f"{named(model)} beats chance by {lead}."
    return (
        f"{named(model)} does not beat chance: its lead is {lead}, and this run would have detected "
        f"{detectable(trials):.3f} four times in five."
    )


def refusals(refused: pd.DataFrame) -> str:
    """Which models were not asked the longest prompts, and why; empty if all were."""
    return " ".join(
        f"{named(row.model)} was not asked from $n$ = {row.n} up. {as_markdown(row.reason)}"
        for row in refused.itertuples()
    )
