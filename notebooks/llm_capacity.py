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
# What happens when the prompt lists not two births but dozens? One small model still
# finds an exact year almost perfectly, and the nearest year far less well, which is the paper's
# pattern. Another is at chance on both tasks.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
models: list[str] = [
    "google/flan-t5-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]  # Hugging Face ids, folders, served names, or simulated:RESOLUTION:NOISE
n: list[int] = [2, 4, 8, 16, 32, 56, 100]  # people in a prompt [2, 200]
trials: int = 20  # lists for each n; each serves both tasks [1, 100000]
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

page = Chapter("llm_capacity", globals())

from semres.experiments.choices import analysis, fits
from semres.experiments.llm_capacity import TASK
from semres.labels import as_markdown
from semres.plots import choices as plots

record = page.results(lambda kept: TASK.run(kept, page.settings))
ran, table = record.run["parameters"], record.tables["trials"]
trials, stand_ins = analysis.per_trial(table), analysis.stand_ins(ran["models"])
scale = analysis.scale(trials, ran["scoring"])
page.say(
    f"**Scale:** {scale}. The paper has three models of 2 to 7 billion parameters, and 100,000 trials for each. **Stand-ins:** {', '.join(stand_ins) or 'none'}."
)

# %% [markdown]
# ```{admonition} The paper's claims (A.8.3 and Figure 11)
#
# Identification is good, and falls slowly with $n$. Similarity is worse, but stays well above $1/n$.
# Gemma seems to have a narrower resolution than Qwen.
# ```
#
# ## Method
#
# A prompt lists $n$ people, born in random years from 800 to 1599. It then asks who was born closest
# to another random year, or who was born in one of the listed years. Answers are scored as in
# {doc}`llm_years`.
#
# The right answer's place in the list is spread evenly over the trials. Years can repeat, and then
# one of the tied people is right at random, as in {doc}`theorem_3`. A prompt that is longer than a
# model's context is refused with all the others of its $n$, never cut.

# %% tags=["hide-input"]
for row in record.tables["refused"].itertuples():
    page.say(
        f"**{analysis.named(row.model)}** was not asked from $n$ = {row.n} up. {as_markdown(row.reason)}"
    )
page.table(analysis.summary(trials, ("model", "task")))

# %% [markdown]
# ## Against chance and Theorem 3
#
# For each model that identifies above chance, we fit the ball mass $b$ of Eq. 8 to identification.
# Eq. 7 then predicts similarity, with nothing left to fit.

# %% tags=["hide-input", "remove-output"]
fitted = {model: fits.capacity(rows) for model, rows in trials.groupby("model", sort=False)}
known = {model: fit for model, fit in fitted.items() if fit}
observed = analysis.curve(trials, ["model", "task", "n"])
page.figure("figure_11", *plots.against_n(observed, fits.theorem_curves(known, trials.n)))

# %% [markdown]
# ```{glue:figure} figure_11
# :alt: flan-t5 identifies almost perfectly up to 32 options, and its similarity accuracy falls slowly, above chance. SmolLM2 follows the chance curve on both tasks.
#
# After Figure 11, with 95% intervals over lists. Dashed curves are Theorem 3 at the fitted $b$.
# flan-t5's identification implies a very narrow ball. With a few options it generalizes better than
# so narrow a step allows. SmolLM2 lies on the chance curve, and gets no fit.
# ```
#
# The table adds a step kernel with a noise floor, fitted to both tasks.

# %% tags=["hide-input"]
page.table(fits.capacities(fitted))

# %% [markdown]
# To test the analysis, we give it a **simulated subject**: no model at all, but Luce's rule with a
# known kernel, run afresh with several seeds. Eq. 8 alone mistakes its noise for a wider ball.

# %% tags=["hide-input"]
mass = 41 / 800  # the years within 20 of a probe
page.table(fits.capacity_recovery(TASK, 20, 0.05, mass, n=[2, 8, 32], trials=120))

# %% [markdown]
# ## Where it breaks
#
# Identification can be done by matching digits, with no sense of time at all. Theorem 3 assumes that
# one kernel serves both tasks, and a homogeneous space, which a range of years is only roughly. With
# few lists, a place in a long list is right at most once, so a position bias adds noise.
#
# Nothing here confirms or refutes the paper's larger models, which **have never been run by this
# book**. The paper itself (§6) claims only a finite resolution for them, and leaves the tradeoff open.
#
# ## Verdict

# %% tags=["hide-input"]
over, above = {}, {}
for model, rows in trials.groupby("model", sort=False):
    over[model] = analysis.contrast(rows, "accuracy", "task == 'p_i'", "task == 'p_s'")
    above[model] = analysis.block_mean(rows[rows.task == "p_s"], "lead")
page.claim(
    "capacity",
    f"Identification minus similarity: {analysis.listed(over)}. Similarity minus chance: {analysis.listed(above)}.",
    scale,
    stand_ins,
    weakest=analysis.weakest([*over.values(), *above.values()]),
)
page.claim(
    "capacity-models",
    scale=scale,
    stand_ins=stand_ins,
    **fits.narrower_than(known, "google/gemma-2-2b-it", "Qwen/Qwen2.5-7B-Instruct"),
)
page.verdicts()

# %% [markdown]
# ## Something to try
#
# Watch Theorem 3 fit a subject that obeys it, with a resolution of 40 years and no noise.
#
# ```bash
# semres run llm_capacity -p source run -p models simulated:40:0 -p trials 500
# ```
