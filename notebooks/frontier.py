# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The attainable frontier
#
# Theorem 1's curve holds in every homogeneous space, yet Proposition 1 lies beyond it. So what is
# the best that a kernel can do? That is set by the noise floor: for each $\Delta$ there is a true
# frontier, and as $\Delta$ goes to 0 the tradeoff slowly vanishes.

# %% tags=["parameters"]
n: list[int] = [2, 4, 8]  # numbers of items [2, 64]
noise: list[float] = [0.01, 0.1]  # noise floors [1e-6, 0.9]
starts: int = 8  # random kernels to start the search from [2, 100]
seeds: int = 10  # runs of the toy network [1, 100]
epochs: int = 500  # their length [1, 5000]
seed: int = 0  # seed of the random kernels [0, 4294967295]
device: str = "cpu"  # where to train the toy network {auto, cpu, cuda, mps}
out: str = ""  # folder for figures and their numbers

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("frontier", globals())

import numpy as np
import pandas as pd
import sympy as sp

from semres.experiments import beyond
from semres.experiments.toy.network import Recipe, true_distance
from semres.experiments.toy.runs import run
from semres.plots import beyond as plots
from semres.theory.symbolic import peaks

page.quote(floor=f"{min(noise):g}")

# %% [markdown]
# ## What the paper already says
#
# Most of the ingredients are **the paper's**. Its §2 notes that an exponential kernel of unlimited
# precision takes both scores to 1, and that the tension comes from losing precision. Its §3 claims a
# curve that is universal across *spaces*, for the step kernel. Its §4 says that this is only a
# qualitative guide to other kernels, and derives a second curve.
#
# Only the abstract, where any model of finite resolution must lie on one front, goes beyond what is
# proved. This chapter asks what front does bind.
#
# ## The problem
#
# ```{prf:definition} The frontier at noise Δ; not in the paper
# :label: the-frontier
# :nonumber:
#
# Take a homogeneous space, and all non-increasing kernels with $g(0) = 1$ and values in
# $[\Delta, 1]$. The frontier is traced by those that maximise $\lambda \, p_S + (1 - \lambda) \, p_I$,
# for $\lambda$ from 0 to 1.
# ```
#
# Such a kernel is a function of ball mass, so the answer is the same in every homogeneous space. We
# make it constant on each of 64 cells, and optimise the formula of {doc}`any_kernel`.
#
# Two facts are **proved here**, in prose.
#
# - *Non-increasing is no restriction.* Swap the similarities of two equally likely places, so that
#   the nearer gets the larger. That leaves $p_I$ as it was, and cannot lower $p_S$.
# - *For two items the optimum is global.* Luce's rule is the logistic function of the difference in
#   $\log g$, which is concave where that difference is positive. So both scores are concave in
#   $\log g$, over a convex set.
#
# For more items, and for every number below, the result is only **computed**.
#
# ## The frontier
#
# Beside it go the three kernel families, each over all its resolutions, and the {doc}`toy network
# <toy_model>` as it trains on the circle. The network's ReLU gives exact zeros, which no floor
# allows, so we rescale its similarities to run from $\Delta$ to 1.

# %% tags=["hide-input", "remove-output"]
network = run(["circle"], seeds, epochs, Recipe(), device)
moments = sorted({epochs * step // 20 for step in range(21)})
toy = pd.DataFrame(
    {"n": count, "noise": floor, "kernel": "toy network"}
    | beyond.with_floor(network.similarity("circle", epoch), true_distance("circle"), count, floor)
    for count in n
    for floor in noise
    for epoch in moments
)
curves = pd.concat([beyond.families(n, noise), toy], ignore_index=True)
page.figure("frontiers", *plots.frontiers(curves))

# %% [markdown]
# ```{glue:figure} frontiers
# :alt: In each panel the frontier encloses the curves of the step, linear and exponential kernels and the toy network's path. It shrinks as noise or the number of items grows.
#
# Nothing passes the frontier. With a low floor the graded kernels come nearest it and the step is
# far inside; with a high floor the step's peak nearly reaches it. The toy network was trained for
# two items and no floor.
# ```

# %% tags=["hide-input"]
best = curves.pivot_table("p_s", ["noise", "n"], "kernel", "max", sort=False).sort_index()
page.say("**The best $p_S$ of each**")
page.table(best.reset_index().rename_axis(columns=None).rename(columns={"noise": "Δ"}))

# %% [markdown]
# ## The best kernels

# %% tags=["hide-input", "remove-output"]
page.figure("kernels", *plots.best_kernels(beyond.shapes(n, min(noise), [0.3, 0.5, 0.7, 1])))

# %% [markdown]
# ```{glue:figure} kernels
# :alt: The best kernels on a logarithmic scale. Those that favour generalization have a flat top, a sloping flank and a flat floor; those that favour identification drop at once.
#
# The best kernels at $\Delta$ = {glue:text}`floor`. For generalization ($\lambda = 1$) the kernel has a
# flat top, then a nearly exponential flank, then the floor. Identification trims the top away. More
# items narrow everything.
# ```
#
# ## Has the search converged?
#
# The table gives the best $p_S$ on finer and finer grids. Its last column is the largest spread of
# the optimum over random starting kernels, for three values of $\lambda$.

# %% tags=["hide-input"]
page.table(beyond.convergence(n, min(noise), starts, seed), digits=5)

# %% [markdown]
# ## The tradeoff vanishes with the noise (proved here)
#
# Take the kernel $e^{-Lu}$, whose floor is $\Delta = e^{-L}$. The chance of choosing a given wrong
# item is less than its similarity divided by the right item's. Summing over the wrong items, and
# extending the integrals, bounds the error on each task.

# %%
errors = peaks.vanishing_errors()
display(*errors, sp.Tuple(*(sp.limit(error.value, peaks.depth, sp.oo) for error in errors)))

# %% [markdown]
# So one kernel takes both scores to 1, for every $n$. This is the remark in the paper's §2, with a
# rate: the errors fall as $1/\ln(1/\Delta)$, which is very slowly.

# %% tags=["hide-input", "remove-output"]
page.figure("vanishing", *plots.vanishing(beyond.vanishing(n, np.geomspace(1e-16, 0.1, 16))))

# %% [markdown]
# ```{glue:figure} vanishing
# :alt: As noise falls over sixteen orders of magnitude, the best generalization of any kernel climbs slowly towards one, while that of the step kernel levels off.
#
# The best $p_S$ of any kernel (solid) and of the step (dashed). Even at the rounding error of
# double precision, a visible gap to 1 is left.
# ```
#
# ## Where it breaks
#
# The frontier needs a floor, Luce's rule, and a probe that is its own target. `semres measure` draws
# it only when the space is homogeneous, every similarity is above 0 and none passes the item's own;
# otherwise its report says which condition failed.
#
# ## Verdict

# %% tags=["hide-input"]
passed = max(
    beyond.excess(panel[panel.kernel != "frontier"], panel[panel.kernel == "frontier"])
    for _, panel in curves.groupby(["n", "noise"])
)
gain = best.frontier - best.step
page.say(
    f"**Computed.** The best kernel generalizes better than the best step by {gain.min():.3f} to "
    f"{gain.max():.3f}, so the step's curve is not the limit. The best of the other kernels and the "
    f"network {'passes the frontier by' if passed > 0 else 'comes no nearer the frontier than'} {abs(passed):.0e}, over all λ; the grid's own "
    "error is in the table above. At every floor tried a tradeoff remains, which is the paper's main point."
)
page.claim(
    "any-model",
    f"At equal noise, other kernels pass the step's best $p_S$ by up to {gain.max():.3f}. The body of the "
    "paper claims less, and is right: the curve is universal across spaces, for one kernel.",
    f"{len(noise)} noise floors and {len(n)} numbers of items",
    gain=gain.max(),
)
page.verdicts()

# %% [markdown]
# ## Something to try
#
# How high must the floor be before the step is as good as any kernel?
#
# ```bash
# semres run frontier -p noise 0.3,0.6
# ```
