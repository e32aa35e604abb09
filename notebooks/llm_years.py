# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A language model's resolution in years
#
# Two people were born in given years. Can a language model say who was born closer to a third year?
# A small one can when that year is near a birth, and falls towards guessing when it is far from both:
# it has a resolution. Another, of about the same size, barely does the task.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
models: list[str] = [
    "google/flan-t5-base",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
]  # Hugging Face ids, folders, served names, or simulated:RESOLUTION:NOISE
gaps: list[int] = [20, 50, 100, 200]  # δx: years from the centre to each birth [1, 300]
centres: int = 8  # central years, each an independent block [1, 1000]
step: int = 25  # years between probes [1, 300]
repeats: int = 1  # pairs of names for each centre and gap [1, 100]
scoring: str = "likelihood"  # score each answer, or parse a reply {likelihood, generate}
seed: int = 0  # seed of the trials [0, 4294967295]
endpoint: str = ""  # address of an OpenAI-compatible server, such as http://localhost:8000/v1
timeout: float = 120.0  # seconds to wait for its reply [0.01, 86400]
device: str = "auto"  # where a local model runs {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("llm_years", globals())

import pandas as pd

from semres.experiments.choices import analysis, fits
from semres.experiments.llm_years import TASK
from semres.plots import choices as plots

record = page.results(lambda kept: TASK.run(kept, page.settings))
ran, table = record.run["parameters"], record.tables["trials"]
trials, stand_ins = analysis.per_trial(table), analysis.stand_ins(ran["models"])
scale = analysis.scale(trials, ran["scoring"])
page.say(
    f"**Scale:** {scale}. The paper has three models of 2 to 7 billion parameters, and about 1.9 million trials for each. **Stand-ins:** {', '.join(stand_ins) or 'none'}."
)

# %% [markdown]
# ```{admonition} The paper's claims (§5, A.8.3 and Figure 5b)
#
# Accuracy falls as the probe moves away from both births, as Luce's rule predicts for
# $g = e^{-\mu d} + \Delta$. The resolution is about 70 to 80 years.
# ```
#
# ## Method
#
# The births lie $\delta x$ before and after a random centre. The probe runs from 300 years before the
# centre to 300 after. A trial reads:

# %% tags=["hide-input"]
page.say(f"> {next(TASK.batches(ran))[0].question.text}")

# %% [markdown]
# Every question is asked twice, with the two years exchanged. A model that prefers a name or a place
# in the prompt therefore scores exactly 1/2.
#
# We take the probability that the reply begins with each name as a whole word, however many tokens
# that needs. **Accuracy** is the right name's share of the two. The paper instead generates a reply
# and looks for a name in it; `-p scoring generate` does that.
#
# The table gives the lead over chance with its 95% interval over centres, and the smallest lead that
# this run would detect four times in five. Then come the position bias, and the probability that
# went to neither name.

# %% tags=["hide-input"]
page.table(analysis.summary(trials))

# %% [markdown]
# ## Decision curves
#
# We fit $\mu$ and $\Delta$ by maximum likelihood, for each model that beats chance.

# %% tags=["hide-input", "remove-output"]
fitted = {model: fits.decay(rows) for model, rows in table.groupby("model", sort=False)}
predicted = [fit.choices(table[table.model == model]) for model, fit in fitted.items() if fit]
cells = ["model", "gap", "offset"]
observed = analysis.curve(trials, cells)
lines = (
    analysis.curve(analysis.per_trial(pd.concat(predicted)), cells) if predicted else observed[:0]
)
page.figure("figure_5b", *plots.decisions(observed, lines))

# %% [markdown]
# ```{glue:figure} figure_5b
# :alt: For flan-t5, accuracy peaks at the two birth years, dips to chance midway between them and decays away from them. SmolLM2 stays close to chance everywhere.
#
# After Figure 5b, with 95% intervals over centres. Vertical lines mark the births, and dashed curves
# are the fits. Midway between the births the answer is a tie. flan-t5 peaks at each birth and decays
# away from it. It also favours the earlier birth, which no kernel explains, and so falls below chance
# at $\delta x = 200$. SmolLM2 leans the right way mainly when the probe repeats a birth year.
# ```
#
# "Resolution" can mean the decay length $1/\mu$, or the distance $\ln(1/\Delta)/\mu$ at which the
# exponential meets the floor. The paper does not say which it means, so we give both. The second does
# not exist when $\Delta \ge 1$.

# %% tags=["hide-input"]
page.table(fits.decays(fitted, "years"))

# %% [markdown]
# To test the analysis, we give it a **simulated subject**: no model at all, but Luce's rule with a
# known kernel, run afresh with several seeds.

# %% tags=["hide-input"]
page.table(
    fits.decay_recovery(TASK, 40, 0.05, centres=8, gaps=[20, 50, 100, 200], step=25, repeats=1)
)

# %% [markdown]
# ## Where it breaks
#
# One exponential misses flan-t5's sharp peaks at $\delta x = 20$, where an exact match of digits
# counts for more than nearness. The fit takes every failure for noise, so a position bias inflates $\Delta$. A fit with
# $\Delta > 1$ describes a model that is nearly guessing, and its $1/\mu$ means little. Shares of two
# names can hide that most of the probability went elsewhere.
#
# Nothing here confirms or refutes the paper's larger models, which **have never been run by this
# book**. The paper itself (§6) claims only a finite resolution for them, and leaves the tradeoff open.
#
# ## Verdict

# %% tags=["hide-input"]
falls = {
    model: analysis.contrast(rows[rows.offset != 0], "accuracy", "nearest <= 25", "nearest >= 100")
    for model, rows in trials.groupby("model", sort=False)
}
page.claim(
    "years-falls",
    f"Accuracy within 25 years of a birth, minus that 100 or more from both: {analysis.listed(falls)}.",
    scale,
    stand_ins,
    weakest=analysis.weakest(falls.values()),
)
known = {model: fit for model, fit in fitted.items() if fit}
lengths = analysis.listed(
    {model: fit.length for model, fit in known.items() if fit.noise.value < 1}, ".0f"
)
page.claim(
    "years-scale",
    "It needs the paper's models. " * bool(stand_ins)
    + f"Here $1/\\mu$ is, in years: {lengths or 'not fitted'}.",
    scale,
    stand_ins,
    models=len(fitted),
    fitted=len(known),
    meeting=sum(
        any(one.low <= 80 and one.high >= 70 for one in (fit.length, fit.reach))
        for fit in known.values()
    ),
)
page.verdicts()

# %% [markdown]
# ## Something to try
#
# Test a large model that you serve yourself. {doc}`../guide/experiments` has the details.
#
# ```bash
# semres run llm_years --profile cpu -p scoring generate \
#     -p endpoint http://localhost:8000/v1 -p models Qwen/Qwen2.5-7B-Instruct
# ```
