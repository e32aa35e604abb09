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
# The paper speaks of brains, and tests none. Does its theory describe human data? Eq. 8 follows the
# fall of working-memory accuracy roughly, but so it would if memory did not decline at all, and
# standard models predict new subjects better. Similarity judgments can be placed on the plane.
#
# Nothing here is the paper's own result. All of it is **computed**, on other people's data.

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
from semres.publishing.chapter import Chapter

page = Chapter("people", globals())

import pandas as pd

from semres.experiments.people import comparison
from semres.experiments.people.run import run
from semres.plots import people as plots
from semres.plots.theme import with_intervals
from semres.scoring.intervals import mean_interval

record = page.results(lambda kept: run(kept, models, images, shuffles, seed, device))
memory, colours, layers = (record.tables[name] for name in ("memory", "ekman", "layers"))
page.quote(
    trials=f"{memory.trials.sum():,}",
    subjects=memory.groupby(["experiment", "subject"]).ngroups,
    experiments=memory.experiment.nunique(),
    images=record.run["parameters"]["images"],
)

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
# ### Fitting Eq. 8
#
# We fit $p_I = (1 - (1 - b)^n)/(nb)$, and its noisy form from {doc}`any_kernel`, to each subject by
# maximum likelihood. The table gives means with 95% intervals over subjects.

# %% tags=["hide-input"]
page.table(comparison.parameters(memory))

# %% [markdown]
# The values of $b$ look consistent. That shows little, because our rule makes accuracy fall with $n$
# by itself: more items crowd the circle. To see this, give each display the error of a random trial
# by the same subject, from any set size. Memory then no longer depends on $n$. We fit both versions
# to each experiment as a whole.

# %% tags=["hide-input"]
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

# %% tags=["hide-input", "remove-output"]
predictions = comparison.held_out(memory)
predictions["residual"] = predictions.accuracy - predictions.predicted
cells = ["experiment", "model", "n"]
observed = with_intervals(memory, ["experiment", "n"], "accuracy")
page.figure("memory", *plots.memory(observed, with_intervals(predictions, cells, "predicted")))
page.figure("residuals", *plots.residuals(with_intervals(predictions, cells, "residual")))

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
# with many. Shuffled errors err the same way. A floor cannot help, for it lowers the curve
# everywhere.
# ```
#
# The table gives each model's held-out log-likelihood minus Eq. 8's, in nats per 100 trials, with
# 95% intervals over subjects. Positive is better than Eq. 8. The intervals are a little narrow,
# since the held-out fits share subjects.

# %% tags=["hide-input"]
advantage = comparison.advantage(predictions)
groups = [*advantage.groupby("experiment"), ("all", advantage)]
page.table(
    pd.DataFrame(
        {"": name} | {m: f"{mean_interval(rows[m]):.1f}" for m in rows} for name, rows in groups
    )
)

# %% [markdown]
# ## Ekman's colours
#
# {cite:t}`ekman1954dimensions` had people rate the similarity of 14 spectral lights. We take the
# ratings as $g$, with self-similarity set to 1, and the difference in wavelength as the truth. These
# are the scores of a chooser who follows Luce's rule on those ratings; nobody performed the tasks.

# %% tags=["hide-input", "remove-output"]
page.figure("ekman", *plots.ekman(colours))
point = colours.set_index("what").loc["judgments"]
page.quote(ekman_s=point.p_s, ekman_i=point.p_i, ekman_null=colours.set_index("what").p_s["null"])

# %% [markdown]
# ```{glue:figure} ekman
# :alt: Ekman's judgments lie close to the step kernel's curve, well right of the null and far from the ceiling.
#
# The judgments score $p_S$ = {glue:text}`ekman_s` (null {glue:text}`ekman_null`) and $p_I$ =
# {glue:text}`ekman_i` for two items, with 95% intervals over items. Wavelength is an imperfect
# truth: people find violet like red, and that counts against them.
# ```
#
# ## Encoders, with people as the truth
#
# {cite:t}`peterson2018evaluating` collected similarity ratings for pictures of animals and of
# fruits; we use {glue:text}`images` of each. Now the ratings give the true order, and each layer of
# a pretrained encoder gives $g$, as the rectified centred cosine of its mean activation.

# %% tags=["hide-input", "remove-output"]
page.figure("layers", *plots.layers(layers))

# %% [markdown]
# ```{glue:figure} layers
# :alt: For animals and fruits, generalization is above the null and rises in deeper layers, and identification rises with depth too.
#
# Two-item scores by layer, with 95% intervals over pictures. The dashed line scores one batch of
# raters against the other. Ratings are seldom 0 and a rectified cosine often is, so compare
# the two at equal ball mass, in the table.
# ```

# %% tags=["hide-input"]
best = layers.loc[layers.groupby(["kind", "model"]).p_s_at_half.idxmax()]
shown = best[["kind", "model", "layer", "p_s", "p_i", "p_s_at_half"]]
page.table(shown.rename(columns={"p_s_at_half": "p_S at b = 0.5", "layer": "best layer"}))

# %% [markdown]
# ## Where it breaks
#
# The best layer is chosen on the same pictures, so its score is a little high. The batches of raters
# are each half the data, so their line understates the noise ceiling. Each picture is its own probe,
# so $p_I$ measures only how spread out a layer is.
#
# ## Verdict

# %% tags=["hide-input"]
rivals = {name: mean_interval(advantage[name]) for name in ("fixed slots", "variable precision")}
beaten = [name for name, gain in rivals.items() if gain.low > 0]
as_well = (control["RMSE, shuffled"] <= control["RMSE, real"]).sum()
ends = layers[layers.model != "people"].groupby(["kind", "model"])[["p_s", "p_i"]]
both_rise = (ends.last() > ends.first()).all(axis=1)
page.say(
    f"- **Working memory: {'no support for' if beaten else 'inconclusive on'} Eq. 8.** It fits shuffled "
    f"errors at least as well as real ones in {as_well} of {len(control)} experiments. Models that "
    f"predict held-out subjects better: {' and '.join(beaten) or 'none'}. Its own lead "
    f"over the shuffled errors is {mean_interval(-advantage[comparison.SHUFFLED]):.1f} nats per 100 trials. "
    "None of this refutes Theorem 3, whose task is another.\n"
    f"- **Encoders.** From the first layer to the last, both scores rise in {both_rise.sum()} of "
    f"{len(both_rise)} cases. Where they do, depth is not a slide along one tradeoff curve."
)

# %% [markdown]
# ## Something to try
#
# With the data in place, add your own encoder.
#
# ```bash
# semres run people -p source run -p models google/vit-base-patch16-224
# ```
