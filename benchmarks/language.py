"""Trials a second on `llm_years` with a causal model, against one `generate` call for each prompt."""

import sys

import numpy as np
import torch

from semres.models.local import Local
from semres_book.experiment import Parameters
from semres_book.language import llm_years
from semres_book.publishing import records
from timing import report, seconds


def prompt(names: list[str], years: list[int], probe: int) -> str:
    """The chapter's question."""
    births = [f"{name} was born in {year}." for name, year in zip(names, years, strict=True)]
    return f"{' '.join(births)} Who was born closest to {probe}? Answer with a single name."


recorded = records.read(records.committed("llm_years")).run["parameters"]
design = Parameters(**recorded | {"centres": 1})
subject = Local("HuggingFaceTB/SmolLM2-360M-Instruct", "likelihood", False, "cpu")
trials = llm_years.batches(design, prompt, "You are a useful chatbot assistant.")
batches = [[trial.question for trial in batch] for batch in trials]
questions = [question for batch in batches for question in batch]
subject.answer(questions[:2])  # the check of the fast way, which is made once

answers: list[np.ndarray] = []
ours = seconds(lambda: answers.extend(one for batch in batches for one in subject.answer(batch)))
sample = range(0, len(questions), 6)
encoded = [subject.encode(questions[place]) for place in sample]
baseline = (
    seconds(lambda: [subject.replies([prompt]) for prompt, _ in encoded])
    * len(questions)
    / len(sample)
)
met = report(f"{len(questions)} trials", baseline, ours, target=8)
with torch.no_grad():
    alone = [np.bincount(owner, subject.reader.plain([prompt])[0]) for prompt, owner in encoded]
error = np.abs(np.array(alone) - np.array(answers)[sample]).max()
print(f"  largest difference from unbatched probabilities: {error:.0e} (limit 1e-4)")
sys.exit(not (met and error < 1e-4))
