# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A toy network finds a resolution
#
# Does a resolution arise in a network that was never given one? It does: a ReLU network that is
# trained to judge similarity learns a kernel that falls to 0 at a finite distance. Its scores climb
# to near the curve of {doc}`proposition_1`, then slide along it towards identification.

# %% tags=["parameters"]
seeds: int = 10  # runs of each loss [1, 100]
epochs: int = 500  # epochs of 2,000 samples [1, 5000]
latent: int = 10  # width of the hidden layer [1, 200]
other_latents: list[int] = [5, 20]  # widths to compare it with [1, 200]
learning_rate: float = 0.0007  # Adam's rate in the paper's text [1e-9, 1]
released_rate: float = 0.007  # Adam's rate in the paper's released code [1e-9, 1]
device: str = "cpu"  # where to train {auto, cpu, cuda, mps}
out: str = ""  # folder for figures and their numbers

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("toy_model", globals())

import pandas as pd

from semres.experiments.toy import analysis
from semres.experiments.toy.network import LOSSES, Recipe
from semres.experiments.toy.runs import run
from semres.plots import toy as plots

page.quote(
    seeds=seeds,
    epochs=epochs,
    latent=latent,
    rate=f"{learning_rate:g}",
    released_rate=f"{released_rate:g}",
)

# %% [markdown]
# ```{admonition} The claims (the paper's §4, and Figures 4, 7 and 8)
#
# 1. Training on reconstruction improves identification only, and Theorem 2 predicts where it stops.
# 2. Training on similarity improves both scores, then trades generalization for identification,
#    along Proposition 1's curve.
# 3. A segment generalizes less well than a circle.
# 4. A wider hidden layer identifies better.
# ```
#
# ## The network
#
# Each of 50 stimuli has an embedding $w_i$ of {glue:text}`latent` numbers. The network
# $f(x) = \operatorname{ReLU}(W^\top W x)$, given stimulus $i$ as a one-hot vector, returns the similarities
#
# $$g(x_i, x_j) = \max(0, \; w_i \cdot w_j).$$
#
# The **reconstruction** loss asks for $f(x) = x$. The **circle** and **segment** losses draw a probe
# and two items from that space, and reward the chance $D$ that Luce's rule picks the nearer item.
#
# The paper's text and its released code differ, so we run both.
#
# | | similarity loss | Adam's rate |
# | --- | --- | --- |
# | the text (A.8.1) | $-D/2$ | {glue:text}`rate` |
# | the released code | $-\log D$ | {glue:text}`released_rate` |
#
# Each loss gets {glue:text}`seeds` seeds of {glue:text}`epochs` epochs; the paper has 10 of 500.
# The paper samples 1,000 triplets to score an epoch. Here every epoch is scored exactly.

# %% tags=["remove-output"]
runs = {
    "the text": run(LOSSES, seeds, epochs, Recipe(latent, learning_rate, "linear"), device),
    "the released code": run(LOSSES, seeds, epochs, Recipe(latent, released_rate, "log"), device),
}
floors = [analysis.noise_prediction(one)["Δ"] for one in runs.values()]
page.figure("figure_4", *plots.trajectories({k: one.scores for k, one in runs.items()}, floors))

# %% [markdown]
# ```{glue:figure} figure_4
# :alt: Training paths on the plane. Reconstruction rises straight up. Circle and segment runs move right to near the linear-decay curve and then turn up and left along it.
#
# After the paper's Figure 4b. Thin lines are seeds, thick lines their means, and dots the last
# epoch. All runs start at the lower left. The released code's settings travel much further along
# the curve than the text's. Reconstruction is scored against the circle.
# ```
#
# The table gives means with 95% intervals over seeds. The last column is the shortest distance on
# the plane from a run's end to Proposition 1's curve.

# %% tags=["hide-input"]
for name, one in runs.items():
    page.say(f"**Settings of {name}**")
    page.table(analysis.summary(one))

# %% [markdown]
# ## What it learns

# %% tags=["hide-input", "remove-output"]
text = runs["the text"]
moments = sorted({0, epochs // 10, epochs // 4, epochs // 2, epochs})
page.figure("kernels", *plots.kernels(analysis.learned_kernels(text, moments)))
page.figure(
    "figure_7",
    *plots.matrices(analysis.first_seed(text, sorted({0, epochs // 5, epochs // 2, epochs}))),
)

# %% [markdown]
# ```{glue:figure} kernels
# :alt: The reconstruction kernel becomes a spike on a low floor. The circle kernel becomes a tent that reaches zero and narrows with training.
#
# After the insets of Figure 4b, with the text's settings. Reconstruction learns a spike on a floor.
# The similarity task learns a nearly linear flank that the ReLU cuts to 0: a resolution, which
# shrinks as training goes on.
# ```
#
# ```{glue:figure} figure_7
# :alt: Distance matrices of the circle and the segment, each followed by learned similarity matrices that go from noise to a band along the diagonal.
#
# After the paper's Figure 7, for the first seed. A band forms along the diagonal. On the circle it
# wraps round into the corners.
# ```
#
# Replay the training with the text's settings. The readout is $(p_S, p_I)$.

# %% tags=["hide-input"]
frames = sorted({epochs * step // 50 for step in range(51)})
plots.replay(analysis.mean_paths(text), analysis.learned_kernels(text, frames))

# %% [markdown]
# ## Width, and the noise that it leaves
#
# Fifty vectors cannot all be orthogonal in fewer dimensions, so reconstruction leaves a floor. We
# estimate $\Delta$ from the weights, as the mean similarity between different stimuli over the mean
# self-similarity, and put it into Theorem 2 with $b = 1/50$. The paper's text does not give the three
# widths of its Figure 8; these are our choice.

# %% tags=["hide-input", "remove-output"]
widths = {
    width: text
    if width == latent
    else run(LOSSES, seeds, epochs, Recipe(width, learning_rate), device)
    for width in sorted({latent, *other_latents})
}
noise = pd.DataFrame(
    {"width": width} | analysis.noise_prediction(one) for width, one in widths.items()
)
scores = {f"width {width}": one.scores for width, one in widths.items()}
page.figure("figure_8", *plots.trajectories(scores, noise["Δ"].tolist()))

# %% [markdown]
# ```{glue:figure} figure_8
# :alt: Training paths for each hidden width. Wider networks end with higher identification.
#
# After the paper's Figure 8, with the text's settings. The dashed curve is Theorem 2 at the
# estimated noise. Its top is the prediction for where reconstruction (orange) stops.
# ```

# %% tags=["hide-input"]
page.table(noise)

# %% [markdown]
# ## Where it breaks
#
# The prediction from $\Delta$ is a lower bound more than an estimate. The real floor is 0 for many
# pairs and high for a few, which costs less than a constant floor does ({doc}`theorem_2`, last
# exercise).
#
# The distance to the curve depends on how triplets are drawn. This book draws with replacement, as
# the theorems do. The released code draws three different points, which spares the network ever
# having to tell a stimulus from itself. Here are the circle runs both ways.

# %% tags=["hide-input"]
page.table(pd.concat(analysis.conventions(one).assign(settings=name) for name, one in runs.items()))

# %% [markdown]
# ## Verdict
#
# Each finding is computed from the runs above, with the text's settings. Differences are paired by
# seed, with 95% intervals. The verdicts rest on orderings. The paper gives no tolerance for its
# predictions, so their errors are reported and not graded.

# %% tags=["hide-input"]
for key, finding in analysis.evidence(text, widths).items():
    page.claim(key, scale=f"{seeds} seeds of {epochs} epochs", **finding)
page.verdicts()

# %% [markdown]
# ## Something to try
#
# Is it the loss or the rate that carries the released code so far along the curve? Give its loss
# the text's rate.
#
# ```bash
# semres run toy_model -p released_rate 7e-4
# ```
