# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A CNN trades species for phylogeny
#
# Does the tradeoff appear in a real network, on real photographs? It does. We fine-tune a ResNet-50 by the
# paper's recipe. A loss that favours the birds' evolutionary tree leaves it generalizing better, and identifying
# worse, than a loss that favours naming the species. The paper's band of resolutions in which both improve appears
# too, but its gain in identification comes from comparing balls that hold different shares of the photographs.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
model: str = "timm/resnet50.tv_in1k"  # a ResNet, by timm's name or in a local folder
trains: str = "head"  # a head on frozen features, or the whole network {head, all}
alphas: list[float] = [0, 0.25, 0.5, 0.75, 0.8, 0.85, 0.9, 0.95, 1]  # weights of L_sim [0, 1]
seeds: list[int] = [42, 43, 44, 45, 46]  # each draws a split and a start [0, 4294967295]
size: int = 128  # side of an image, in pixels [32, 1024]
epochs: int = 15  # passes over the training images [1, 1000]
batch: int = 64  # images in a batch [2, 4096]
accumulate: int = 1  # batches in a step [1, 1000]
optimiser: str = "adam"  # AdamW, or SGD with momentum 0.9 {adam, sgd}
learning_rate: float = 1e-3  # cut tenfold when the validation loss stalls [0, 10]
images: str = ""  # your own class folders (path)
tree: str = ""  # your own Newick or Nexus tree (path)
mapping: str = ""  # a table with the columns folder and tip (path)
species: int = 0  # use at most this many species; 0 for all [0, 100000]
photographs: int = 0  # use at most this many of each; 0 for all [0, 100000]
device: str = "auto"  # where the network runs {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %%
from semres_book import Chapter
from semres_book.birds import figures

page = Chapter("birds", globals())  # checks the parameters

# %% [markdown]
# ```{admonition} The paper's claims (§5 and A.8.2; Figures 5a, 9 and 10)
#
# The weight $\alpha$ moves the loss from naming the species, at 0, to matching the tree, at 1.
#
# 1. A higher $\alpha$ improves generalization, by up to 25%, and costs 10 to 20% of identification.
# 2. A higher $\alpha$ generalizes better to unseen species.
# 3. In a narrow band of $\varepsilon$, a moderate $\alpha$ improves both.
# ```
#
# ## The loss
#
# An ImageNet ResNet is trained on photographs of birds {cite:p}`wah2011cub` with the loss
#
# $$L = (1 - \alpha) \, L_\text{id} + \alpha \, L_\text{sim} .$$
#
# $L_\text{id}$ is the cross-entropy of the species. $L_\text{sim}$ is the mean squared difference,
# within a batch, between feature distances and distances in the tree, each divided by its largest
# value. That is how the paper's released code has it.
#
# This cell is the method: every network below was trained by calling it on a batch. `species` gives
# the number of each photograph's species, and `kinship` the distances in the tree between those
# numbers. The loss is one number for the whole batch.

# %% tags=["method"]
import torch
from torch.nn.functional import cross_entropy


def over_largest(distances):
    return distances / distances.max().clamp_min(1e-8)


def loss(features, logits, species, kinship, alpha):
    l_id = cross_entropy(logits, species)
    in_features = over_largest(torch.cdist(features, features))
    in_tree = over_largest(kinship[species][:, species])
    l_sim = (in_features - in_tree).square().mean()
    return (1 - alpha) * l_id + alpha * l_sim


# %% [markdown]
# Here it is on **made-up features** of four species in two families. This "network" has one weight:
# the gap between sister species, up to the 4 units that part the families. Naming species should
# push sisters as far apart as it can, and the tree should pull them together.

# %%
import numpy as np

label = np.repeat([0, 1, 2, 3], 25)  # photographs of crow, raven, gull and tern
kinship = np.array([[0, 1, 8, 8], [1, 0, 8, 8], [8, 8, 0, 1], [8, 8, 1, 0]], float)  # in the tree
scatter = np.random.default_rng(0).normal(0, 0.4, (len(label), 2))


def network(gap):
    centres = np.array([[0, 0], [0, gap], [4, 0], [4, gap]])
    features = centres[label] + scatter
    return features, -np.square(features[:, None] - centres).sum(axis=2)  # a logit for each species


def best_gap(alpha):
    gaps = np.linspace(0, 4, 41)
    batches = [map(torch.tensor, [*network(gap), label, kinship]) for gap in gaps]
    return gaps[np.argmin([loss(*batch, alpha) for batch in batches])]


learnt = {alpha: best_gap(alpha) for alpha in (0, 0.9, 1)}

# %% [markdown]
# ## The scores
#
# Two photographs are similar, $g = 1$, when their features lie within $\varepsilon$, and otherwise
# $g = 0$. For generalization, a probe and two items come from three different species. **When the two
# are equally near in the tree, the triplet scores 1/2.** For identification, the probe is another
# photograph of one item's species.
#
# With such a $g$, Luce's rule is $1/2 + (g_1 - g_2)/2$. Each score is then a weighted count of the
# pairs within $\varepsilon$, and one sort gives it exactly, for all triplets and all thresholds. The
# three made-up networks already trade one score for the other.

# %%
import pandas as pd
from scipy.spatial.distance import pdist

from semres.scoring.triplets import Triplets

triplets = Triplets(label, kinship)
rows = []
for alpha, gap in learnt.items():
    features, _ = network(gap)
    curve = triplets.sweep(pdist(features))  # both scores, at every threshold
    rows.append([alpha, gap, curve.p_s.max(), curve.p_i.max()])
print(pd.DataFrame(rows, columns=["α", "gap between sisters", "best p_S", "best p_I"]).round(2))

# %% [markdown]
# ## The tradeoff in real photographs
#
# Each seed holds out 15% of the species, and divides the others' photographs 64/16/20 into training,
# validation and test sets. Only test photographs and held-out species are scored. Like the paper, we fine-tune
# *the whole network*, by SGD with four batches of 8 to a step, and it decides the verdicts. A far cheaper experiment, with more
# values of $\alpha$, trains *the head*: two new layers on the same ResNet-50's frozen features, by AdamW in batches
# of 64. The parameters above are the head's. The cell opens three records, in this order: the head, the whole network, and a
# *slowed* network that serves as a control below.

# %%
from semres_book.birds import evidence
from semres_book.birds.evidence import Network
from semres_book.birds.experiment import EXPERIMENT


def recorded(name):
    record = page.recorded(name, loss=loss)
    return Network(record.tables, page.parameters.replace(**record.run["parameters"]))


main = Network(*page.tables(EXPERIMENT, loss=loss))  # the head, or your own run
networks, slowed = [main], None
if source == "recorded" and not results and main.parameters.trains == "head":
    main, slowed = recorded("birds_whole"), recorded("birds_slowed")
    networks.insert(0, main)

# %% tags=["hide-input"]
page.say(evidence.what_ran(networks))

# %% tags=["hide-input", "remove-output"]
matched = main.tables["species"].matched
page.quote(no_tip=(matched == "no tip").sum(), no_folder=(matched == "no folder").sum())
page.quote(network=main.name)
page.figure("figure_5a", *figures.loops(main.rows("masses")))
page.figure("best", *figures.best_scores(networks))
page.figure("figure_9", *figures.species_distances(main.rows("pairs")))
page.figure("figure_10c", *figures.training_paths(main.rows("peaks", "seen")))

# %% [markdown]
# Left out are {glue:text}`no_tip` folders of photographs with no tip in the tree, and
# {glue:text}`no_folder` tips with no folder. The run's `species` table names them.
#
# ```{glue:figure} figure_5a
# :alt: Loops on the plane of generalization and identification, one for each alpha, for seen and for held-out species.
#
# After Figures 5a and 10a, for {glue:text}`network`; means over seeds. Each loop is one $\alpha$, as
# $\varepsilon$ grows from nothing to everything. A tradeoff moves the loop right and lowers its top.
# Unlike Theorem 1's dotted curve, the loops start low: the probe is another photograph, so a tiny ball
# holds nothing at all.
# ```
#
# ## The two ends compared
#
# The table compares each seed's runs at $\alpha = 0$ and at the largest $\alpha$. *Agreement* is the
# rank correlation between the species' distances in the features and in the tree.

# %%
rows = []
for one in networks:
    for split in ("seen", "held out"):
        for score in ("p_s", "p_i", "agreement"):
            scores = evidence.by_seed(one.final(split), score)  # a column for each α
            ends = scores.mean().iloc[[0, -1]]
            rows.append([one.name, split, score, *ends, evidence.change(scores)])
columns = ["trained", "species", "score", "smallest α", "largest α", "change"]
page.table(pd.DataFrame(rows, columns=columns))

# %% [markdown]
# ```{glue:figure} best
# :alt: The best generalization and the best identification against alpha, on seen and held-out species.
#
# The best of each score over all thresholds, with 95% intervals over seeds. In both networks, the gain in
# generalization starts at once, and most of the cost comes at high $\alpha$. There the whole network pays more than the head.
# ```
#
# ```{glue:figure} figure_9
# :alt: Matrices of feature distances between species, at up to three values of alpha.
#
# After Figure 9, for {glue:text}`network` and one seed: the mean feature distance between seen species.
# Rows and columns follow the tree's tips, so a dark block on the diagonal is a branch of the tree. Most of what
# a high $\alpha$ learns is one division: a large branch against all other birds.
# ```
#
# ## What training does
#
# ```{glue:figure} figure_10c
# :alt: Paths on the plane of generalization and identification, one for each alpha, which leave one starting point.
#
# After Figure 10c, for {glue:text}`network` on seen species: the best of each score at each epoch,
# ending in a dot; means over seeds. A path that ends left of the square has lost generalization.
# ```
#
# Naming species alone takes the pretrained network up and to the left: it buys identification with generalization.
# At the other values of $\alpha$, identification first falls. At $\alpha = 0.5$ it then ends far above its start,
# with generalization about where it began. At a high $\alpha$ it stays below its start.
#
# ### Is it only slower learning?
#
# At $\alpha = 0.9$ the names have a weight of 0.1, so SGD learns them ten times as slowly. That alone could leave
# a network with less identification and more generalization. The slowed network has that
# smaller step and no tree: it is $\alpha = 0$ at a tenth of the learning rate.

# %%
from semres.scoring.intervals import mean_interval

if slowed:
    seen = main.final("seen")
    runs = {
        "α = 0": seen.query("alpha == 0"),
        "α = 0, slowed": slowed.final("seen"),
        "α = 0.9": seen.query("alpha == 0.9"),
    }
    rows = [[name, mean_interval(one.p_s), mean_interval(one.p_i)] for name, one in runs.items()]
    page.table(pd.DataFrame(rows, columns=["trained", "best p_S", "best p_I"]))

# %% [markdown]
# In the recorded runs, the smaller step gives about a third of both changes. The rest takes the tree's term in the loss.
#
# ## Is there a band where both improve?
#
# The distances between features change with $\alpha$, so one $\varepsilon$ is not one resolution. We
# compare each run with its seed's run at $\alpha = 0$ twice: at equal $\varepsilon$, as the paper does,
# and at equal *ball mass* $b$, the share of pairs that count as similar.

# %%
thresholds, masses = main.rows("thresholds", "seen"), main.rows("masses", "seen")
at_threshold = evidence.gains(thresholds, "threshold")  # in per cent of the score at α = 0
at_mass = evidence.gains(masses, "b")

# %% tags=["hide-input", "remove-output"]
page.figure("figure_10b", *figures.landscapes(thresholds, masses))
page.figure("figure_10d", *figures.changes(at_threshold, at_mass))

# %% [markdown]
# ```{glue:figure} figure_10b
# :alt: Both scores are humps, against the raw threshold and against ball mass, with a line for each alpha.
#
# After Figure 10b, for {glue:text}`network` on seen species, with 95% intervals over seeds. A change of
# scale alone would slide the humps along $\varepsilon$, and leave them as they are against $b$.
# ```
#
# ```{glue:figure} figure_10d
# :alt: Maps of each score's change from alpha zero, at equal threshold and at equal ball mass.
#
# After Figure 10d, for the same runs: at equal $\varepsilon$ and at equal ball mass.
# Blue is a gain, so the paper's band is where the maps of both scores are blue.
# ```
#
# ### The best cell
#
# We take the cell of these maps, among those with $\alpha < 0.8$, whose smaller gain is largest. Each
# seed is scored in the cell that the other seeds choose, so luck does not count. The *null* has learnt
# nothing: it is the features of $\alpha = 0$, made a tenth larger.

# %%
rows = [
    [one.name, compared, cell or "none", f"{p_s:.1f}", f"{p_i:.1f}"]
    for one in networks
    for compared, (p_s, p_i, cell) in evidence.bands(one).items()
]
page.table(
    pd.DataFrame(rows, columns=["trained", "compared", "cell", "p_S gain, %", "p_I gain, %"])
)

# %% [markdown]
# The null improves both scores too, so a band at equal $\varepsilon$ shows nothing by itself. At equal ball mass
# both networks keep a gain in generalization on seen species, and none in identification. The best cell allows no such
# gain: a ball of mass $b$ caps $p_I$ near $1 - b/2$, and in large balls $\alpha = 0$ has reached that cap. So in
# large balls a moderate $\alpha$ gains generalization at almost no cost. In small balls, the map shows a loss of
# identification at every $\alpha$.
#
# ## How large are the effects?
#
# The paper gives its percentages for $\varepsilon$ from 30 to 50 and $\alpha \ge 0.8$. That range means
# something only for features of the paper's scale. At each run's best threshold, scale plays no part.

# %%
rows = [["the paper, quoted", "ε from 30 to 50", "up to 25", "10 to 20"]]
for one in networks:
    in_range = one.rows("thresholds", "seen").query("30 <= threshold <= 50")
    rows.append([one.name, "ε from 30 to 50", *evidence.sizes(in_range, "threshold")])
    rows.append([one.name, "best thresholds", *evidence.sizes(one.final("seen"), "epoch")])
page.table(pd.DataFrame(rows, columns=["", "at", "largest p_S gain, %", "median p_I loss, %"]), 1)

# %% [markdown]
# The whole network's effects lie at a smaller $\varepsilon$ than the paper's, as the maps show. From 30 to 50 its balls hold
# most pairs, and identification even gains, which is a negative loss. At the best thresholds, our gain is near
# the paper's and our loss is larger.
#
# The criteria that we fixed before the run call both sizes "not reproduced". We changed them afterwards, since
# features that were only larger would give other percentages in the paper's range. Both rows are now inconclusive.
#
# ## Where it breaks
#
# - The whole network has only four values of $\alpha$. The guide says how to
#   {ref}`run more <full-fine-tuning>`.
# - At $\alpha = 0.9$, identification is still rising after the paper's 15 epochs. Longer training may cost less of it.
# - $p_I$ uses one threshold for all pairs, as in the paper. A classifier might still tell the species apart.
# - Ties in the tree are common, and cap $p_S$ well below Theorem 1's curve.
# - The best threshold is chosen on the test photographs, so each peak is a little high.
# - Seeds share one set of photographs. The intervals cover the split and the training, not other birds.
#   Ours are tight crops of half of the species, perhaps the more distinctive ones. The paper's are whole photographs.
# - ImageNet has some of these species, and may share photographs with ours, CUB-200-2011. A
#   held-out species is unseen only by our training.
#
# ## Verdict

# %% tags=["hide-input"]
against_delay = evidence.conflict(main, slowed) if slowed else {}
page.verdicts(evidence.evidence(main) | against_delay)

# %% [markdown]
# ## Something to try
#
# ```{exercise}
# :label: birds-scale
#
# Double the features of the made-up network of $\alpha = 0$. What happens to $p_I$ at
# $\varepsilon = 5$, and at a ball mass of 1/2?
# ```
#
# ```{solution-start} birds-scale
# :class: dropdown
# ```
#
# At that threshold the ball now holds little but the probe's own species, so identification seems to
# improve. At equal ball mass it holds the same pairs as before, and nothing changes.

# %%
features, _ = network(learnt[0])
for factor in (1, 2):
    curve = triplets.sweep(pdist(factor * features))
    print(f"× {factor}: p_I = {curve.at('threshold', 5).p_i:.3f} at ε = 5,", end=" ")
    print(f"and {curve.at('b', 0.5).p_i:.3f} at b = 0.5")

# %% [markdown]
# ```{solution-end}
# ```
#
# To train with another loss, download the notebook, edit `loss`, and set `source` to "run". That trains
# the head, and with `species = 20` it takes far less time than the recorded run. It needs
# the photographs and the tree: see {doc}`../guide/data`.
#
# Use your own class folders and tree; {doc}`../guide/experiments` says how names are matched.
#
# ```bash
# semres run birds -p source run -p images my_species -p tree timetree.nwk
# ```
