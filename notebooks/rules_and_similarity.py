# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Rules against similarity
#
# The paper finds that representations with long descriptions generalize by rule, and those with short
# ones by similarity. With our few small networks we see neither trend, and could not have seen a
# weak one. What we do see is that each of its two tests is won by the network that was trained on
# that domain.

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
pictures: int = 120  # of Peterson's animals, and of the fruits [4, 120]
objects: int = 20  # rendered images of each kind of object [2, 1000]
birds: int = 45  # photographs of each species [3, 100]
draws: int = 20  # random choices of families and species [1, 1000]
device: str = "auto"  # where the networks run {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("rules_and_similarity", globals())

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from semres.experiments.rules_and_similarity.hierarchy import LEVELS
from semres.experiments.rules_and_similarity.run import SHOWN, run
from semres.experiments.visual import analysis
from semres.experiments.visual.objects import UNSEEN
from semres.labels import as_markdown
from semres.plots import concepts as plots
from semres.scoring.intervals import mean_interval

record = page.results(lambda kept: run(kept, page.settings))
ran, tables = record.run["parameters"], record.tables
scores = tables["scores"]
ended = scores[scores.epoch == scores.epoch.max()]
sets = analysis.per_set(ended, ["set"])
usable = sets[sets.usable]
tests = {
    "animals": "rank correlation with people",
    "fruits": "rank correlation with people",
    "in domain": "analogies solved",
    "out of domain": "analogies solved",
}
stand_ins = [
    *analysis.stand_ins(ran["sets"]),
    "Peterson's ratings and rendered objects for the paper's tests",
]
scale = f"{len(sets)} sets, of which {len(usable)} are usable, and {len(ran['seeds'])} seeds"
page.say(f"**Scale:** {scale}. **Stand-ins:** {'; '.join(stand_ins)}.")
page.quote(
    pictures=ran["pictures"],
    ceiling=f"{tables['ceiling'].ceiling[0]:.2f}",
    halves=f"{tables['ceiling'].halves[0]:.2f}",
)

# %% [markdown]
# ```{admonition} The paper's claims (§3.2 and §3.3; Figures 5 to 7, A3 and A4)
#
# As description length grows, generalizing by similarity gets worse and generalizing by rule gets
# better. The same shift runs from broad concepts to narrow ones.
# ```
#
# ## Two tests
#
# The networks are those that {doc}`description_length` trains from scratch.
#
# **Similarity** is the rank correlation of a network's cosines with people's ratings, over
# {glue:text}`pictures` pictures of animals or of fruits {cite:p}`peterson2018evaluating`. For animals, two
# batches of raters agree at {glue:text}`halves`, which puts the noise ceiling at {glue:text}`ceiling`.
#
# **Rules** are analogies between rendered objects: red cube is to blue cube as red cylinder is to what?
# The answer is the concept nearest $z_2 - z_1 + z_3$, among the five that the question leaves out, so
# chance is 0.2. In domain the objects are of the kinds that `rendered` was trained on; out of domain
# they have new shapes and colours. The paper ranks answers against people's. We know the right one.

# %% tags=["hide-input"]
table = pd.concat([sets, tables["frozen"].assign(set="frozen backbone")])
shown = table[["set", "accuracy", "log_length", *tests]]
page.table(shown.rename(columns={"log_length": "log length"}), 2)

# %% tags=["hide-input", "remove-output"]
points = ended.merge(sets[["set", "usable"]])
page.figure("figure_5ab", *plots.generalization(points, tests, "log_length"))
page.figure("figure_5cd", *plots.generalization(points, tests, "complexity"))

# %% [markdown]
# ```{glue:figure} figure_5ab
# :alt: Four scatter plots of test scores against description length show no trend. The lego networks are lowest in all of them.
#
# After Figures 5a and 5b, with balanced description length. Large dots are sets, small ones seeds,
# and hollow ones not usable. No test follows description length. The animals' network is best with
# people's ratings, and the objects' with analogies in its own domain.
# ```
#
# ```{glue:figure} figure_5cd
# :alt: The same scores against visual complexity are lowest for lego and higher for the photographs.
#
# After Figures 5c and 5d. Scores rise with visual complexity, but that rests on one point: `lego`,
# whose images have almost no colour.
# ```
#
# Each usable set gives one point to a correlation. One network has an unfair advantage in each
# test, because it was trained on that domain: the animals' for similarity, and the objects' for rules.
# So we also leave that home model out.

# %% tags=["hide-input"]
homes = {"animals": "AwA2", "fruits": "AwA2", "in domain": "ACRE", "out of domain": "ACRE"}
related = {
    test: (
        analysis.correlation(usable, "log_length", test),
        analysis.correlation(
            usable[usable.set.map(analysis.papers_name) != home], "log_length", test
        ),
        analysis.correlation(usable, "complexity", test),
    )
    for test, home in homes.items()
}
page.table(
    pd.DataFrame(
        [[test, *(f"{r:+.2f} (p = {p:.2f})" for r, p in found)] for test, found in related.items()],
        columns=["test", "r with length", "without the home model", "r with complexity"],
    )
)

# %% [markdown]
# ## During training

# %% tags=["hide-input", "remove-output"]
page.figure("figure_a3", *plots.over_epochs(scores, tests))

# %% [markdown]
# ```{glue:figure} figure_a3
# :alt: Scores start well above chance before training, dip in the first epoch, and change slowly after. The rendered set keeps rising on analogies in its domain, and lego stays low.
#
# After Figure A3. Lines are means, and dots seeds. Untrained networks, at epoch 0, already score
# about as well as most trained ones. Training on `lego` takes some of that away.
# ```
#
# ## The paper's own numbers
#
# Appendix C.2 prints the four points behind each of its correlations. We recompute them.

# %% tags=["hide-input"]
printed = {
    test: analysis.correlation(analysis.PRINTED, "length", test) for test in ("rules", "similarity")
}
stated = {"rules": (0.68, 0.01), "similarity": (-0.48, 0.05)}
page.table(
    pd.DataFrame(
        {
            "test": test,
            "the paper's r": stated[test][0],
            "its p is below": stated[test][1],
            "our r": r,
            "our p": p,
        }
        for test, (r, p) in printed.items()
    )
)

# %% [markdown]
# The correlations agree closely, but four points cannot make them significant. The paper may have
# counted each seed as a point. {doc}`description_length` shows what that does to its two-lines test,
# whose $z$ of 253.76 would need an almost perfect fit if it came from six points.
#
# ## Species against families
#
# If narrow concepts go by rules, and rules go with long descriptions, then species should need more
# attributes than families. We draw eight concepts at each level from the birds, with equally many
# photographs, and describe them with the frozen backbone. Intervals are over the draws, which share
# one set of photographs.

# %% tags=["hide-input"]
levels = analysis.per_model(tables["hierarchy"], ["level", "draw"])
page.table(
    pd.DataFrame(
        {"concepts": level, "accuracy": rows.accuracy.mean()}
        | {
            f"log length, {order}": f"{mean_interval(own.balanced_tolerance):.2f}"
            for order, own in rows.groupby("order", sort=False)
        }
        for level, rows in levels.groupby("level", sort=False)
    ),
    2,
)

# %% [markdown]
# ## Concepts that the network never saw
#
# The frozen backbone was never trained on our objects. We choose each concept's top attribute on
# some renderings, and measure its RoA on others.

# %% tags=["hide-input", "remove-output"]
page.figure("figure_7", *plots.roa_matrix(tables["matrix"]))
page.figure("heatmaps", *plots.heatmaps(SHOWN, [*map(" ".join, UNSEEN)], tables["maps"]))

# %% [markdown]
# ```{glue:figure} figure_7
# :alt: An eight by eight matrix of RoA in which much of the diagonal is bright, and concepts of one shape share attributes.
#
# After Figures 7 and A4. Each column is one concept's top attribute. Several are shared by the
# concepts of one shape. The darkest cells include attributes that never respond.
# ```
#
# ```{glue:figure} heatmaps
# :alt: Eight rendered objects, each lit where its top attribute is active.
#
# Where each concept's top attribute responds, in a fresh image. The contour is at half its peak. Most
# respond to a part of the object. One is so rare that it is silent here: RoA can favour an attribute
# that only a few of a concept's images show.
# ```
#
# ## Where it breaks
#
# With a handful of sets, only a very strong correlation could be seen. The networks are small, and
# their rank correlations are far below the ceiling. Our analogies change one attribute of a simple
# object, which even a colour histogram can often follow. Species of one family are harder to tell
# apart, and a lower accuracy is reached with fewer attributes; under Eq. 2 the levels hardly differ.
#
# ## Verdict

# %% tags=["hide-input"]
for key, test, sign in (("similarity-falls", "animals", -1), ("rules-rise", "in domain", 1)):
    (r, p), (r_away, p_away), _ = related[test]
    page.claim(
        key,
        f"Here $r$ = {r:+.2f} ($p$ = {p:.2f}), and without the home model {r_away:+.2f} ($p$ = {p_away:.2f}).",
        scale,
        stand_ins,
        r=sign * r,
        p=p,
        r_away=sign * r_away,
        p_away=p_away,
    )
best = {test: sets.set[sets[test].idxmax()] for test in ("animals", "in domain")}
page.claim(
    "winners",
    f"The best at similarity is {as_markdown(best['animals'])}, and at rules {as_markdown(best['in domain'])}. "
    "The criterion lets any set of photographs stand for ImageNet.",
    scale,
    stand_ins,
    photographs_win=analysis.papers_name(best["animals"]) in ("AwA2", "Places365", "ImageNet"),
    objects_win=analysis.papers_name(best["in domain"]) == "ACRE",
)
(r_s, p_s), (r_r, p_r) = related["animals"][2], related["in domain"][2]
page.claim(
    "visual-unrelated",
    f"For similarity $r$ = {r_s:+.2f} ($p$ = {p_s:.3f}), and for rules {r_r:+.2f} ($p$ = {p_r:.3f}).",
    scale,
    stand_ins,
    p=np.fmin(p_s, p_r),
)
page.claim(
    "printed-correlations",
    " ".join(f"For {test}, $r$ = {r:.3f} and $p$ = {p:.2f}." for test, (r, p) in printed.items()),
    "the paper's printed points",
    error=max(abs(r - stated[test][0]) for test, (r, _) in printed.items()),
    p_rules=printed["rules"][1],
    p_similarity=printed["similarity"][1],
)
by_level = levels[levels.order == analysis.MAIN].pivot_table("balanced_tolerance", "draw", "level")
distant, close = (mean_interval(by_level[level] - by_level[LEVELS[0]]) for level in LEVELS[1:])
page.claim(
    "hierarchy",
    f"Against families, log length changes by {close:.2f} for species of one family, and by {distant:.2f} "
    "for species of different families.",
    f"{ran['draws']} draws of eight concepts",
    ["birds on a frozen backbone"],
    effect=close,
)
peaks = tables["matrix"].loc[tables["matrix"].groupby("top_of").roa.idxmax()]
own = int((peaks.concept == peaks.top_of).sum())
page.claim(
    "unseen-concepts",
    f"On fresh images, {own} of {len(peaks)} top attributes have their highest RoA for their own concept.",
    f"{len(peaks)} concepts, {ran['objects']} images each",
    ["rendered objects"],
    p=binomtest(own, len(peaks), 1 / len(peaks), "greater").pvalue,
)
early, late = analysis.changes(scores, list(tests))
page.claim(
    "converges",
    f"The four scores move by {early.mean():.3f} on average up to the last stored epoch but one, and by "
    f"{late.mean():.3f} after it.",
    scale,
    stand_ins,
    effect=mean_interval(early - late),
)
page.verdicts()

# %% [markdown]
# ## Something to try
#
# Add a set of your own, as a folder of class folders beside the others.
#
# ```bash
# semres run rules_and_similarity --profile cpu -p sets lego,rendered,miniplaces,my_set
# ```
