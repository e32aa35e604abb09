# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Higher dimensions
#
# Does the tradeoff change when stimuli vary in many ways at once? At a fixed resolution it changes
# greatly, because a ball of fixed radius holds less and less of the space. With the resolution
# retuned, the curve moves much less, and for the better.

# %% tags=["parameters"]
most: int = 8  # largest number of dimensions [2, 12]
trials: int = 100000  # simulated trials for each point [100, 100000000]
seed: int = 0  # seed of the simulation [0, 4294967295]
out: str = ""  # folder for figures and their numbers

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("dimensions", globals())

import numpy as np
import pandas as pd

import semres
from semres.experiments import dimensions, simulated_checks
from semres.plots import beyond as plots
from semres.scoring import homogeneous, kernels

# %% [markdown]
# ```{admonition} The paper's claims (A.7 and Figure 6)
#
# On a flat torus with linear decay, under the $\ell_1$ or the $\ell_2$ distance:
#
# 1. more dimensions move the curve towards identification, and leave generalization about the same;
# 2. at a fixed resolution, generalization falls quickly and identification rises.
# ```
#
# The paper's evidence is numerical, and so is ours: everything here is **computed**, not proved.
# A.7 prints the kernel as $\max(1 - r, 0)$; we read it as $\max(1 - r/\varepsilon, 0)$, since the
# same section varies $\varepsilon$.
#
# ## Method
#
# A torus is homogeneous, so all that matters is the mass $b_d(r)$ of a ball of radius $r$. Along
# each axis the gap $x$ between two points is uniform on $[0, 1/2]$. Slicing the ball along one axis
# gives, for the $\ell_k$ distance,
#
# $$b_d(r) = 2 \int_0^{\min(r, 1/2)} b_{d-1}\!\left( (r^k - x^k)^{1/k} \right) dx .$$
#
# We tabulate that, cut the space into thin shells, and score the shells exactly. One dimension is
# the circle, so it must give {doc}`proposition_1`.

# %%
curves = dimensions.curves(most)
circle = curves[curves.dimensions == 1]
exact = semres.theory.linear(circle.b.clip(0, 1))
gap = np.abs([circle.p_s - exact.p_s, circle.p_i - exact.p_i]).max()
page.say(f"In one dimension the largest gap from Proposition 1 is {gap:.0e}.")

# %% [markdown]
# ## The curves
#
# For the lower row we fix the resolution at the one that generalizes best on the circle, as the
# paper does.

# %% tags=["hide-input", "remove-output"]
radius = circle.resolution[circle.p_s.idxmax()]
fixed = pd.concat(
    dimensions.scores(d, k, [radius]) for k in dimensions.POWERS for d in range(1, most + 1)
)
page.figure("figure_6", *plots.tori(curves, fixed))
page.quote(radius=f"{radius:.2f}")

# %% [markdown]
# ```{glue:figure} figure_6
# :alt: Above, tradeoff curves shift up and slightly right as dimensions are added. Below, at a fixed resolution generalization falls to chance and identification rises to one.
#
# After the paper's Figure 6. Above, each curve runs until the kernel spans the whole torus. Below,
# $\varepsilon$ = {glue:text}`radius`: the ball empties, so nothing interferes and nothing generalizes.
# ```
#
# Here is the peak of each curve, at the two ends of the range.

# %% tags=["hide-input"]
best = curves.loc[curves.groupby(["power", "dimensions"]).p_s.idxmax()]
page.table(best[best.dimensions.isin([1, most])].rename(columns={"power": "ℓ", "resolution": "ε"}))

# %% [markdown]
# ## A check by simulation
#
# The simulation draws points on each torus, and shares none of the method above.

# %% tags=["hide-input", "remove-output"]
table = dimensions.simulated(most, trials, seed)
page.figure("simulation", *plots.gaps(table))

# %% [markdown]
# ```{glue:figure} simulation
# :alt: Differences between simulated and computed scores scatter around zero for every number of dimensions.
#
# Simulated minus computed scores, with 95% intervals, at ball masses 0.1, 0.5 and 0.9 on each torus.
# ```
#
# ## Where it breaks
#
# Dimension matters here only through the shape of the kernel. In many dimensions most of a ball
# lies near its edge, where linear decay is close to 0 and ratios of similarity are large. A step
# kernel has no such edge: by Theorem 1 its curve is the same on every torus. And a noise floor
# takes the advantage away, as the exercise shows.
#
# ## Verdict


# %% tags=["hide-input"]
def change(rows, task):
    ends = rows.set_index(["dimensions", "power"])[task]
    return ends[most] - ends[1]


def both(values):
    return " and ".join(f"{value:+.3f}" for value in values)


peak_s, peak_i, fixed_s, fixed_i = (
    change(t, task) for t in (best, fixed) for task in ("p_s", "p_i")
)
page.say(simulated_checks.agreement(table))
scale = f"1 to {most} dimensions, under $\\ell_1$ and $\\ell_2$"
page.claim(
    "dimensions-curve",
    f"At the peak, $p_I$ changes by {both(peak_i)}, and $p_S$ by {both(peak_s)}, under the two distances.",
    scale,
    p_i=peak_i.min(),
    margin=(peak_i - 2 * peak_s.abs()).min(),
)
page.claim(
    "dimensions-fixed",
    f"$p_S$ changes by {both(fixed_s)}, and $p_I$ by {both(fixed_i)}.",
    scale,
    p_s=fixed_s.max(),
    p_i=fixed_i.min(),
)
page.verdicts()

# %% [markdown]
# ## Exercise
#
# ```{exercise}
# :label: torus-floor
#
# Give the kernel a floor of 0.05. Do more dimensions still help?
# ```
#
# ```{solution-start} torus-floor
# :class: dropdown
# ```
#
# No, they hurt: the many items near the edge of the ball are lost in the floor.

# %%
rows = []
for count in (1, most):
    space = homogeneous.torus(count, 2)
    radii = np.linspace(0.01, space.diameter, 100)
    found = homogeneous.of_kernel(kernels.linear, radii, noise=0.05, space=space)
    rows.append({"dimensions": count, "best p_S": found.p_s.max()})
page.table(pd.DataFrame(rows))

# %% [markdown]
# ```{solution-end}
# ```
