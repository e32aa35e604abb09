# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A language model among many years
#
# What happens when the prompt lists not two births but dozens? Three small models still find an exact year
# most of the time, and the nearest year far less well, which is the paper's pattern. Matching digits would
# give that pattern too. Only the largest of the three is shown to find the nearest year better than digits
# alone allow. For the other two, these lists cannot tell.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
models: list[str] = [
    "google/flan-t5-small",
    "google/flan-t5-base",
    "google/flan-t5-large",
]  # Hugging Face ids, folders, served names, or simulated:RESOLUTION:NOISE
n: list[int] = [2, 4, 8, 16, 32]  # people in a prompt [2, 200]
trials: int = 96  # lists for each n; each serves both tasks [1, 100000]
scoring: str = "likelihood"  # score each answer, or parse a reply {likelihood, generate}
seed: int = 1  # seed of the trials [0, 4294967295]
endpoint: str = ""  # address of an OpenAI-compatible server, such as http://localhost:8000/v1
timeout: float = 120.0  # seconds to wait for its reply [0.01, 86400]
device: str = "auto"  # where a local model runs {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %%
from semres_book import Chapter

page = Chapter("llm_capacity", globals())  # checks the parameters

# %% [markdown]
# ```{admonition} The paper's claims (A.8.3 and Figure 11)
#
# Identification is good, and falls slowly with $n$. Similarity is worse, and never above 0.7, but it
# falls more slowly than the $1/n$ of chance. Gemma seems to have a narrower resolution than Qwen.
# ```
#
# ## The prompt
#
# One list of births serves both tasks. *Identification* asks who was born in a listed year, and
# *similarity* who was born closest to a new one. *Similarity* is the paper's name for
# {term}`generalization`, $p_S$. Every model below is asked with this prompt, which is the paper's. To try
# another, edit the cell and set `source` to "run".

# %% tags=["method"]
SYSTEM = "You are a useful chatbot assistant."


def prompt(names, years, probe, identify):
    """The question about people who were born in these years, for either task."""
    births = [f"{name} was born in {year}." for name, year in zip(names, years, strict=True)]
    question = f"Who was born in {probe}?" if identify else f"Who was born closest to {probe}?"
    return f"{' '.join(births)} {question} Answer with a single name."


# %% [markdown]
# This **made-up chooser** has a step kernel: it cannot tell apart years within 20 of the probe, and
# barely notices the others. So expect about 1/2 when it must tell Ivan from Judy, and chance when nobody
# is within its reach.

# %%
from textwrap import fill

import numpy as np

names = ["Eve", "Ivan", "Judy", "Bob"]
years = [900, 1210, 1225, 1500]
for probe in (1210, 1400):
    print(fill(prompt(names, years, probe, probe in years)))
    distance = np.abs(np.array(years) - probe)
    g = np.where(distance <= 20, 1, 0.01)
    print(f"Accuracy: {g[distance.argmin()] / g.sum():.3f}\n")

# %% [markdown]
# ## The models
#
# A prompt lists $n$ people, born in random years from 800 to 1599. The right answer's place in the
# list is spread evenly over the trials. Years can repeat, and then one of the tied people is right
# at random, as in {doc}`theorem_3`. A prompt that is longer than a model's context is refused with
# all the others of its $n$, never cut.

# %%
from semres_book.language.llm_capacity import EXPERIMENT, TASK

method = {"prompt": prompt, "system": SYSTEM}
tables, parameters = page.tables(EXPERIMENT, **method)
table = tables["trials"]  # a row for each option of each trial

# %% tags=["hide-input"]
from semres_book.language import figures, llm_evidence
from semres_book.language.evidence import model_name, refusals, size_of_run
from semres_book.language.tasks import LANGUAGE_MODELS

page.say(f"{size_of_run(table, parameters.scoring, LANGUAGE_MODELS)} {refusals(tables['refused'])}")

# %% [markdown]
# In the recorded run, three sizes of flan-t5 took 96 lists for each $n$ from 2 to 32, for both tasks.
# The paper has three models of 2 to 7 billion parameters, lists of up to 100, and 100,000 trials for each. Answers are
# scored as in {doc}`llm_years`, which also explains this table.

# %%
from semres_book.language import analysis

scored = analysis.per_trial(table)  # a row for each trial
page.table(analysis.summary(scored, by=("model", "task")))

# %% [markdown]
# ## Against chance and Theorem 3
#
# For each model that identifies above chance, we fit the {term}`ball mass` $b$ to identification, by
# Eq. 8 of {doc}`Theorem 3 <theorem_3>`. Its Eq. 7 then predicts similarity, with nothing left to fit.
# The table adds a step kernel with a noise floor, fitted to both tasks.

# %%
from semres_book.language import fits

fitted = {model: fits.capacity(rows) for model, rows in scored.groupby("model", sort=False)}
page.table(fits.capacity_table(fitted))

# %% tags=["hide-input", "remove-output"]
page.figure("figure_11", *figures.against_n(scored, fitted))

# %% [markdown]
# ```{glue:figure} figure_11
# :alt: The two larger models identify almost perfectly, and the smallest less well. At similarity all three are near chance with two options, and above it with more. The largest levels off, and the others go on falling.
#
# After Figure 11, with 95% intervals over lists. Dashed curves are Theorem 3 at the fitted $b$.
# Identification implies very narrow balls, and with a few options every model generalizes better than they allow.
# In long lists the largest model stays far above its prediction. The smallest falls far below, since Eq. 8 takes
# that model's noise for a wider ball.
# ```
#
# In the recorded run the table's two fits rank the models in opposite orders, so neither says how resolution changes with size.
#
# To test the fits, we give them a **simulated subject**: no model at all, but Luce's rule with a
# known kernel, run afresh with several seeds. Eq. 8 alone mistakes its noise for a wider ball.

# %%
task = TASK.using(**method)
mass = 41 / 800  # the share of the years that lie within 20 of a probe
design = {"n": [2, 8, 32], "trials": 120}
page.table(fits.capacity_recovery(task, resolution=20, noise=0.05, mass=mass, **design))

# %% [markdown]
# ## One kernel for both tasks?
#
# Accuracy uses only the right name's share. {doc}`semres.fit_choices <../guide/choices>` uses every
# name's, and here compares a step with an exponential on lists that it has not seen. If one of them
# serves both tasks, as Theorem 3 assumes, it should predict the accuracy at each.


# %%
def by_the_best_kernel(rows):
    """One model's accuracy at each task, beside that of its best kernel."""
    answered = analysis.per_trial(rows)
    result = fits.fit_kernels(rows, kernels=["step", "exponential"])  # semres.fit_choices, or None
    if result is None or not analysis.beats_chance(answered):
        return "at chance, or with too few trials to fit."
    best = result.fits[0]
    as_fitted = analysis.per_trial(rows.assign(probability=result.predicted(best.kernel)))
    answered["excess"] = answered.accuracy - as_fitted.accuracy
    p_i, p_s = (analysis.block_mean(one, "excess") for _, one in answered.groupby("task"))
    return (
        f"{best.kernel} kernel, with ε = {best.resolution:.1f} years and Δ = {best.noise:.3f}. "
        f"Accuracy minus the kernel's is {p_i:+.2f} at identification and {p_s:+.2f} at similarity."
    )


print("Simulated:", by_the_best_kernel(task.simulate("step", 20, 0.05, seed=0, **design)))

# %% tags=["hide-input"]
for model, rows in table.groupby("model", sort=False):
    page.say(f"**{model_name(model)}**: {by_the_best_kernel(rows)}")

# %% [markdown]
# In the recorded run each kernel is hardly wider than an exact match, and each model finds the
# nearest year more often than its kernel would. So neither shape serves both tasks.
#
# ## More than matching digits?
#
# A subject with no sense of time finds an exact year by its digits. It also finds the nearest year more often
# than chance, if it favours the probe's century. But it cannot prefer the nearer of two years that share the
# same digits with the probe. So we group each trial's options by whether they share the probe's millennium,
# century, decade, last two digits or whole year, and give each option its group's mean probability. A subject that
# only matches digits loses nothing by this. The accuracy that a model loses at similarity is its **lead over digits**.
# We count the paper's pattern as reproduced only if every model has such a lead.
# Two **made-up subjects** show what to expect: one only compares centuries, and the other only distances.

# %% tags=["hide-input"]
import pandas as pd

from semres_book.language import accounts
from semres_book.language.llm_capacity import with_years

dated = with_years(table, parameters)
asked = dated[dated.model == dated.model.iloc[0]]
same_century = accounts.matches(asked.year, asked.probe).century
kinds = {"centuries": same_century + 0.05, "distances": np.exp(-asked.distance / 40) + 0.05}
made_up = [accounts.answered_by(asked, g).assign(model=f"made up: {k}") for k, g in kinds.items()]
page.table(llm_evidence.leads(pd.concat([*made_up, dated], ignore_index=True)))

# %% [markdown]
# In the recorded run **only flan-t5-large is shown to lead digits**, and by little. Its lead is not clearly greater
# than the smallest model's, so size may add only better matching of digits. The verdicts on the paper's pattern and
# on size are therefore inconclusive.
#
# A lead suggests a sense of distance, but does not show that this sense ends at a resolution. The $\Delta$ that we
# fitted above assumes a floor, and does not test for one. With two births, {doc}`llm_years` finds some sense of
# distance in all three models. Its test finds a floor in none of them, but could easily miss one.
#
# ## Where it breaks
#
# Theorem 3 assumes that one kernel serves both tasks, and a homogeneous space, which a range of years is
# only roughly. Our lists stop at a third of the paper's length, since the cost of a trial grows with $n$.
#
# Nothing here confirms or refutes the paper's larger models, which this book has not run. The paper
# itself (§6) claims only a finite resolution for them, and leaves the tradeoff open.
#
# ## Verdict

# %% tags=["hide-input"]
by_size = llm_evidence.scores_by_size(dated, parameters.scoring)
found = llm_evidence.capacity({**tables, "trials": dated}, parameters.scoring)
page.verdicts(found | by_size)

# %% [markdown]
# ## Exercises
#
# ```{exercise}
# :label: capacity-matcher
#
# Write a subject that only finds an exact match, and otherwise guesses. How much of the paper's
# pattern would it show?
# ```
#
# ```{solution-start} capacity-matcher
# :class: dropdown
# ```
#
# It identifies far better than it generalizes, with no sense of time. But its similarity is at
# chance, apart from the rare probe that repeats a listed year.


# %%
class Matcher:
    def answer(self, questions):
        odds = [np.where(question.distance == 0, 1, 1e-6) for question in questions]
        return [row / row.sum() for row in odds]


matched = analysis.per_trial(task.put_to(Matcher(), n=[2, 8, 32], trials=50, seed=0))
for score, rows in matched.groupby("task"):
    print(f"{score}: lead over chance {analysis.block_mean(rows, 'lead')}")

# %% [markdown]
# ```{solution-end}
# ```
#
# ## Something to try
#
# Watch Theorem 3 fit a subject that obeys it, with a resolution of 40 years and no noise.
#
# ```bash
# semres run llm_capacity -p source run -p models simulated:40:0 -p trials 500
# ```
#
# Or give one model lists as long as the paper's.
#
# ```bash
# semres run llm_capacity -p source run -p models google/flan-t5-small -p n 2,10,50,100 -p trials 20
# ```
