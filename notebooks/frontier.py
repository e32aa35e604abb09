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
# Theorem 1's curve holds in every homogeneous space, yet the linear kernel of Proposition 1 does
# better. So what is the best that a kernel can do? That is set by the noise floor $\Delta$: for each floor
# there is a true frontier, and as $\Delta$ goes to 0 the tradeoff slowly vanishes.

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
from semres_book.publishing.chapter import Chapter

page = Chapter("frontier", globals())

from semres_book.theorems.frontier import experiment, figures
from semres_book.theorems.frontier.evidence import evidence

parameters = page.parameters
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
# proved. It can be read in two ways: that every model lies *on* the step's curve, or that one front
# *bounds* every model. This chapter tests both.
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
# {doc}`bound` goes further: for two items this frontier holds in *every* space, and its values can be
# certified. For more items, and for every number below, the result is only **computed**.
#
# ## Try it
#
# Cut the space into 16 shells of equal mass around a probe, and give each a similarity between the
# floor and 1. Start from an exponential kernel, and let an optimiser raise $p_S$ for two items.
# If the step's curve were the limit, it could not pass the best step.

# %%
import numpy as np
from scipy.optimize import minimize

from semres.theory import best_resolution
from semres.theory.frontier import best_kernel

floor, shells = 0.01, 16


def generalization(log_g):
    first, second = np.meshgrid(np.exp(log_g), np.exp(log_g))  # all pairs of shells
    return np.mean(np.maximum(first, second) / (first + second))  # Luce's rule


start = np.linspace(0, np.log(floor), shells)
bounds = [(np.log(floor), 0)] * shells
best = minimize(lambda log_g: -generalization(log_g), start, bounds=bounds)
print("near to far:", *np.exp(best.x).round(2))
print(f"p_S: {-best.fun:.3f}; the library's: {best_kernel(2, floor).p_s:.3f}")
print(f"the best step's: {best_resolution(2, floor).p_s:.3f}")

# %% [markdown]
# ## The frontier
#
# Beside it go the three kernel families, each over all its resolutions, and the {doc}`toy network
# <toy_model>` as it trains on the circle. The network's ReLU gives exact zeros, which no floor
# allows, so we rescale its similarities to run from $\Delta$ to 1.

# %%
import pandas as pd

kernel_curves = experiment.families(parameters.n, parameters.noise)
curves = pd.concat([kernel_curves, experiment.toy_paths(parameters)], ignore_index=True)

# %% tags=["hide-input", "remove-output"]
page.figure("frontiers", *figures.frontiers(curves))

# %% [markdown]
# ```{glue:figure} frontiers
# :alt: In each panel the frontier encloses the curves of the step, linear and exponential kernels and the toy network's path. It shrinks as noise or the number of items grows.
#
# Nothing passes the frontier. With a low floor the graded kernels come nearest it and the step is
# far inside; with a high floor the step's peak nearly reaches it. The toy network was trained for
# two items and no floor.
# ```

# %% tags=["hide-input"]
page.say("**The best $p_S$ of each**")
page.table(experiment.best_generalization(curves).rename(columns={"noise": "Δ"}))

# %% [markdown]
# Could anything have passed it? Set linear decay against the frontier for $\Delta = 0.01$, first
# with that floor and then with a lower one.

# %%
from semres.scoring import homogeneous, kernels

limit = best_kernel(n=2, noise=0.01).p_s
resolutions = np.linspace(0.05, 0.5, 46)
for floor in (0.01, 0.0001):
    scores = homogeneous.of_kernel(kernels.linear, resolutions, n=2, noise=floor)
    lead = scores.p_s.max() - limit
    side = "beyond" if lead > 0 else "inside"
    print(f"with a floor of {floor:g}, its best p_S is {abs(lead):.3f} {side} the frontier")

# %% [markdown]
# ## The best kernels

# %% tags=["hide-input", "remove-output"]
page.figure("kernels", *figures.best_kernels(experiment.shapes(n, min(noise), [0.3, 0.5, 0.7, 1])))

# %% [markdown]
# ```{glue:figure} kernels
# :alt: The best kernels on a logarithmic scale. Those that favour generalization have a flat top, a sloping flank and a flat floor; those that favour identification drop at once.
#
# The best kernels at $\Delta$ = {glue:text}`floor`. For generalization ($\lambda = 1$) the kernel has a
# flat top, then a nearly exponential flank, then the floor. Identification trims the top away. More
# items narrow everything.
# ```
#
# Why do some kernels start below 1, when $g(0) = 1$? They jump at 0. Only the probe itself has
# similarity 1, and a single point has no mass, so the curves do not show it. Lowering every other item
# makes the probe stand out, which helps identification. It leaves less range in which to rank the
# others, which costs generalization.
#
# ## Has the search converged?
#
# The table gives the best $p_S$ on finer and finer grids. Its last column is the largest spread of
# the optimum over random starting kernels, for three values of $\lambda$.

# %% tags=["hide-input"]
page.table(experiment.convergence(n, min(noise), starts, seed), digits=5)

# %% [markdown]
# ## The tradeoff vanishes with the noise (proved here)
#
# Take the kernel $e^{-Lu}$, where $u$ is the share of the space that lies nearer to the probe than an
# item does. Its floor is $\Delta = e^{-L}$. The chance of choosing a given wrong
# item is less than its similarity divided by the right item's. Summing over the wrong items, and
# extending the integrals, bounds the errors $E_S$ and $E_I$ on the two tasks. The last line gives their
# limits as $L$ grows.

# %%
import sympy as sp

from semres.theory.symbolic import peaks

errors = peaks.vanishing_errors()
display(*errors, sp.Tuple(*(sp.limit(error.value, peaks.depth, sp.oo) for error in errors)))

# %% [markdown]
# So one kernel takes both scores to 1, for every $n$. This is the remark in the paper's §2, with a
# rate: the errors fall as $1/\ln(1/\Delta)$, which is very slow. {doc}`bound` proves that no model's
# error in generalization falls faster.

# %% tags=["hide-input", "remove-output"]
page.figure("vanishing", *figures.vanishing(experiment.vanishing(n, np.geomspace(1e-16, 0.1, 16))))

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
# The frontier needs Luce's rule, and a floor above 0. For more than two items the search could miss a
# better kernel, and the curve is known only for a homogeneous space.
#
# ## Verdict
#
# Models do not all lie on the step's curve. But at every floor tried a tradeoff remains, and nothing
# passes its frontier, which is the paper's main point. Both results are **computed** here; the next
# chapter proves the second for two items.

# %% tags=["hide-input"]
page.verdicts(evidence(curves))

# %% [markdown]
# ## Something to try
#
# How high must the floor be before the step is as good as any kernel?
#
# ```bash
# semres run frontier -p noise 0.3,0.6
# ```
