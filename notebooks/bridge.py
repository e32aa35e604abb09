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
# Are these the same limit? Sometimes. Under Eq. 2, keeping more attributes traces a tradeoff curve,
# strongly for orientation and weakly for birds. For hue it does no better than random masks, and
# under Eq. 3 it works only for the birds.
#
# Neither paper makes this claim. All of it is **computed**, on a frozen ResNet.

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
from semres.publishing.chapter import Chapter

page = Chapter("bridge", globals())

import pandas as pd

from semres.experiments import bridge
from semres.plots import concepts as plots

record = page.results(lambda kept: bridge.run(kept, page.settings))
ran, scores = record.run["parameters"], record.tables["scores"]
page.quote(levels=ran["levels"], images=ran["images"], seeds=len(ran["seeds"]))

# %% [markdown]
# ## The idea
#
# Give each concept its mean activation, and keep only its top $K$ attributes. Let similarity be the
# cosine of what is left. With $K = 1$, two concepts seldom share an attribute, so $g$ is 0 for almost
# every pair: a narrow kernel. With every attribute, all concepts look alike: a wide one.
#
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
# The concepts are {glue:text}`levels` orientations of a grating, as many hues of a disc, and the bird
# species with their tree. Each of {glue:text}`seeds` seeds draws {glue:text}`images` images a concept.
#
# ## Result

# %% tags=["hide-input", "remove-output"]
page.figure("bridge", *plots.bridge(scores))

# %% [markdown]
# ```{glue:figure} bridge
# :alt: Under Eq. 2, generalization for orientation rises to a high peak at a few dozen attributes and falls again. For birds there is a low peak, and for hue almost none. Identification falls with K under every order.
#
# Two-item scores as $K$ grows, with 95% intervals over seeds, and their paths on the plane. Only the
# orientations, under Eq. 2, come near the peak of Theorem 1's curve. They pass outside the curve,
# which holds only for a step kernel. Identification falls with $K$ for random masks too, so that
# fall alone is no evidence.
# ```
#
# The table gives the three margins. Each seed is scored at the $K$ that the other seeds find best.

# %% tags=["hide-input"]
margins = {
    key: bridge.margins(scores[scores.space == key[0]], key[1])
    for key in scores.query("order != 'random'").groupby(["space", "order"], sort=False).groups
}
page.table(
    pd.DataFrame(
        {"space": space, "RoA": order} | {name: str(value) for name, value in own.items()}
        for (space, order), own in margins.items()
    )
)

# %% [markdown]
# ## Where it breaks
#
# A concept is its own probe, so $p_I$ measures only how little the masks overlap. A mask is chosen with
# the labels, against the other concepts, which already centres the features; other ways to remove what
# all concepts share might do as well. Seeds vary the images and the random masks, but not the network.
#
# ## Verdict

# %% tags=["hide-input"]
holds = {key: all(value.low > 0 for value in own.values()) for key, own in margins.items()}
page.say(
    "\n".join(
        f"- **{order}.** All three hold for: {', '.join(space for space, own in holds if own == order and holds[space, own]) or 'no space'}. "
        f"Not shown for: {', '.join(space for space, own in holds if own == order and not holds[space, own]) or 'none'}."
        for order in ("Eq. 2", "Eq. 3")
    )
)

# %% [markdown]
# ## Something to try
#
# Does a wider backbone move the best $K$?
#
# ```bash
# semres run bridge -p source run -p backbone timm/resnet50.a1_in1k
# ```
