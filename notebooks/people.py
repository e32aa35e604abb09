# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # People
#
# The paper speaks of brains, and tests none. Does its theory describe human data? Eq. 8, its formula
# for identification among $n$ items, follows the fall of working-memory accuracy roughly. But so it
# would if memory did not decline at all, and standard models predict new subjects better. People's
# similarity judgments can be scored on both tasks too.
#
# Nothing here is the paper's own result. All of it is **computed**, on other people's data.
# {doc}`brains` goes on to neurons, and {doc}`behaviour` to choices among several items.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
models: list[str] = [
    "timm/resnet18.a1_in1k",
    "timm/resnet50.a1_in1k",
    "facebook/dinov2-small",
]  # image encoders
images: int = 120  # pictures of each kind [8, 120]
shuffles: int = 20  # shuffles of each subject's errors [1, 1000]
seed: int = 0  # seed of the shuffles and permutations [0, 4294967295]
device: str = "auto"  # where the encoders run {auto, cpu, cuda, mps}
results: str = ""  # folder of a stored run to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres_book.publishing.chapter import Chapter

page = Chapter("people", globals())

from semres_book.living.people import evidence, figures

# %%
from semres_book.living.people.experiment import EXPERIMENT

tables, parameters = page.tables(EXPERIMENT)
memory, colours, layers = tables["memory"], tables["ekman"], tables["layers"]

# %% [markdown]
# The run keeps aggregates only. {doc}`../guide/data` says where to get each data set.
#
# ## Working memory
#
# In delayed estimation a person sees $n$ colours or orientations, waits, and reproduces one of them
# on a circular scale. We use {glue:text}`trials` trials with two or more items, from
# {glue:text}`subjects` subjects in {glue:text}`experiments` experiments of the benchmark of
# {cite:t}`vandenberg2014factorial`. We leave out its experiment by Rademaker and colleagues, for
# which we could not confirm the other items' values.
#
# ```{admonition} The scoring rule is ours
#
# A trial is correct when the response is nearer the target than any other item shown; a tie shares
# the credit. **This is not the paper's identification task.** There the probe is a stimulus and the
# answer is a choice. Here the cue is a place and the answer is a value, which we turn into a choice.
# ```
#
# Here is the rule on a **made-up subject**, whose error is anywhere within a third of the half circle,
# however many items there are. An error of $u$ half circles is correct if none of the other $n - 1$
# items is nearer, which has the chance $(1 - u)^{n-1}$. Its mean over $u$ from 0 to $b$ is exactly Eq. 8.

# %%
import numpy as np
import pandas as pd

from semres import theory
from semres_book.living.people.memory import correct

rng = np.random.default_rng(0)
b, trials = 1 / 3, 20_000
rows = []
for n in (2, 4, 8):
    error = rng.uniform(-b * np.pi, b * np.pi, trials)  # from the response to the target
    others = rng.uniform(-np.pi, np.pi, (trials, n - 1))  # and to each other item
    by_hand = np.mean(np.abs(error) < np.abs(others).min(axis=1))
    rows.append([n, by_hand, correct(error, others).mean(), theory.step(b, n).p_i])
page.table(pd.DataFrame(rows, columns=["n", "by hand", "by the library", "Eq. 8"]), 2)

# %% [markdown]
# So under our rule, a memory whose precision does *not* depend on $n$ can obey Eq. 8. Its accuracy falls
# only because more items crowd the circle.
#
# ### Fitting Eq. 8
#
# Eq. 8 is $p_I = (1 - (1 - b)^n)/(nb)$, from {doc}`theorem_3`. We fit it, and its noisy form from
# {doc}`any_kernel`, to each subject by maximum likelihood. The table gives means with 95% intervals
# over subjects.

# %%
from semres_book.living.people import comparison

page.table(comparison.parameters(memory))

# %% [markdown]
# The values of $b$ look consistent. That shows little, since crowding alone gives such a curve. As a
# control, give each display the error of a random trial by the same subject, from any set size, so that
# memory cannot depend on $n$. We fit both versions to each experiment as a whole.

# %%
control = comparison.shuffle_control(memory)
page.table(control)

# %% [markdown]
# ### Predicting new subjects
#
# A fairer test leaves out one subject at a time, and sets Eq. 8 against rivals.
#
# | model | free parameters | idea |
# | --- | --- | --- |
# | Eq. 8 | $b$ | items within the resolution share the choices |
# | Eq. 8 with noise | $b$, $\Delta$ | the others take some too |
# | fixed slots | capacity, precision | a few items are held equally well, and the rest are guessed |
# | variable precision | precision, its decline with $n$, its spread | precision varies from trial to trial |
# | shuffled errors | none | the other subjects' accuracy with errors shuffled across set sizes |
#
# All are fitted to the same accuracies. The slot and precision models are basic versions, with von
# Mises errors, no swaps and uniformly placed items; their authors fit whole error distributions.

# %%
predictions = comparison.held_out(memory)  # each subject, from fits to the others
predictions["residual"] = predictions.accuracy - predictions.predicted

# %% tags=["hide-input", "remove-output"]
from semres.plots.theme import with_intervals

page.quote(trials=f"{memory.trials.sum():,}", experiments=memory.experiment.nunique())
page.quote(subjects=memory.groupby(["experiment", "subject"]).ngroups, images=parameters.images)
cells = ["experiment", "model", "n"]
observed = with_intervals(memory, ["experiment", "n"], "accuracy")
page.figure("memory", *figures.memory(observed, with_intervals(predictions, cells, "predicted")))
page.figure("residuals", *figures.residuals(with_intervals(predictions, cells, "residual")))

# %% [markdown]
# ```{glue:figure} memory
# :alt: In six experiments accuracy falls with set size. All five models fall with it, and the slot and precision models stay closest.
#
# Accuracy with 95% intervals over subjects, and each model's mean prediction for held-out subjects.
# ```
#
# ```{glue:figure} residuals
# :alt: Residuals of Eq. 8 are positive at small set sizes and negative at large ones. Those of the slot and precision models stay near zero.
#
# The residuals. Eq. 8 errs in one pattern: people do better than it says with few items, and worse
# with many. Shuffled errors err the same way, and further. A floor does not help: the two forms of
# Eq. 8 lie on each other.
# ```
#
# The table gives each model's held-out log-likelihood minus Eq. 8's, in nats per 100 trials, with
# 95% intervals over subjects. Positive is better than Eq. 8. The intervals are a little narrow,
# since the held-out fits share subjects.

# %%
from semres.scoring.intervals import mean_interval

advantage = comparison.advantage(predictions)  # subjects by models
rows = []
for name, subjects in [*advantage.groupby("experiment"), ("all", advantage)]:
    rows.append({"": name} | {model: f"{mean_interval(subjects[model]):.1f}" for model in subjects})
page.table(pd.DataFrame(rows))

# %% [markdown]
# ## Ekman's colours
#
# {cite:t}`ekman1954dimensions` had people rate the similarity of 14 spectral lights. We take the
# ratings as $g$, with self-similarity set to 1, and the difference in wavelength as the truth. These
# are the scores of a chooser who follows Luce's rule on those ratings; nobody performed the tasks.
# {doc}`measure` explains the *null* and the *ceiling* that they are set against.

# %% tags=["hide-input", "remove-output"]
page.figure("ekman", *figures.ekman(colours))
p_s, p_i = colours.set_index("what").p_s, colours.set_index("what").p_i
page.quote(ekman_s=p_s["judgments"], ekman_i=p_i["judgments"], ekman_null=p_s["null"])

# %% [markdown]
# ```{glue:figure} ekman
# :alt: Ekman's judgments lie close to the step kernel's curve, well right of the null and far from the ceiling.
#
# The judgments score $p_S$ = {glue:text}`ekman_s` (null {glue:text}`ekman_null`) and $p_I$ =
# {glue:text}`ekman_i` for two items, with 95% intervals over items. Wavelength is an imperfect
# truth: people find violet like red, and that counts against them. The thresholded curve turns the
# ratings into 1 above a moving threshold, and 0 below it.
# ```
#
# ## Encoders, with people as the truth
#
# {cite:t}`peterson2018evaluating` collected similarity ratings for pictures of animals and of
# fruits; we use {glue:text}`images` of each. Now the ratings give the true order, and each layer of
# a pretrained encoder gives $g$, as the rectified centred cosine of its mean activation.

# %% tags=["hide-input", "remove-output"]
page.figure("layers", *figures.layers(layers))

# %% [markdown]
# ```{glue:figure} layers
# :alt: For animals and fruits, both scores rise from the first layer to the last. For animals, generalization starts near the null and ends a little below the other raters.
#
# Two-item scores by layer, with 95% intervals over pictures. The dashed line scores one batch of
# raters against the other. Ratings are seldom 0 and a rectified cosine often is, so compare
# the two at equal ball mass, in the table.
# ```
#
# An encoder's **best layer is the one with the highest $p_S$ at a ball mass of 1/2**, where the nearer
# half of the pictures count as similar. That need not be the layer that is highest in the figure.

# %%
best = layers.loc[layers.groupby(["kind", "model"]).p_s_at_half.idxmax()]
best = best[["kind", "model", "layer", "p_s", "p_i", "p_s_at_half"]]
page.table(best.rename(columns={"layer": "best layer", "p_s_at_half": "p_S at b = 0.5"}))

# %% [markdown]
# ## Where it breaks
#
# The best layer is chosen on the same pictures, so its score is a little high. The batches of raters
# are each half the data, so their line understates how well people agree. Each picture is its own
# probe, so $p_I$ measures only how spread out a layer is.
#
# ## Verdict

# %% tags=["hide-input"]
page.say(evidence.findings(control, advantage, layers))

# %% [markdown]
# ## Something to try
#
# ```{exercise}
# :label: people-slots
#
# Make up a subject who holds three items perfectly, and guesses the rest. Fit Eq. 8. Does it err as it
# does on real people?
# ```
#
# ```{solution-start} people-slots
# :class: dropdown
# ```
#
# It does: this subject is better than Eq. 8 with few items, and worse with many.

# %%
from semres_book.living.people.models import models as memory_models

n = pd.Series([2, 3, 4, 6, 8])
held = np.minimum(1, 3 / n)
subject = pd.DataFrame({"n": n, "trials": 100, "accuracy": held + (1 - held) / n})
equation_8 = memory_models()["Eq. 8"]
subject["Eq. 8"] = equation_8.predict(equation_8.fit(subject), n)
page.table(subject.drop(columns="trials"), 2)

# %% [markdown]
# ```{solution-end}
# ```
#
# With the data in place, add your own encoder.
#
# ```bash
# semres run people -p source run -p models google/vit-base-patch16-224
# ```
