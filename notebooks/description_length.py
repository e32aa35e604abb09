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
# The paper finds that very simple and very complex concepts have short descriptions, and those between
# them long ones: an inverted U. In our networks, very short descriptions come from a leak in how
# accuracy is counted. With the leak closed, one family of generated sets hints at the U, another
# does not, and the question stays open.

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
from semres.publishing.chapter import Chapter

page = Chapter("description_length", globals())

import numpy as np
import pandas as pd

from semres.experiments.description_length import run
from semres.experiments.visual import analysis, families
from semres.plots import concepts as plots
from semres.plots.choices import stimuli
from semres.scoring.intervals import mean_interval

record = page.results(lambda kept: run(kept, page.settings))
ran, tables = record.run["parameters"], record.tables
models = analysis.per_model(tables["lengths"], ["network", "set", "attributes", "seed"])
models = models.merge(tables["sets"][["set", "complexity"]])
sets = analysis.per_set(models, ["network", "set", "order"])
models = models.merge(sets[["network", "set", "order", "usable"]])
main = sets[sets.order == analysis.MAIN]

stand_ins = analysis.stand_ins(ran["sets"]) + ["a small ResNet"] * (ran["network"] == "small")
scale = f"{len(ran['sets'])} sets, {ran['images']} images a class, {len(ran['seeds'])} seeds"
page.say(
    f"**Scale:** {scale}. The paper has whole data sets and ResNets of full size. "
    f"**Stand-ins:** {'; '.join(stand_ins) or 'none'}. {{doc}}`visual_complexity` introduces the sets."
)
page.quote(
    size=ran["size"],
    epochs=ran["epochs"],
    graded=ran["graded"],
    backbone_size=ran["backbone_size"],
    test_images=ran["images"] // 3,
)

# %% [markdown]
# ```{admonition} The paper's claims (§3.1 and Figure 4)
#
# Models describe a concept with a few attributes of high RoA. The number that they need is an inverted
# U in visual complexity.
# ```
#
# ## Method
#
# For each concept, rank the attributes by RoA. Keep the top $K$, set the rest to 0, and let the
# network's final layer classify. The **description length** is the smallest $K$ at which accuracy
# is within 0.05 of that with every attribute (Eq. 5).
#
# Every set has the same number of classes and images, and the same two networks.
#
# - **From scratch:** one ResNet for each set and seed, trained for {glue:text}`epochs` epochs at
#   {glue:text}`size` pixels, with a last feature map of 7 × 7.
# - **Frozen:** one pretrained ResNet at {glue:text}`backbone_size` pixels, with a final layer fitted to
#   each set. It has seen ImageNet, and so `imagenette`.
#
# Two thirds of the images train and rank, and the rest test. Near-duplicates stay on one side. A
# model that has not come a quarter of the way from chance to perfect describes nothing. We mark it as
# not usable, and leave it out of every verdict. The table has each seed's accuracy.

# %% tags=["hide-input"]
accuracy = (
    models[models.order == analysis.MAIN]
    .pivot_table(
        "accuracy",
        ["set", "complexity"],
        "network",
        lambda own: ", ".join(map("{:.2f}".format, own)),
        sort=False,
    )
    .add_prefix("accuracy, ")
)
weak = main[~main.usable].groupby("set").network.agg(" and ".join)
shown = accuracy.reset_index().rename_axis(columns=None)
page.table(shown.assign(**{"not usable": shown.set.map(weak)}), 2)

# %% [markdown]
# ## The paper's accuracy leaks the label
#
# A concept's mask is tried only on that concept's images. A mask that answers "dog" to everything is
# therefore a perfect description of dogs. So we also try each mask on the *other* concepts' images,
# and count its false alarms. **Balanced accuracy** is the mean of its hits and its correct rejections.

# %% tags=["hide-input", "remove-output"]
curves = tables["curves"]
page.figure("figure_4b", *plots.accuracy_by_k(curves[curves.network == "from scratch"]))
page.figure("figure_4b_frozen", *plots.accuracy_by_k(curves[curves.network == "frozen"]))

# %% [markdown]
# ```{glue:figure} figure_4b
# :alt: For each set, the paper’s accuracy in RoA order is high from the first attribute, while false alarms climb to nearly one. Balanced accuracy therefore sags until most attributes are kept, and a random order passes it.
#
# After Figures 4b and 4c, for the networks trained from scratch; means over concepts and seeds. On the
# left RoA looks far better than a random order. The middle shows why: its masks claim nearly every
# image. Once that counts, on the right, RoA leads only for the first few attributes. Both forms of
# RoA do much as plain activation does.
# ```
#
# ```{glue:figure} figure_4b_frozen
# :alt: With the frozen backbone, false alarms are high for photographs under every informed order, and for the other sets mainly under Eq. 2.
#
# The same for the frozen backbone. The photographs show the same leak. On the other sets it is
# mainly Eq. 2's masks that claim too much.
# ```
#
# Why does a random order do so well? The top attributes all speak *for* the concept. With the others
# set to 0, the final layer sees no evidence for any rival, in any image. A random mask keeps some of each.
#
# The table gives typical lengths in the order of Eq. 3, as geometric means. "False alarms" are those of
# the mask at the paper's length. A2 is the first $K$ at the best accuracy, and the area is the summed
# shortfall from full accuracy. Those two are balanced.

# %% tags=["hide-input"]
page.table(
    pd.DataFrame(
        {
            "network": main.network,
            "set": main.set.where(main.usable, main.set + " (not usable)"),
            "the paper's": np.exp(main.paper_tolerance),
            "false alarms": main.false_alarms.map("{:.0%}".format),
            "balanced": np.exp(main.balanced_tolerance),
            "A2": np.exp(main.balanced_best),
            "area": np.expm1(main.balanced_area),
        }
    ).sort_values("network", kind="stable"),
    1,
)

# %% [markdown]
# ## Against visual complexity

# %% tags=["hide-input", "remove-output"]
page.figure("figure_4d", *plots.lengths(models[models.order == analysis.MAIN]))

# %% [markdown]
# ```{glue:figure} figure_4d
# :alt: From scratch, the paper’s length is about one attribute for every set, and the balanced length is highest for the rendered set. With the frozen backbone the paper’s length falls with complexity and the balanced one rises.
#
# After Figures 4a and 4d. Large dots are sets, small ones seeds, and hollow ones not usable. From
# scratch, the balanced length is highest in the middle, as the paper would have it. With the frozen
# backbone it only rises, while the paper's length only falls.
# ```
#
# The paper tests its U with the two lines of {cite:t}`simonsohn2018two`: a rising line, then a falling
# one, each significant. Six sets cannot carry that test. Seeds and concepts do not help, because they
# share their set's complexity. To see why, give six sets random means, and copy each with a little
# noise.

# %%
rate = analysis.false_us(range(6), copies=288, runs=100)
page.say(f"The test finds a U, upright or inverted, in {rate:.0%} of such runs.")

# %% [markdown]
# ## Two graded families
#
# So we generate two families of {glue:text}`graded` independent sets each, for the frozen backbone.
# They were fixed before any result was seen. In `clutter` a concept is one polygon among more and more
# specks. In `parts` it is an arrangement of more and more polygons.

# %% tags=["hide-input", "remove-output"]
examples = [
    (family, families.amounts(family, 30)[level], level)
    for family in families.RANGES
    for level in (0, 10, 20, 29)
]
page.figure(
    "families",
    *stimuli(
        [families.draw(*one, 0, 0) for one in examples],
        [f"{family}: {amount}" for family, amount, _ in examples],
        4,
    ),
)
graded = analysis.per_model(tables["graded"], ["family", "level", "complexity"])
by_main = graded[graded.order == analysis.MAIN]
tests = analysis.u_tests(by_main)
page.figure("two_lines", *plots.graded(by_main, tests))

# %% [markdown]
# ```{glue:figure} families
# :alt: Above, a polygon among ever more coloured specks. Below, arrangements of ever more coloured polygons.
#
# One image from each of four sets in each family, with its number of specks or parts.
# ```
#
# ```{glue:figure} two_lines
# :alt: In the clutter family length falls slightly with complexity. In the parts family it rises to a low peak and falls again, where accuracy falls too.
#
# Each point is one set. `parts` shows a shallow inverted U, whose falling arm is also where
# accuracy falls. `clutter` shows none.
# ```
#
# The verdict rests on the first two rows. With two families tested, it asks for $p < 0.025$, a bar
# that was set beforehand. The other rows show how far it depends on the definition: measured by
# area, `parts` would pass.

# %% tags=["hide-input"]
variants = {
    "Eq. 3, balanced": tests,
    "Eq. 2, balanced": analysis.u_tests(graded[graded.order == "Eq. 2"]),
    "Eq. 3, the paper's": analysis.u_tests(by_main, "paper_tolerance"),
    "Eq. 3, area": analysis.u_tests(by_main, "balanced_area"),
}
page.table(
    pd.DataFrame(
        {
            "length": name,
            "family": family,
            "break, bits": f"{test.breakpoint:.1f}",
            "first slope": f"{test.slopes[0]:+.2f} (p = {test.p[0]:.2g})",
            "second slope": f"{test.slopes[1]:+.2f} (p = {test.p[1]:.2g})",
        }
        for name, own in variants.items()
        for family, test in own.items()
    )
)

# %% [markdown]
# ## Where it breaks
#
# A harder set has a less accurate model, and a lower bar is reached with fewer attributes. So
# description length mixes complexity with difficulty, and could fall at the hard end for that reason
# alone. A mask belongs to one concept, so even balanced accuracy judges a detector, not a classifier.
# Balanced accuracy is not monotonic in $K$, so a concept's length can jump between 1 and most of
# the attributes. With about {glue:text}`test_images` test images a concept, one image can decide
# whether the paper's accuracy is within the tolerance.
#
# Sets this small or synthetic can support the inverted U, or leave it open. They cannot refute it.
#
# ## Verdict

# %% tags=["hide-input"]
usable = sets[sets.usable & (sets.network == "from scratch")]
by_order = usable.pivot_table("balanced_tolerance", "set", "order").reindex(
    columns=["random", "activation", analysis.MAIN]
)
gain = mean_interval(by_order.random - by_order[analysis.MAIN])
by_paper = usable.pivot_table("paper_tolerance", "set", "order").reindex(columns=by_order.columns)
leaked = mean_interval(by_paper.random - by_paper[analysis.MAIN])
page.claim(
    "roa-describes",
    f"Over {len(by_order)} usable sets, log length in a random order minus that in RoA's is {gain:.2f}. "
    f"By the paper's accuracy it is {leaked:.2f}. Log length in the order of plain activation minus that in RoA's, both balanced, is {mean_interval(by_order.activation - by_order[analysis.MAIN]):.2f}.",
    scale,
    stand_ins,
    effect=gain,
)
own = usable[usable.order == analysis.MAIN]
shares = {kind: np.exp(own[f"{kind}_tolerance"]) / own.attributes for kind in ("paper", "balanced")}
page.claim(
    "few-attributes",
    f"The usable networks need {shares['balanced'].min():.0%} to {shares['balanced'].max():.0%} of their attributes "
    f"by balanced accuracy, and at most {shares['paper'].max():.0%} by the paper's.",
    scale,
    stand_ins,
    largest=shares["balanced"].max(),
)
above = analysis.above_full(curves[curves.set.isin(own.set) & (curves.network == "from scratch")])
page.claim(
    "above-full",
    f"By the paper's accuracy that holds for {above['hits']} of {len(own)} usable sets. With false alarms "
    f"counted, it holds for {above['balanced']}.",
    scale,
    stand_ins,
    balanced=above["balanced"],
    sets=len(own),
)
shapes = [np.sign(test.slopes[0]) for test in tests.values() if test.is_u and max(test.p) < 0.025]
page.claim(
    "inverted-u",
    " ".join(
        f"In {family} the slopes are {test.slopes[0]:+.2f} and {test.slopes[1]:+.2f}, with $p$ = {test.p[0]:.2g} and {test.p[1]:.2g}."
        for family, test in tests.items()
    )
    or "No family has enough usable sets for the test.",
    f"two families of {ran['graded']} sets",
    ["generated sets on a frozen backbone"],
    inverted=shapes.count(1),
    upright=shapes.count(-1),
)
page.verdicts()

# %% [markdown]
# ## Something to try
#
# Describe your own concepts; see {doc}`../guide/concepts`.
#
# ```bash
# semres concepts my_classes --report concepts.html
# ```
