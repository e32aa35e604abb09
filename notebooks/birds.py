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
# Does the tradeoff appear in a real network, on real photographs? In ours it does. As the loss moves
# from naming bird species to matching their evolutionary tree, generalization rises and
# identification falls, on species that the network never saw as well. How much depends on the
# training recipe.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
model: str = "timm/resnet50.a1_in1k"  # a ResNet, by timm's name or in a local folder
trains: str = "head"  # a head on cached features, the last stage, or everything {head, stage, all}
alphas: list[float] = [0, 0.25, 0.5, 0.75, 0.8, 0.85, 0.9, 0.95, 1]  # weights of L_sim [0, 1]
seeds: list[int] = [42, 43, 44, 45, 46]  # each draws a split and a start [0, 4294967295]
size: int = 128  # side of an image, in pixels [32, 1024]
epochs: int = 15  # passes over the training images [1, 1000]
batch: int = 64  # images in a batch [2, 4096]
accumulate: int = 1  # batches in a step [1, 1000]
optimiser: str = "adam"  # AdamW, or SGD with momentum 0.9 {adam, sgd}
learning_rate: float = 1e-3  # cut tenfold when the validation loss stalls [0, 10]
second: str = "stage"  # what a check at the two ends of α trains {none, head, stage, all}
second_seeds: list[int] = [42, 43, 44]  # those of the seeds that the check uses [0, 4294967295]
second_size: int = 64  # its side of an image [32, 1024]
second_epochs: int = 3  # its epochs [1, 1000]
images: str = ""  # your own class folders (path)
tree: str = ""  # your own Newick or Nexus tree (path)
mapping: str = ""  # a table with the columns folder and tip (path)
species: int = 0  # use at most this many species; 0 for all [0, 100000]
photographs: int = 0  # use at most this many of each; 0 for all [0, 100000]
device: str = "auto"  # where the network runs {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("birds", globals())

import pandas as pd

from semres.experiments.birds import analysis
from semres.experiments.birds.run import run
from semres.plots import birds as plots

record = page.results(lambda kept: run(kept, page.settings))
ran, listed = record.run["parameters"], record.tables["species"]
used = listed[listed.images > 0]
main = {
    key: table[table.trains == ran["trains"]]
    for key, table in record.tables.items()
    if key != "species"
}
seen = {key: table[table.split == "seen"] for key, table in main.items() if key != "pairs"}
final = analysis.final(record.tables["peaks"])

parts = {
    "head": "a two-layer head on frozen features",
    "stage": "the last stage",
    "all": "the whole network",
}
scale = f"{len(used)} species, {used.images.sum():,} photographs, {len(ran['alphas'])} values of α, {len(ran['seeds'])} seeds"
stand_ins = ["the user's tree" if ran["tree"] else "another dated tree for TimeTree's"]
if ran["trains"] != "all" or ran["size"] != 224:
    stand_ins.append(f"{parts[ran['trains']]} at {ran['size']} px for full fine-tuning")
if "resnet50" not in ran["model"]:
    stand_ins.append("another network for ResNet-50")
check = final[final.trains != ran["trains"]]
page.say(
    f"**Scale:** {scale}. The paper has 200 species and 11,788 photographs. **Stand-ins:** {'; '.join(stand_ins)}."
    + (
        f" A check trains {parts[ran['second']]} for {ran['second_epochs']} epochs at {ran['second_size']} px, "
        f"with {check.seed.nunique()} seeds."
        if len(check)
        else ""
    )
)

# %% [markdown]
# ```{admonition} The paper's claims (§5 and A.8.2; Figures 5a, 9 and 10)
#
# 1. A higher $\alpha$ improves generalization and costs identification.
# 2. A higher $\alpha$ generalizes better to unseen species.
# 3. In a narrow band of $\varepsilon$, a moderate $\alpha$ improves both.
# ```
#
# ## Method
#
# An ImageNet ResNet is trained on photographs of birds {cite:p}`wah2011cub` with the loss
#
# $$L = (1 - \alpha) \, L_\text{id} + \alpha \, L_\text{sim} .$$
#
# $L_\text{id}$ is the cross-entropy of the species. $L_\text{sim}$ is the mean squared difference,
# within a batch, between feature distances and distances in the tree, each divided by its largest
# value. That is how the paper's released code has it.
#
# Each seed holds out 15% of the species, and divides the others' photographs 64/16/20 into training,
# validation and test sets. Only test photographs and held-out species are scored.
#
# Two photographs are similar, $g = 1$, when their features lie within $\varepsilon$, and otherwise
# $g = 0$. For generalization, a probe and two items come from three different species. **When the two
# are equally near in the tree, the triplet scores 1/2.** For identification, the probe is another
# photograph of one item's species.
#
# With such a $g$, Luce's rule is $1/2 + (g_1 - g_2)/2$. Each score is then a weighted count of the
# pairs within $\varepsilon$, and one sort gives it exactly, for all triplets and all thresholds.

# %% tags=["hide-input"]
no_tip, no_folder = (
    listed.folder[listed.matched == "no tip"],
    listed.tip[listed.matched == "no folder"],
)
page.say(
    f"Folders with no tip in the tree, which are left out: {len(no_tip)}. Tips with no folder: "
    f"{len(no_folder)}. The run's `species` table lists them all."
)
if len(no_tip):
    page.table(no_tip.head(20).to_frame("left out"))

# %% [markdown]
# ## The tradeoff

# %% tags=["hide-input", "remove-output"]
page.figure("figure_5a", *plots.paths(main["masses"], "b"))
page.figure("best", *plots.best_scores(final))

# %% [markdown]
# ```{glue:figure} figure_5a
# :alt: Loops on the plane, one for each alpha. Higher alpha moves the loop right, towards generalization, and lowers its top.
#
# After Figures 5a and 10a. Each loop is one $\alpha$, as $\varepsilon$ grows from nothing to
# everything; means over seeds. The dotted curve is Theorem 1. These curves start at chance, because
# the probe is another photograph: a tiny ball holds nothing at all.
# ```
#
# ```{glue:figure} best
# :alt: The best generalization rises with alpha and the best identification falls, for the head and for the last stage, on seen and held-out species.
#
# The best of each score over all thresholds, with 95% intervals over seeds. Most of the gain in
# generalization comes early, and most of the cost comes late. The last stage, trained only at the
# two ends, moves the same way.
# ```
#
# The table gives the change from $\alpha = 0$ to 1 along each seed's fitted line.

# %% tags=["hide-input"]
slopes = {
    key: {column: analysis.slope(rows, column) for column in ("p_s", "p_i", "agreement")}
    for key, rows in final.groupby(["trains", "split"])
}
page.table(
    pd.DataFrame(
        {
            "trained": part,
            "species": split,
            "best p_S": str(own["p_s"]),
            "best p_I": str(own["p_i"]),
        }
        for (part, split), own in slopes.items()
    )
)

# %% [markdown]
# ## What training does

# %% tags=["hide-input", "remove-output"]
page.figure("figure_10c", *plots.paths(main["peaks"], "epoch"))
page.figure("figure_9", *plots.species_distances(main["pairs"]))

# %% [markdown]
# ```{glue:figure} figure_10c
# :alt: Training paths leave one starting point. Low alpha climbs and drifts left; high alpha runs to the right.
#
# After Figure 10c: the best of each score at each epoch, ending in a dot. The higher $\alpha$ is, the
# flatter the path, and the ends lie along one curve. Learning only to name species *loses*
# generalization that the network began with.
# ```
#
# ```{glue:figure} figure_9
# :alt: Three matrices of distances between species. At alpha zero the matrix is nearly uniform; at higher alpha nested blocks appear along the diagonal.
#
# After Figure 9: mean feature distance between seen species, in the order of the tree's tips, for one
# seed. The blocks that appear are clades.
# ```
#
# ## Is there a band where both improve?
#
# The scale of the features changes with $\alpha$, so one $\varepsilon$ is not one resolution. We
# compare runs at equal $\varepsilon$, as the paper does, and at equal ball mass.

# %% tags=["hide-input", "remove-output"]
gains = {
    axis: analysis.gains(seen[key], axis)
    for key, axis in (("thresholds", "threshold"), ("masses", "b"))
}
page.figure("figure_10b", *plots.landscapes(seen["thresholds"], seen["masses"]))
page.figure("figure_10d", *plots.changes(gains["threshold"], gains["b"]))

# %% [markdown]
# ```{glue:figure} figure_10b
# :alt: Both scores are humps. Against the raw threshold the humps shift with alpha; against ball mass they line up and differ only in height.
#
# After Figure 10b, on seen species, with 95% intervals over seeds. Against raw $\varepsilon$ the humps
# slide past each other. Against ball mass they line up.
# ```
#
# ```{glue:figure} figure_10d
# :alt: Maps of the change from alpha zero. At equal threshold there are bands where both scores gain. At equal ball mass generalization gains widely and identification mostly loses.
#
# After Figure 10d. Blue is a gain. At equal $\varepsilon$ (left) there is a band in which both scores
# gain. At equal ball mass (right) nearly all of the gain in identification is gone.
# ```
#
# The table gives the cell, among those with $\alpha < 0.8$, whose smaller gain is largest. Each seed
# is scored in the cell that the other seeds choose, so luck does not count.

# %% tags=["hide-input"]
bands = {axis: analysis.best_band(table, axis) for axis, table in gains.items()}
page.table(
    pd.DataFrame(
        {
            "at equal": name,
            "best cell": where or "none",
            "p_S gain, %": f"{p_s:.1f}",
            "p_I gain, %": f"{p_i:.1f}",
        }
        for name, (p_s, p_i, where) in zip(("ε", "ball mass"), bands.values(), strict=True)
    )
)

# %% [markdown]
# ## Where it breaks
#
# - Ties in the tree are common, and cap $p_S$ well below Theorem 1's curve.
# - The best threshold is chosen on the test photographs, so each peak is a little high.
# - Seeds share one set of photographs. The intervals cover the split and the training, not other birds.
# - ImageNet has some of these species, and may share photographs with CUB. A held-out species is
#   unseen only by our training.
# - **The effect depends on the recipe.** The recorded run uses Adam. On these species, the paper's
#   optimiser with full fine-tuning gave a much fainter tradeoff, and no gain on held-out species:
#   see {ref}`full-fine-tuning`. It **has never been run on all of CUB**.
#
# ## Verdict

# %% tags=["hide-input"]
own, unseen = slopes[ran["trains"], "seen"], slopes[ran["trains"], "held out"]
page.claim(
    "birds-tradeoff",
    f"From α = 0 to 1 the best $p_S$ changes by {own['p_s']}, and the best $p_I$ by {own['p_i']}.",
    scale,
    stand_ins,
    p_s=own["p_s"],
    p_i=own["p_i"],
)
page.claim(
    "birds-tree",
    f"Their rank correlation changes by {own['agreement']}.",
    scale,
    stand_ins,
    effect=own["agreement"],
)
page.claim(
    "birds-unseen",
    f"Their best $p_S$ changes by {unseen['p_s']}.",
    scale,
    stand_ins,
    effect=unseen["p_s"],
)

(p_s, p_i, where), (_, at_mass, _) = bands.values()
page.claim(
    "birds-band",
    f"At {where}, $p_S$ gains {p_s:.1f} per cent and $p_I$ {p_i:.1f}. At equal ball mass, which "
    f"removes the scale of the features, the best cell's gain in $p_I$ is {at_mass:.1f}."
    if where
    else f"This run cannot tell: that takes two seeds, α = 0, and another α below {analysis.MODERATE}.",
    scale,
    stand_ins,
    p_s=p_s,
    p_i=p_i,
)
high = (
    gains["threshold"]
    .query("alpha >= 0.8 and 30 <= threshold <= 50")
    .groupby(["alpha", "threshold"])
    .mean()
)
peak = seen["thresholds"].groupby("threshold").p_s.mean().idxmax()
other_scale = ran["trains"] != "all" or "resnet50" not in ran["model"] or not 20 < peak < 80
page.claim(
    "birds-sizes",
    "It needs a fully fine-tuned ResNet-50 with the paper's scale of features. Here "
    f"generalization peaks at ε = {peak:.2g}."
    if other_scale
    else f"There $p_S$ gains up to {high.p_s.max():.0f}%, and $p_I$ changes by {high.p_i.median():.0f}%.",
    scale,
    stand_ins,
    other_scale=other_scale,
    gain=high.p_s.max(),
    loss=-high.p_i.median(),
)
page.verdicts()

# %% [markdown]
# ## Something to try
#
# Use your own class folders and tree; {doc}`../guide/experiments` says how names are matched.
#
# ```bash
# semres run birds --profile cpu -p images my_species -p tree timetree.nwk -p second none
# ```
