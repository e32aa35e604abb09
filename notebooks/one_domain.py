# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Many networks, one domain
#
# Does a longer description make a network better at rules and worse at similarity? A few data sets
# cannot say, so we train many small networks on the same images, and push their description lengths
# apart. We find neither trend, and correlations as strong as the paper's lie outside our intervals.
# That is a result about these networks, which are far from the paper's.
#
# A description's length is the number of attributes that a network needs to recognise a concept: see
# {doc}`description_length`.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
sets: list[str] = ["eth80", "rendered"]  # the domains: folders of class folders, or "rendered"
folder: str = ""  # where they are, in place of images/ under SEMRES_DATA (path)
classes: int = 8  # classes in each set; 0 for all [0, 100000]
images: int = 60  # images in each class [3, 100000]
networks: int = 30  # networks for each set, evenly spread in selectivity [1, 1000]
selectivity: list[float] = [-5, 0]  # its lowest and highest weight in the loss [-100, 100]
epochs: int = 20  # their passes over the training images [1, 10000]
steady_networks: int = 6  # networks for each set that train at a constant rate [1, 1000]
steady_epochs: int = 48  # their passes over the training images [2, 10000]
network: str = "small"  # the ResNet that is trained {small, resnet18, resnet50}
size: int = 56  # side of its images, in pixels [56, 1024]
batch: int = 32  # images in a step [2, 4096]
pictures: int = 120  # of Peterson's animals, and of the fruits [4, 120]
objects: int = 20  # rendered images of each kind of object [2, 1000]
seed: int = 0  # draws each network's split and start [0, 4294967295]
device: str = "auto"  # where the networks run {auto, cpu, cuda, mps}
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %%
from semres_book import Chapter

page = Chapter("one_domain", globals())  # checks the parameters

# %% [markdown]
# ```{admonition} The paper's claims (§3.2 and E.1; Figures 5a, 5b and A3)
#
# As description length grows, generalizing by similarity gets worse ($r = -0.48$) and generalizing by
# rule gets better ($r = 0.68$). Both are stable once training has converged.
# ```
#
# ## A dial for description length
#
# Networks that learn different data sets differ in much besides description length. So here every
# network of a domain learns the same images with the same labels, and one term of the loss differs.
# It weighs **selectivity**: how much more an attribute responds to its favourite concept than to the
# others {cite:p}`leavitt2021selectivity`. A negative weight penalises it, which should spread each
# concept over more attributes.

# %% tags=["method"]
import torch


def mean_selectivity(attributes, labels):
    """From 0, if every attribute answers all concepts alike, to 1, if each answers only one."""
    member = (labels.unique()[:, None] == labels).float()
    means = member @ attributes / member.sum(dim=1, keepdim=True)  # concepts × attributes
    favourite = means.amax(dim=0)
    others = (means.sum(dim=0) - favourite) / max(len(means) - 1, 1)
    return ((favourite - others) / (favourite + others + 1e-7)).mean()


def loss(logits, attributes, labels, weight):
    error = torch.nn.functional.cross_entropy(logits, labels)
    return error - weight * mean_selectivity(attributes, labels)


# %% [markdown]
# The next cell makes two codes for four concepts by hand, and shows that the less selective one has the
# longer description.

# %%
import numpy as np

from semres import concepts

rng = np.random.default_rng(0)
labels = np.repeat(np.arange(4), 90)
favoured = labels[:, None] == np.arange(64) % 4  # each attribute has a favourite concept

for preference in (2.0, 0.3):
    features = np.maximum(0, 1 + preference * favoured + rng.normal(0, 0.4, favoured.shape))
    selective = mean_selectivity(torch.tensor(features).float(), torch.tensor(labels))
    length = concepts.describe(features, labels).query("order == 'Eq. 3'").length.mean()
    print(f"selectivity {selective:.2f}: {length:.1f} attributes")

# %% [markdown]
# There are two domains: ETH-80's photographs of small objects, split so that no object is in both
# training and test, and our rendered objects. The range of the dial was chosen in a pilot that
# looked only at description length and accuracy.

# %%
from semres_book.concepts import one_domain_evidence as evidence
from semres_book.concepts.one_domain import EXPERIMENT

tables, parameters = page.tables(EXPERIMENT, loss=loss)
dialled, steady = evidence.with_tests(tables["networks"]), evidence.with_tests(tables["steady"])
page.say(evidence.introduction(parameters))

# %% tags=["hide-input", "remove-output"]
from semres_book.concepts import figures

page.figure("dial", *figures.dial(dialled))
page.figure("against_length", *figures.against_length(dialled))
page.figure("figure_a3", *figures.steady_training(steady))

# %% [markdown]
# ```{glue:figure} dial
# :alt: Description length is shortest with no penalty, rises quickly as the weight goes below zero, and then scatters around a level. Accuracy is high for the rendered objects and lower for ETH-80.
#
# Each dot is a network. A small penalty lengthens the descriptions, and a larger one adds little.
# Networks with similar weights still differ widely. Every network is far above chance.
# ```
#
# ## Length against generalization
#
# Each network takes the tests of {doc}`rules_and_similarity`, which are `concepts.similarity_score` and
# `concepts.analogy_scores`. Its **similarity** is the mean of its
# rank correlations with people's ratings of animals and of fruits. Its **rules** are the mean share of
# analogies solved, over two sets of rendered objects.
#
# The statistic is the correlation with log length, after the domain and the accuracy are regressed out
# of both. The cell shows why: two made-up domains that differ in both length and score are strongly
# correlated, although length does nothing within either.

# %%
from semres_book.concepts.analysis import partial_correlation

domain = np.repeat([0, 1], 30)
length, score = 3 * domain + rng.normal(size=(2, 60))
print(f"pooled: r = {partial_correlation(length, score):.2f}")
print(f"within domains: r = {partial_correlation(length, score, domain):.2f}")
power = evidence.power(0.48, networks=60, held=3)
print(f"power for the paper's weaker correlation: {power:.0%}")

# %% [markdown]
# ```{glue:figure} against_length
# :alt: Two clouds of networks in each panel, with no trend against description length inside either. The rendered networks score higher, most clearly on rules.
#
# After Figures 5a and 5b, with a dot for each network. The domains differ, but within each, neither
# score clearly follows description length.
# ```
#
# The verdict rests on the first row of each test, and stands only if the other ways to measure agree.

# %% tags=["hide-input"]
page.table(evidence.relations_table(dialled))

# %% [markdown]
# ## Does generalization settle?
#
# A learning rate that falls to zero freezes any score. So these networks train at a constant rate, with
# a weight of 0 on selectivity. We fit a line to each one's scores over the second half of training. Stability
# is an equivalence claim: the whole 95% interval of the change must lie within ±0.05, which is half of
# the smallest lead that the paper reports.
#
# ```{glue:figure} figure_a3
# :alt: Similarity stays near its starting level throughout. Analogies jump early for the rendered networks and then creep up, and stay level for ETH-80. Training accuracy is still rising slowly in the second half.
#
# After Figure A3, with 95% intervals over networks; the second half is shaded. Three of the four
# scores are stable there. The rendered networks still gain a little on rules, and their training has
# not quite converged.
# ```
#
# ## Where it breaks
#
# The dial changes more than description length, so a correlation here belongs to this way of making
# long descriptions. The paper's lengths differ because its data sets do, and they span a much wider
# range. These networks are small, and agree with people far less than people agree with each other.
# A length is measured on few images, and such noise weakens any correlation with it.
# All of them are scored on the same pictures, so the intervals cover other networks, not other pictures.
#
# ## Verdict

# %% tags=["hide-input"]
page.verdicts(evidence.evidence(tables, parameters))

# %% [markdown]
# ## Something to try
#
# Use a domain of your own, as a folder of class folders.
#
# ```bash
# semres run one_domain --profile cpu -p folder my_data -p sets cells
# ```
