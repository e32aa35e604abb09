# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A bridge: attributes as a resolution
#
# One paper limits how far similarity reaches. The other limits how many attributes describe a concept.
# Are these the same limit? Sometimes. Ranked by the second paper's Eq. 2, more and more attributes
# trace a tradeoff curve, strongly for orientation and weakly for birds. For hue they are not shown
# to beat random ones, and ranked by its Eq. 3 they work only for the birds.
#
# Neither paper makes this claim. All of it is **computed**, on a frozen ResNet. An attribute is one
# channel of that network. Eqs. 2 and 3 are two forms of RoA, which says how representative an
# attribute is of a concept: see {doc}`visual_complexity`.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
backbone: str = "timm/resnet18.a1_in1k"  # the frozen network, by timm's name or in a folder
backbone_size: int = 112  # side of its images, in pixels [32, 1024]
seeds: list[int] = [0, 1, 2, 3, 4]  # each draws images and random masks [0, 4294967295]
levels: int = 24  # orientations, and hues [4, 360]
images: int = 10  # images of each level or species [1, 1000]
species: int = 0  # use at most this many birds; 0 for all [0, 100000]
device: str = "auto"  # where the networks run {auto, cpu, cuda, mps}
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres_book.publishing.chapter import Chapter

page = Chapter("bridge", globals())

from semres_book.concepts.bridge import evidence, figures
from semres_book.concepts.bridge.experiment import EXPERIMENT

tables, parameters = page.tables(EXPERIMENT)
scores = tables["scores"]
page.quote(levels=parameters.levels, images=parameters.images, seeds=len(parameters.seeds))

# %% [markdown]
# ## The idea
#
# Give each concept its mean activation, and keep only its top $K$ attributes. Let similarity be the
# cosine of what is left. With $K = 1$, two concepts seldom share an attribute, so $g$ is 0 for almost
# every pair: a narrow kernel. With every attribute, all concepts look alike: a wide one.
#
# Here is the mask on a **made-up network**: 24 concepts on a circle, and 96 attributes that each prefer
# one place on it. A concept's top $K$ attributes are an arc, so $p_S$ should peak when arcs overlap for
# near concepts and not for far ones.

# %%
import numpy as np
import pandas as pd

import semres
from semres.scoring.spaces import around

concept, preferred = np.arange(24) / 24, (np.arange(96) + 0.3) / 96
truth = around(concept[:, None] - concept)
activation = 2 - around(concept[:, None] - preferred)  # a row for each concept
roa = semres.concepts.roa(activation, np.arange(24), equation=2)
rank = (-roa).argsort(axis=1).argsort(axis=1)  # 0 for a concept's top attribute
rows = []
for k in (1, 8, 32, 64, 96):
    masked = np.where(rank < k, activation, 0)
    directions = masked / np.linalg.norm(masked, axis=1, keepdims=True)
    result = semres.score(directions @ directions.T, truth)
    rows.append([k, result.p_s, result.p_i])
page.table(pd.DataFrame(rows, columns=["K", "p_S", "p_I"]))

# %% [markdown]
# ```{admonition} The hypothesis, and what would refute it
#
# If $K$ acts as a resolution, it traces a curve like that of {doc}`theorem_1`. So, with 95% intervals
# over seeds:
#
# 1. $p_S$ peaks between the ends, above both;
# 2. that peak is above the best of random masks;
# 3. $p_I$ is lower with every attribute than with one.
#
# If any of these fails in a space, $K$ is not shown to be a resolution there. The second matters most,
# since masks of any kind overlap more as they grow.
# ```
#
# ## Result
#
# The concepts are {glue:text}`levels` orientations of a grating, as many hues of a disc, and the bird
# species with their tree. Each of {glue:text}`seeds` seeds draws {glue:text}`images` images a concept.

# %% tags=["hide-input", "remove-output"]
page.figure("bridge", *figures.bridge(scores))

# %% [markdown]
# ```{glue:figure} bridge
# :alt: Under Eq. 2, generalization for orientation rises to a high peak at a few dozen attributes and falls again. For birds there is a low peak, and for hue almost none. From one attribute to all, identification falls under every order.
#
# Two-item scores as $K$ grows, with 95% intervals over seeds, and (below) one score against the
# other. Only the orientations, under Eq. 2, come near the peak of Theorem 1's curve. They pass
# outside the curve, which holds only for a step kernel. Identification falls with $K$ for random
# masks too, so that fall alone is no evidence.
# ```
#
# The table gives the margin on each of the three conditions.
# Each seed is scored at the $K$ that the other seeds find best.

# %%
rows = []
for space, in_space in scores.groupby("space", sort=False):
    for order in ("Eq. 2", "Eq. 3"):
        rows.append({"space": space, "RoA": order} | evidence.margins(in_space, order))
page.table(pd.DataFrame(rows))

# %% [markdown]
# ## Where it breaks
#
# A concept is its own probe, so $p_I$ measures only how little the masks overlap. A mask is chosen with
# the labels, against the other concepts, which already centres the features; other ways to remove what
# all concepts share might do as well.
#
# Seeds vary the images and the random masks, but not the network, so the intervals leave out its luck.
# How much is that? Below, ten made-up networks have attributes that know nothing of a circle of 24
# concepts, and ten more of a circle with as many concepts as there are bird species. The margin for hue
# is of about the size of that luck; those for orientation and for the birds are far larger.

# %%
from semres.scoring.spaces import grid_distance
from semres_book.concepts.bridge.masks import masked_scores

rng = np.random.default_rng(0)
for count in (24, 95):
    circle = grid_distance(count, periodic=True)
    luck = []
    for _ in range(10):
        likelihood = rng.dirichlet(np.ones(512), size=count)  # P(z|c), unrelated to `circle`
        peak = masked_scores(likelihood, circle, rng).groupby("order").p_s.max()
        luck.append(peak["Eq. 2"] - peak["random"])
    print(f"{count} concepts: peak over random masks, {min(luck):.3f} to {max(luck):.3f} by luck")

# %% [markdown]
# ## Verdict

# %% tags=["hide-input"]
page.say(evidence.findings(scores))

# %% [markdown]
# ## Something to try
#
# ```{exercise}
# :label: bridge-shuffled
#
# Shuffle the concepts of the made-up network, so that its attributes are tuned to the wrong circle.
# Which score still changes with $K$ as before?
# ```
#
# ```{solution-start} bridge-shuffled
# :class: dropdown
# ```
#
# Identification falls exactly as before, since it never uses the true distances. Only generalization
# can tell a resolution from masks that merely grow.

# %%
shuffled = np.random.default_rng(0).permutation(activation)
curves = masked_scores(shuffled / shuffled.sum(axis=1, keepdims=True), truth, rng)
page.table(curves.query("order == 'Eq. 2' and k in (1, 8, 32, 64, 96)")[["k", "p_s", "p_i"]])

# %% [markdown]
# ```{solution-end}
# ```
#
# Does a wider backbone move the best $K$?
#
# ```bash
# semres run bridge -p source run -p backbone timm/resnet50.a1_in1k
# ```
