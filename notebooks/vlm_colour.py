# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A vision-language model among many colours
#
# Can a vision-language model pick out a colour among many? The paper finds that its large models fail
# as Theorem 3 says they must. The small model that we could run is at chance on both tasks,
# so this chapter can neither support that nor speak against it.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
models: list[str] = [
    "HuggingFaceTB/SmolVLM-256M-Instruct"
]  # Hugging Face ids, folders, served names, or simulated:RESOLUTION:NOISE
n: list[int] = [4, 6, 8, 10, 12]  # squares in the reference image [2, 16]
trials: int = 8  # reference images for each n; each serves both tasks [1, 100000]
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

page = Chapter("vlm_colour", globals())

from semres.experiments.choices import analysis, fits
from semres.experiments.vlm_colour import TASK
from semres.plots import choices as plots
from semres.plots.theme import stimuli

record = page.results(lambda kept: TASK.run(kept, page.settings))
ran, table = record.run["parameters"], record.tables["trials"]
trials, stand_ins = analysis.per_trial(table), analysis.stand_ins(ran["models"])
scale = analysis.scale(trials, ran["scoring"])
page.say(
    f"**Scale:** {scale}. The paper has two models of 7 and 12 billion parameters, and 5,000 images. **Stand-ins:** {', '.join(stand_ins) or 'none'}."
)

# %% [markdown]
# ```{admonition} The paper's claims (A.8.4; Figures 13 and 14)
#
# Identification falls with the number of squares as Eq. 8 says, with a wider resolution for Gemma than
# for Qwen. The scores of wrong colours fall with hue distance, down to a floor.
# ```
#
# ## Method
#
# The model sees $n$ lettered squares of random hues, and a second image with one square. That square
# has one of the hues, or a new one. The prompt is the paper's, with one missing word put back:

# %% tags=["hide-input"]
similar, same = (trial.question for trial in next(TASK.batches(ran | {"n": [8]})))
page.say(f"> {same.text}")

# %% tags=["hide-input", "remove-output"]
titles = [
    f"{task}: {one.options[one.distance.argmin()]}"
    for task, one in (("identify", same), ("most similar", similar))
]
page.figure("figure_13", *stimuli([*same.images(), similar.images()[1]], ["reference", *titles]))

# %% [markdown]
# ```{glue:figure} figure_13
# :alt: An image of eight lettered coloured squares, and two images of a single square each.
#
# After Figure 13: a reference image, and a query for each task with its right answer.
# ```
#
# The right letter is spread evenly over the trials, and answers are scored as in {doc}`llm_years`.

# %% tags=["hide-input"]
page.table(analysis.summary(trials, ("model", "task")))

# %% [markdown]
# ## Against chance and Theorem 3
#
# We fit $b$ to identification by least squares, as the paper does, but only for a subject that beats
# chance. Eq. 8 at $b = 1$ *is* chance, so it would fit a model that sees nothing.

# %% tags=["hide-input", "remove-output"]
fitted = {model: fits.capacity(rows) for model, rows in trials.groupby("model", sort=False)}
known = {model: fit for model, fit in fitted.items() if fit}
observed = analysis.curve(trials, ["model", "task", "n"])
page.figure("figure_14a", *plots.against_n(observed, fits.theorem_curves(known, trials.n)))

wrong = analysis.with_shares(table).query("right == 0").eval("score = share * n")
wrong["hue"] = (wrong.distance // 0.05).clip(upper=9) * 0.05 + 0.025
bins = analysis.curve(wrong, ["model", "hue"], "score")
page.figure(
    "figure_14b",
    *plots.against_distance(
        bins, "hue", "hue distance from the probe, in turns", "share of a wrong option × $n$", 1
    ),
)

# %% [markdown]
# ```{glue:figure} figure_14a
# :alt: On both tasks, accuracy scatters around the chance curve with wide intervals.
#
# After Figure 14a, with 95% intervals over reference images. The model does not leave the chance
# curve, so no theorem is drawn.
# ```
#
# ```{glue:figure} figure_14b
# :alt: The share of wrong options stays near chance at every hue distance.
#
# After Figure 14b. We show each wrong letter's share of the probability, relative to chance, where the
# paper shows its logit. A resolution would show as a fall from left to right. There is none.
# ```
#
# The table adds a step kernel with a noise floor, fitted to both tasks.

# %% tags=["hide-input"]
page.table(fits.capacities(fitted))

# %% [markdown]
# To test the analysis, we give it a **simulated subject**: no model at all, but Luce's rule with a
# known kernel, run afresh with several seeds. Eq. 8 alone mistakes its noise for a wider ball.

# %% tags=["hide-input"]
mass = 0.2  # the hues within 0.1 of a probe
page.table(fits.capacity_recovery(TASK, 0.1, 0.05, mass, n=[4, 8, 12], trials=120))

# %% [markdown]
# ## Where it breaks
#
# The task needs more than colour: the model must compare two images and bind a letter to a square.
# With so few trials, letters are balanced only roughly, and a favourite letter widens the intervals.
#
# Nothing here confirms or refutes the paper's larger models, which **have never been run by this
# book**. The paper itself (§6) claims only a finite resolution for them, and leaves the tradeoff open.
#
# ## Verdict

# %% tags=["hide-input"]
identifying = dict(list(trials[trials.task == "p_i"].groupby("model", sort=False)))
page.claim(
    "colour-capacity",
    " ".join(analysis.against_chance(model, rows) for model, rows in identifying.items())
    + "".join(
        f" Eq. 8 explains {fit.gain:.0%} of {analysis.named(model)}'s variance over $n$."
        for model, fit in known.items()
    ),
    scale,
    stand_ins,
    weakest=analysis.weakest(analysis.block_mean(rows, "lead") for rows in identifying.values()),
    worst_fit=min((fit.gain for fit in known.values()), default=0),
)
falls = {
    model: analysis.contrast(rows, "score", "distance <= 0.15", "distance > 0.15")
    for model, rows in wrong.groupby("model", sort=False)
}
page.claim(
    "colour-kernel",
    f"Near wrong colours minus far ones, in units of chance: {analysis.listed(falls, '.2f')}.",
    scale,
    stand_ins,
    weakest=analysis.weakest(falls.values()),
)
page.claim(
    "colour-models",
    scale=scale,
    stand_ins=stand_ins,
    **fits.narrower_than(known, "Qwen/Qwen2.5-VL-7B-Instruct", "google/gemma-3-12b-it"),
)
page.verdicts()

# %% [markdown]
# ## Something to try
#
# See what a subject with a resolution of a tenth of the hue circle would give.
#
# ```bash
# semres run vlm_colour -p source run -p models simulated:0.1:0.02 -p trials 500
# ```
