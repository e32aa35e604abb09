# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How many attributes describe a concept?
#
# The paper finds that a few attributes of high RoA describe a concept, and that the number needed is
# an inverted U in visual complexity. The first holds in our networks: RoA's order needs several times
# fewer attributes than a random one, though no fewer than plain activation does. The U stays open: in
# one family of generated sets, length rises and then falls, but
# the fall cannot be separated from falling accuracy.
#
# An attribute is one channel of a network, and its RoA says how representative it is of a concept.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
sets: list[str] = [
    "lego",
    "geo2d",
    "rendered",
    "caltech101_animals",
    "miniplaces",
    "imagenette",
]  # folders of class folders; "rendered" is drawn by the book
folder: str = ""  # where they are, in place of images/ under SEMRES_DATA (path)
classes: int = 8  # classes in each set; 0 for all [0, 100000]
images: int = 60  # images in each class [3, 100000]
seeds: list[int] = [0, 1, 2]  # each draws a split and a start [0, 4294967295]
network: str = "small"  # the ResNet that is trained from scratch {small, resnet18, resnet50}
size: int = 56  # side of its images, in pixels [56, 1024]
epochs: int = 60  # passes over the training images [1, 10000]
batch: int = 32  # images in a step [2, 4096]
backbone: str = "timm/resnet18.a1_in1k"  # the frozen network, by timm's name or in a folder
backbone_size: int = 112  # side of its images, in pixels [32, 1024]
graded: int = 100  # generated sets in each family [1, 1000]
graded_images: int = 60  # images in each of their classes [3, 10000]
device: str = "auto"  # where the networks run {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres_book.publishing.chapter import Chapter

page = Chapter("description_length", globals())

from semres.concepts.figures import accuracy_by_k
from semres_book.concepts.description_length import evidence, figures
from semres_book.concepts.description_length.experiment import EXPERIMENT
from semres_book.concepts.description_length.summary import Summary, u_table

tables, parameters = page.tables(EXPERIMENT)
summary = Summary.of(tables)
page.say(evidence.introduction(summary, parameters))
page.quote(size=parameters.size, epochs=parameters.epochs, graded=parameters.graded)

# %% [markdown]
# ```{admonition} The paper's claims (§3.1 and Figure 4)
#
# Models describe a concept with a few attributes of high RoA. The number that they need is an inverted
# U in visual complexity.
# ```
#
# ## One mask
#
# For each concept, rank the attributes by RoA, as {doc}`visual_complexity` defines it. Keep the top $K$,
# set the rest to 0, and let the network's final layer classify. The **description length** is the
# smallest $K$ at which accuracy is within 0.05 of that with every attribute (Eq. 5).
#
# Try it where the answer is known. Each of eight made-up concepts raises its own 16 of 128 attributes,
# and a final layer adds up those 16. We keep the first concept's top eight.

# %%
import numpy as np

from semres import concepts

rng = np.random.default_rng(0)
labels = np.repeat(np.arange(8), 60)
weight = np.arange(8)[:, None] == np.arange(128) // 16  # (concepts, attributes)
features = np.maximum(0, 1 + weight[labels] + rng.normal(0, 0.5, (480, 128)))
train, member = np.arange(480) % 3 > 0, labels == 0

top = np.argsort(-concepts.roa(features[train], labels[train])[0])[:8]
logits = features[:, top] @ weight[:, top].T
margin = logits[:, 0] - logits[:, 1:].max(axis=1)  # above 0, the layer says "concept 0"


def report(says_yes):
    hits, false_alarms = says_yes[member & ~train].mean(), says_yes[~member & ~train].mean()
    print(f"held-out hits {hits:.0%}, false alarms {false_alarms:.0%}")


print("top attributes:", np.sort(top))
report(margin > 0)

# %% [markdown]
# RoA found the right attributes. The paper's accuracy is the share of hits, so it calls this mask
# perfect. But the mask says yes to *every* image, because it keeps no evidence for any rival.
# **Balanced accuracy**, the mean of hits and correct rejections, calls it worthless. That is wrong too:
# the margins do tell the concept from the rest, and only the threshold of 0 is misplaced.
#
# So we fit each mask's threshold to the training images, and take balanced accuracy on the others.
# That is **calibrated accuracy**.


# %%
def separation(threshold):
    says_yes = margin > threshold
    return says_yes[member & train].mean() - says_yes[~member & train].mean()


report(margin > max(margin[train], key=separation))

# %% [markdown]
# `concepts.describe` does this for every concept and $K$, in four orders: RoA's two forms (the paper's
# Eq. 2, and Eq. 3, which is our default), plain
# activation, and a random one. Its `length` is the calibrated one. In the table, RoA should win on the
# planted features, and no order should win on noise. Only the calibrated length passes both controls:
# the balanced one prefers a random order, and the paper's prefers RoA's order even on noise.

# %%
import pandas as pd

noise = np.maximum(0, 1 + rng.normal(0, 0.5, features.shape))
worlds = {"planted": concepts.describe(features, labels), "noise": concepts.describe(noise, labels)}
lengths = pd.concat(worlds, names=["features"]).groupby(["features", "order"], sort=False)
print(lengths[["length", "balanced_length", "paper_length"]].median())

# %% [markdown]
# ## Real networks
#
# Every image set has the same number of classes and images, and the same two networks.
#
# - **From scratch:** one ResNet for each set and seed, trained for {glue:text}`epochs` epochs at
#   {glue:text}`size` pixels, with a last feature map of 7 × 7.
# - **Frozen:** one pretrained ResNet, with a final layer fitted to each set. It has seen ImageNet, and
#   so `imagenette`.
#
# Two thirds of the images train, rank and calibrate, and the rest test. Near-duplicates stay on one
# side. A model that has not come a quarter of the way from chance to perfect describes nothing. We
# mark it as not usable, and leave it out of every verdict.

# %% tags=["hide-input", "remove-output"]
for key, network in (("figure_4b", "from scratch"), ("figure_4b_frozen", "frozen")):
    curves = summary.curves[summary.curves.network == network]
    page.figure(key, *accuracy_by_k(curves, measure=summary.measure))
page.figure("figure_4d", *figures.lengths(summary.models_in_main_order(), summary.measure))

# %% [markdown]
# ```{glue:figure} figure_4b
# :alt: For each set, the paper’s accuracy in RoA’s order is high after a few attributes, while false alarms climb to nearly one. Calibrated accuracy starts near its final level in RoA’s order, and lower in a random one. For geo2d it stays at chance.
#
# After Figures 4b and 4c, for the networks trained from scratch; means over concepts and seeds. The
# paper's accuracy (left) rises with the false alarms (middle), even for `geo2d`, whose network has
# learnt nothing. Calibrated (right), the first attribute in RoA's order does most of the work. A
# random order needs more, though on `lego` it soon overtakes.
# ```
#
# ```{glue:figure} figure_4b_frozen
# :alt: With the frozen backbone, calibrated accuracy rises with the number of attributes in every set, and sooner in the informed orders than in a random one.
#
# The same for the frozen backbone. Eq. 3 reaches full calibrated accuracy sooner than a random order
# in every set, and lies close to plain activation.
# ```
#
# The table gives typical calibrated lengths in each order, as geometric means over concepts and seeds.
# Its last two columns are the lengths by the two other accuracies, with attributes ranked by Eq. 3.

# %% tags=["hide-input"]
page.table(summary.typical_lengths(), 1)

# %% [markdown]
# ## Against visual complexity
#
# ```{glue:figure} figure_4d
# :alt: From scratch, lego has the longest calibrated description and the rendered set the shortest. With the frozen backbone, the photographs have the shortest. No panel peaks in the middle.
#
# After Figures 4a and 4d. Large dots are sets, small ones seeds, and hollow ones not usable. The
# longest descriptions are those of `lego`, near the simple end. The rendered objects, in the middle,
# are no peak.
# ```
#
# The paper tests its U with the two lines of {cite:t}`simonsohn2018two`: a rising line, then a falling
# one, each significant. Six sets cannot carry that test. Seeds and concepts do not help, because they
# share their set's complexity. To see why, give six sets random means, and copy each with a little
# noise.

# %%
complexity = np.repeat(np.arange(6), 50)
found = [
    concepts.two_lines(complexity, rng.normal(size=6)[complexity] + rng.normal(0, 0.1, 300)).is_u
    for _ in range(30)
]
print(f"The test finds a U, upright or inverted, in {sum(found)} of {len(found)} such runs.")

# %% [markdown]
# ## Two graded families
#
# So we generate two families of {glue:text}`graded` independent sets each, for the frozen backbone. In
# `clutter` a concept is one polygon among more and more specks. In `parts` it is an arrangement of more
# and more polygons.
#
# A harder set has a less accurate model, and a lower bar is reached with fewer attributes. That alone
# could bend the line, so each of the two lines also gets a term for accuracy. With two families tested,
# the verdict asks for $p < 0.025$. These sets were drawn afresh after that criterion was fixed. If sets
# scatter by 0.4 in log length, 100 of them find a U a quarter as high as the paper's more than nine
# times in ten. That assumes accuracy to be unrelated to complexity. In `parts` the two move together,
# and such a U would be missed more often than found.

# %% tags=["hide-input", "remove-output"]
tests = summary.u_tests()
page.figure("families", *figures.examples())
page.figure("two_lines", *figures.graded_lengths(summary, tests))

# %% [markdown]
# ```{glue:figure} families
# :alt: Above, a polygon among ever more coloured specks. Below, arrangements of ever more coloured polygons.
#
# One image from each of four sets in each family, with its number of specks or parts.
# ```
#
# ```{glue:figure} two_lines
# :alt: In the clutter family length is nearly level. In the parts family it rises, then turns down slightly where accuracy falls; with accuracy held fixed, the second line is level.
#
# Each point is one set, and the lines hold accuracy fixed. `clutter` shows no U. In `parts` length
# rises clearly. It then falls a little, which the test accepts as a U if accuracy is left free, but
# not once it is held fixed.
# ```
#
# The verdict rests on the first two rows of the table, and stands only if the others agree. The area
# is the shortfall from full accuracy, summed over $K$.

# %% tags=["hide-input"]
page.table(u_table(tests))

# %% [markdown]
# ## Where it breaks
#
# A mask belongs to one concept, so calibrated accuracy judges a detector, not a classifier. The measure
# is ours: the paper's own cannot tell a description from noise. With a few dozen test images a concept,
# one image can decide whether a mask is within the tolerance, so single lengths are rough. Polygons are
# not photographs, and what holds in a generated family need not hold between data sets. Complexity
# and accuracy move together, so holding accuracy fixed could also hide a real fall.
#
# ## Verdict

# %% tags=["hide-input"]
page.verdicts(evidence.evidence(summary, parameters))

# %% [markdown]
# ## Something to try
#
# Describe your own concepts; see {doc}`../guide/concepts`.
#
# ```bash
# semres concepts my_classes --report concepts.html
# ```
