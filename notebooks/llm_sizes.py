# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does a larger model see further?
#
# We ask a language model which of two people was born closer to a given year. Does it tell more
# distant years apart as it grows? We found no sign of it in the one family that we asked:
# the middle of three sizes is the most accurate, and the largest still falls towards
# guessing far from both births. The paper's kernel fits all three poorly, so their resolutions are only rough.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
models: list[str] = [
    "google/flan-t5-small",
    "google/flan-t5-base",
    "google/flan-t5-large",
]  # from the smallest to the largest: Hugging Face ids, folders, served names, or simulated:RESOLUTION:NOISE
gaps: list[int] = [20, 50, 100, 200]  # δx: years from the centre to each birth [1, 300]
centres: int = 10  # central years, each an independent block [1, 1000]
step: int = 60  # years between probes [1, 300]
repeats: int = 1  # pairs of names for each centre and gap [1, 100]
n: list[int] = [2, 4, 8]  # people in a list [2, 200]
trials: int = 24  # lists for each n; each serves both tasks [1, 100000]
scoring: str = "likelihood"  # score each answer, or parse a reply {likelihood, generate}
seed: int = 0  # seed of the trials [0, 4294967295]
endpoint: str = ""  # address of an OpenAI-compatible server, such as http://localhost:8000/v1
timeout: float = 120.0  # seconds to wait for its reply [0.01, 86400]
device: str = "auto"  # where a local model runs {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres_book.publishing.chapter import Chapter

page = Chapter("llm_sizes", globals())

from semres_book.language import wording
from semres_book.language.figures import against_n
from semres_book.language.llm_sizes import figures
from semres_book.language.llm_sizes.evidence import evidence

# isort: split

# %% [markdown]
# ```{admonition} Our questions
#
# The paper compares models of different families. We hold the family fixed, and compare its largest
# model with the smallest that beats chance.
#
# 1. **Is its resolution wider?**
# 2. **Does it still do worse far from both births?**
# 3. **Do generalization and identification both rise?**
# ```
#
# ## Two subjects on the same trials
#
# These **simulated subjects** are no models, but choices drawn by Luce's rule. One has twice the
# other's decay length, so expect a ratio near 2. Both take the trials of {doc}`llm_years`. For the
# interval we leave out each central year from both at once, so that a hard centre counts for neither.

# %%
import numpy as np

import semres
from semres.scoring.intervals import jackknife_error, t_interval
from semres_book.language.llm_years.experiment import TASK

design = {"gaps": [20, 50, 100, 200], "centres": 20, "step": 30, "repeats": 1, "seed": 0}


def fitted(length, noise):
    trials = TASK.simulate(length, noise, **design)
    return semres.fit_choices(trials, kernels=["exponential"], position_bias=False).fits[0]


def ratio(small, large):
    without_one = np.log(large.replicates[:, 0] / small.replicates[:, 0])  # a value for each centre
    whole = np.log(large.resolution / small.resolution)
    log_ratio = t_interval(whole, jackknife_error(without_one), len(without_one))
    value, low, high = np.exp([log_ratio.value, log_ratio.low, log_ratio.high])
    return f"{value:.2f} times, with the interval {low:.2f} to {high:.2f}"


narrow = fitted(length=30, noise=0.1)
print("The decay length is", ratio(narrow, fitted(length=60, noise=0.1)))

# %% [markdown]
# ## The models
#
# The three sizes of flan-t5 share their design, their tokenizer and their instruction tuning. Each
# has about three times the parameters of the one before. They take the same trials: pairs of births as
# in {doc}`llm_years`, which explains this table, and short lists as in {doc}`llm_capacity`.

# %%
from semres_book.language import analysis
from semres_book.language.llm_sizes.experiment import EXPERIMENT

tables, parameters = page.tables(EXPERIMENT)
pairs = tables["pairs"]  # a row for each option of each trial
page.table(analysis.summary(analysis.per_trial(pairs)))

# %% [markdown]
# ## Resolution by size
#
# Each model that beats chance gets the fit above, written as the paper's $e^{-\mu d} + \Delta$.

# %%
from semres_book.language import fits

decays = {model: fits.decay(rows) for model, rows in pairs.groupby("model", sort=False)}

# %% tags=["hide-input", "remove-output"]
page.figure("resolution_by_size", *figures.resolution_by_size(pairs, decays))

# %% [markdown]
# ```{glue:figure} resolution_by_size
# :alt: Accuracy falls with distance in all three models, and is highest for the middle one out to about 140 years. The decay lengths rise from small to base and fall again to large, with overlapping intervals.
#
# Left: accuracy against the distance to the nearer birth, without ties; dashed curves are the fits.
# Right: the fitted decay lengths. Intervals are 95%, over centres. The middle model is the most accurate
# and has the longest decay. The largest drops at once from an exact match to a low plateau, which its
# fit takes for a short decay to chance.
# ```
#
# A decay length means little if the kernel is wrong. The table gives each fit with the share of the
# decision curves' repeatable variance that it misses, as {doc}`llm_years` defines it.

# %%
from semres_book.language.llm_years.adequacy import with_misfits

page.table(with_misfits(pairs, decays))

# %% [markdown]
# **In the recorded run every fit misses about half of that variance or more, and the largest model's misses
# most.** Its short decay length describes its peak at an exact match of digits. Without those probes
# that length is longer than the smallest model's, but neither difference is sure, as the verdict shows.
#
# Digits matter elsewhere too. A year that lies whole centuries from a birth ends in the same two digits.
# Here is the accuracy when it does so for the nearer birth only, for the farther only, or for neither.

# %%
untied = pairs[pairs.offset != 0]
births = untied.groupby(["model", "trial"], sort=False).distance.agg(["min", "max"])
near, far = (births[end] % 100 == 0 for end in ("min", "max"))
digits = np.select([near & ~far, far & ~near, ~near & ~far], ["nearer", "farther", "neither"], "")
accuracy = analysis.per_trial(pairs).set_index(["model", "trial"]).accuracy
distant = births.assign(accuracy=accuracy, digits=digits).query("min >= 100 and digits != ''")
by_digits = distant.pivot_table("accuracy", "model", "digits", sort=False)
page.table(by_digits.rename_axis(columns=None).reset_index(), 2)

# %% [markdown]
# These probes are all a century or more from both births. In the recorded run the two smaller models
# follow the digits, even to the wrong birth, which no falling kernel does.
#
# ## Both scores by size
#
# In the lists, `p_s` asks for the nearest year and `p_i` for an exact one.

# %%
from semres.labels import short

lists = analysis.per_trial(tables["lists"])  # a row for each trial
observed = analysis.curve(lists, by=["model", "task", "n"])
for task in ("p_s", "p_i"):
    print(f"{task}: lead over chance, averaged over n")
    for model, rows in lists[lists.task == task].groupby("model", sort=False):
        print(f"  {short(model):<15} {analysis.block_mean(rows, 'lead'):.2f}")

# %% tags=["hide-input", "remove-output"]
page.figure("scores_by_size", *against_n(observed, observed[:0]))

# %% [markdown]
# ```{glue:figure} scores_by_size
# :alt: At generalization the three models overlap, near chance with two options and above it with eight. At identification all are high, and the two larger ones are almost perfect.
#
# Accuracy among $n$ years, with 95% intervals over lists. Identification rises from the smallest model
# to the others, which are almost perfect. At generalization so few lists cannot tell the sizes apart.
# ```
#
# ## Where it breaks
#
# Three sizes of one family, all under a billion parameters, make no scaling law. Size is not all that
# differs: in the recorded run the largest model prefers the second name, and both it and the smallest give
# over half of their probability to neither name. Another wording might order them otherwise, and
# {doc}`semres ask <../guide/asking>` can try one. The intervals cover the choice of centres and lists,
# and not the choice of kernel or of training run.
#
# ## Verdict

# %% tags=["hide-input"]
if not tables["refused"].empty:
    page.say(wording.refusals(tables["refused"]))
page.verdicts(evidence(tables, parameters.scoring))

# %% [markdown]
# ## Exercises
#
# ```{exercise}
# :label: sizes-less-noise
#
# Keep the decay length, and lower the floor tenfold. The subject now answers well much further from a
# birth. Does the comparison call its resolution wider?
# ```
#
# ```{solution-start} sizes-less-noise
# :class: dropdown
# ```
#
# No: the interval of the ratio covers 1. What grows is $\ln(1/\Delta)/\mu$, the distance at which the
# kernel meets its floor. A model can reach further by being less noisy, with no change of scale.

# %%
quiet = fitted(length=30, noise=0.01)
print("The decay length is", ratio(narrow, quiet))
for fit in (narrow, quiet):
    floor = fit.noise / (1 - fit.noise)  # the paper's Δ
    print(f"Δ = {floor:.3f} is met at {fit.resolution * np.log(1 / floor):.0f} years")

# %% [markdown]
# ```{solution-end}
# ```
#
# ## Something to try
#
# Take another family, listed from its smallest model to its largest.
#
# ```bash
# semres run llm_sizes -p source run -p models \
#     Qwen/Qwen2.5-0.5B-Instruct,Qwen/Qwen2.5-1.5B-Instruct,Qwen/Qwen2.5-3B-Instruct
# ```
