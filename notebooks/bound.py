# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A bound for every model
#
# The paper's abstract speaks of any model, and its theorems of one kernel. Is there a limit that
# holds for every model? There is, for any that chooses by Luce's rule: it depends only on the noise
# floor, in any space, and it recedes very slowly as that floor falls.

# %% tags=["parameters"]
noise: list[float] = [0.1, 0.001]  # noise floors of the random models [1e-16, 0.9]
models: int = 150  # random models at each floor [3, 100000]
seed: int = 0  # draws them [0, 4294967295]
out: str = ""  # folder for figures and their numbers

# %% tags=["hide-input"]
from semres_book.publishing.chapter import Chapter

page = Chapter("bound", globals())

import pandas as pd

from semres_book.theorems.bound import experiment, figures
from semres_book.theorems.bound.evidence import evidence

parameters = page.parameters

# %% [markdown]
# The two tasks, Luce's rule and the noise floor $\Delta$ are **the paper's**. The theorems below are
# **proved here**, and whatever is only **computed** is marked so.
#
# ```{prf:theorem} The bound; not in the paper
# :label: the-bound
# :nonumber:
#
# Let each probe's least similarity be at least $\Delta = e^{-L}$ times its greatest, and let
# $K(x) = 1/(1 + e^x)$. With two items, there is a distribution $\mu$ on $[0, L]$ such that
#
# $$1 - p_S \ge \iint K(|x - y|) \, d\mu \, d\mu ,$$
#
# $$1 - p_I \ge \int K(x) \, d\mu .$$
#
# The scores that this allows form a convex region, and some model reaches each point of its outer edge.
# ```
#
# The space may be uneven, and have ties. Similarity need not be symmetric, or fall with distance, or
# be greatest for the probe itself. So the bound also covers a probe that is a fresh sample of its item.
#
# ## Try it
#
# Can an optimiser break it? Take 20 points in an uneven space, give it all 400 similarities to choose
# between a floor and 1, and let it raise $p_S$. It should end just short of the bound.

# %%
import numpy as np
from scipy.optimize import minimize

import semres

floor = 0.01
points = np.random.default_rng(0).lognormal(size=(20, 2))
distance = np.linalg.norm(points[:, None] - points, axis=2)
nearer = np.sign(distance[:, None, :] - distance[:, :, None])  # probe, this item, that item


def loss_and_gradient(log_g):
    g = np.exp(log_g).reshape(20, 20)
    chosen = g[:, :, None] / (g[:, :, None] + g[:, None, :])  # Luce's rule
    return -np.sum(nearer * chosen), -2 * np.sum(nearer * chosen * (1 - chosen), axis=2).ravel()


best = minimize(loss_and_gradient, np.full(400, -2.0), jac=True, bounds=[(np.log(floor), 0)] * 400)
print(f"its p_S:   {semres.score(np.exp(best.x).reshape(20, 20), distance).p_s:.4f}")
print(f"the bound: {semres.theory.bound(floor):.4f}")

# %% [markdown]
# ## Proof
#
# SymPy does the algebra, and stops the chapter if a step fails. The steps about distributions are
# argued in prose.
#
# **Depths.** Fix a probe. Call an item's *depth* $x$ the log of the probe's greatest similarity over
# that item's. It lies in $[0, L]$; let $\mu$ be its distribution when an item is drawn. Of two items
# whose depths differ by $s$, Luce's rule chooses the deeper with this chance:

# %%
from semres.theory.symbolic import any_model

error = any_model.pair_error()
error

# %% [markdown]
# **The two tasks.** In generalization, the best case is that the nearer item is the shallower, and
# the error is then $K(|x - y|)$. A tie in distance gives an error of 1/2, which is no less. In
# identification, the best case is that the probe's own item has depth 0, and the error against a
# rival at depth $x$ is then $K(x)$. That gives both inequalities for one probe.
#
# **Convexity.** $K$ is a mixture of triangles, with positive weights $w$:
#
# $$K(x) = \int_x^\infty (s - x) \, w(s) \, ds .$$

# %%
any_model.triangle_weights(error)

# %% [markdown]
# A triangle's height at $|x - y|$ is the length of the set of $z$ whose window $[z, z + s]$ holds both
# $x$ and $y$. Write $M_s(z)$ for the mass that $\mu$ puts in that window, and $E(\mu)$ for the double
# integral in the theorem. Then
#
# $$E(\mu) = \iint M_s(z)^2 \, w(s) \, dz \, ds .$$
#
# This is a sum of squares of linear functions of $\mu$, so it is convex.
#
# **All probes.** Each probe has its own $\mu$. By convexity, their mean error is at least the error
# of their mean $\mu$, so the inequalities hold for the model's scores. For the same reason the region
# is convex.
#
# **The edge is reached.** On a continuous circle, let depth rise with distance so that its
# distribution is $\mu$, and give the probe itself depth 0. Both inequalities are then equalities. ∎
#
# ## Computing it, with a certificate
#
# The edge of the region is where $\lambda \, p_S + (1 - \lambda) \, p_I$ is greatest, for some
# *preference* $\lambda$. `semres.theory.bound` finds the best $\mu$ on a grid. A grid alone could
# miss something better, but a convex function lies above its tangent plane. So no distribution, on or
# off the grid, has a weighted error below $\min \varphi - \lambda E(\mu)$, where
#
# $$\begin{aligned} \varphi(x) = {} & 2 \lambda \int K(|x - y|) \, d\mu(y) \\ & + (1 - \lambda) \, K(x) . \end{aligned}$$
#
# The function returns that limit, on a grid so fine that its own $\mu$ comes within $10^{-4}$ of it.

# %%
for floor in (0.5, 0.1, 0.01, 1e-6):
    limits = [semres.theory.bound(floor, preference) for preference in (1, 0.5, 0)]
    print(f"Δ = {floor:<6g}", "p_S ≤ {:.3f}  mean ≤ {:.3f}  p_I ≤ {:.3f}".format(*limits))

# %% [markdown]
# As a check, random models are scored exactly, by code that shares nothing with the bound's. All have
# uneven spaces, uneven weights and asymmetric similarities.

# %% tags=["hide-input", "remove-output"]
drawn = [
    experiment.random_models(one, parameters.models, parameters.seed) for one in parameters.noise
]
attempts = experiment.with_margins(pd.concat(drawn, ignore_index=True))
page.figure("attempts", *figures.attempts(attempts))

# %% [markdown]
# ```{glue:figure} attempts
# :alt: At each of two floors, a cloud of points presses against a curved edge, and none crosses it. The edge lies farther out at the lower floor.
#
# Each dot is a random model, and the shaded region is what the theorem allows. Along its curved edge,
# neither score can rise unless the other falls: that is the tradeoff.
# ```
#
# ## A closed form
#
# ```{prf:theorem} The rate; not in the paper
# :label: the-rate
# :nonumber:
#
# With two items, every model has
#
# $$1 - p_S \ge \frac{2 \ln 2}{L + \pi^2 / (4 \ln 2)} ,$$
#
# and some model has
#
# $$1 - p_S \le \frac{2 \ln 2}{L} .$$
# ```
#
# The window's mass $M_s$ integrates to $s$, and is 0 outside a stretch of length $L + s$. By
# Cauchy–Schwarz its square integrates to at least $s^2 / (L + s)$, so
#
# $$E(\mu) \ge \int_0^\infty \frac{s^2 \, w(s)}{L + s} \, ds .$$
#
# The convex $1/(L + s)$ lies above its tangent, which leaves only the moments $m_k$ of $w$. For the
# other side, spread the depths evenly: the error is at most the area under $K(|s|)$, which is $m_2$,
# divided by $L$.

# %%
second, third = any_model.moment(error, 2), any_model.moment(error, 3)
least, even = any_model.least_error(second, third), any_model.even_error(second)
display(second, third, least, even)

# %% [markdown]
# So the least error falls as $2 \ln 2 / \ln(1/\Delta)$, from both sides. To halve it, a model whose floor is
# already low must about square that floor. Between the two forms, the certified values follow a simple law, which is only
# **computed**:
#
# $$p_S \approx 1 - \frac{2 \ln 2}{L + c} .$$

# %% tags=["hide-input", "remove-output"]
import sympy as sp

rates = experiment.rates(*(sp.lambdify(any_model.reach, step.value) for step in (least, even)))
constant, law = experiment.fitted_law(rates)
page.quote(constant=f"{constant:.2f}", miss=f"{abs(law - rates.best_p_s).max():.5f}")
page.figure("law", *figures.law(rates.assign(fitted_law=law)))

# %% [markdown]
# ```{glue:figure} law
# :alt: As the floor falls over fifteen orders of magnitude, the best generalization climbs slowly towards one, inside a grey band that narrows to a line.
#
# The best $p_S$ of any model lies between the closed forms. With $c$ = {glue:text}`constant`, the law
# misses it by at most {glue:text}`miss`. We have not derived that constant.
# ```
#
# ## More items
#
# ```{prf:theorem} Any number of items; not in the paper
# :label: the-bound-for-more-items
# :nonumber:
#
# For every $n \ge 2$, the scores lie in the same region, and neither passes $1 / (1 + (n - 1) \Delta)$.
# ```
#
# Sort the $n$ items by depth, and break ties at random. Given the third, the first two, shuffled, are
# independent draws from one distribution on $[0, L]$; call their depths $x$ and $y$. No item is chosen
# more often than the first, which loses to the second alone with chance $K(|x - y|)$. So generalization
# errs at least that often, whichever item is nearest.
#
# In identification, the $n - 1$ rivals are $n$ draws with one dropped at random. The first survives at
# least half the time, and otherwise the second does. The strongest rival alone thus causes an error of
# at least the mean of $K(x)$ and $K(y)$. Both inequalities hold given the third, and convexity averages
# them as before. The second limit is proved in {doc}`any_kernel`. ∎
#
# With the kernel in {doc}`frontier`, this fixes the rate $1 / \ln(1/\Delta)$ of the error in
# generalization for every $n$, but not its factor. For more items neither limit on $p_S$ is tight, and
# the best $p_S$ is only **computed**:

# %% tags=["hide-input"]
page.say(f"**Limits on $p_S$ at Δ = {max(parameters.noise):g}**")
page.table(experiment.more_items(max(parameters.noise), [2, 4, 16, 64]))

# %% [markdown]
# ## What L is, in other terms
#
# Luce's rule is the same as adding Gumbel noise to each log similarity and choosing the largest
# {cite:p}`yellott1977relationship`. So $L$ is the range of a signal, in units of its noise.

# %%
g = np.array([1, 0.8, 0.2])
signals = np.log(g) + np.random.default_rng(0).gumbel(size=(100_000, 3))
print("largest signal:", (np.bincount(signals.argmax(axis=1)) / len(signals)).round(2))
print("Luce's rule:   ", (g / g.sum()).round(2))

# %% [markdown]
# | a model with | has $L$ at most |
# | --- | --- |
# | a softmax over logits, as in {doc}`attention <attention>` | the range of the logits |
# | cosines at temperature $T$ | $2 / T$ |
# | Gumbel noise, and signals at most $d'$ of its standard deviations apart | $d' \pi / \sqrt{6}$ |
#
# The last is close kin to the memory model of {cite:t}`schurgin2020psychophysical`, in which a signal
# is $d'$ times a similarity. Their noise is Gaussian, so the bound is a guide to it and not a theorem.
#
# As $L$ grows, evenly spread depths become as good as any. Similarity then falls exponentially with ball mass,
# which on a circle is distance. That is the shape of the law of {cite:t}`shepard1987toward`, which
# {cite:t}`sims2018efficient` derives from a limit on information. Here it comes from a limit on range,
# and only as the best shape: nothing says that a model will find it.
#
# ## Where it breaks
#
# - One similarity of 0 makes $\Delta = 0$, and the bound then allows everything. That includes the
#   noise-free step of Theorem 1. So the tradeoff comes from the floor, and not from a finite resolution
#   as such. A kernel that is 0 beyond a ball of mass $b$ must guess when both items lie outside, so
#   $p_S \le 1 - (1 - b)^2 / 2$. But if it falls steeply enough inside, it nears that limit and
#   $p_I = 1$ at once.
# - The choice must be Luce's, and an item's similarity must not depend on the other items. A network
#   that sharpens its choice afterwards is not bound by the range of an earlier layer.
# - Items must be drawn independently, and items and probes alike in both tasks. Trials that are picked
#   to be easy can pass the bound, and so can draws in which no item comes twice.
# - Of two equally near items, only a random one counts as right. If either did, scores could pass the bound.
#
# ## Verdict

# %% tags=["hide-input"]
page.verdicts(evidence(attempts, rates))

# %% [markdown]
# ## Exercises
#
# ```{exercise}
# :label: bound-temperature
#
# A model compares cosines at temperature 0.07. What is the most that its $p_S$ can be?
# ```
#
# ```{solution} bound-temperature
# :class: dropdown
#
# Its logits span at most $L = 2 / 0.07$. Call `semres.theory.bound(np.exp(-2 / 0.07))`, or put that $L$
# in the closed form. If its cosines are never negative, $L$ is half as large and the least error
# nearly doubles.
# ```
#
# ```{exercise}
# :label: bound-identifier
#
# Which $\mu$ is best for identification alone, and what are its scores?
# ```
#
# ```{solution} bound-identifier
# :class: dropdown
#
# $K$ falls, so all the mass goes to depth $L$: every other item is at the floor. Then
# $p_I = 1 - K(L) = 1/(1 + \Delta)$, and $p_S = 1 - K(0) = 1/2$, which is chance.
# ```
