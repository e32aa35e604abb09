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
# The paper compares networks that learnt different image sets, and finds some better at similarity
# and others at rules. Here we give its two tests to six such networks. So few decide little: the
# network that learnt animals wins on the ratings of animals, and the one that learnt rendered objects
# wins on their analogies. {doc}`one_domain` puts the central claim to many more networks.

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
device: str = "auto"  # where the networks run {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %%
from semres_book import Chapter

page = Chapter("rules_and_similarity", globals())  # checks the parameters

# %% [markdown]
# ```{admonition} The paper's claims (§3.2, C.2 and C.3; Figure 5)
#
# The ImageNet model is best at similarity, and LEGO's is ahead of 2D-Geo's and ACRE's. The ACRE model is
# best at rules. Neither ability is correlated with visual complexity: along it they form two opposite Us.
# ```
#
# ## Two tests
#
# **Rules** are analogies: red cube is to blue cube as red ball is to what? The answer is the concept
# nearest $z_2 - z_1 + z_3$, where each $z$ holds the attributes of one of those three.
# **Similarity** is the rank correlation of a network's cosines with people's
# ratings.

# %% tags=["method"]
from semres import concepts


def rule_test(first, second, third, candidates):
    """How well each candidate completes each analogy, as questions × candidates."""
    return concepts.analogy_scores(first, second, third, candidates)


def similarity_test(features, ratings):
    """How well the pictures' attributes agree with people's ratings of each pair."""
    return concepts.similarity_score(features, ratings)


# %% [markdown]
# The next cell gives both tests to two made-up codes. One has an attribute for each colour and each shape.
# The other has an unrelated pattern for each object. Our made-up people count shared traits.

# %%
from itertools import product

import numpy as np

things = list(product(["red", "blue", "green"], ["cube", "ball", "cone"]))
traits = sorted({trait for pair in things for trait in pair})
by_parts = np.array([[trait in pair for trait in traits] for pair in things], float)
as_wholes = np.random.default_rng(0).random((len(things), 50))
ratings = by_parts @ by_parts.T

asked = [things.index(pair) for pair in [("red", "cube"), ("blue", "cube"), ("red", "ball")]]
for name, code in {"by parts": by_parts, "as wholes": as_wholes}.items():
    (scores,) = rule_test(*code[asked, None], code)
    scores[asked] = -np.inf  # the question's own objects are no answer
    agreement = similarity_test(code, ratings)
    print(f"{name}: answers {things[scores.argmax()]}; agreement with ratings {agreement:.2f}")

# %% [markdown]
# ## Six sets
#
# The real networks are those that {doc}`description_length` trains from scratch.
#
# The ratings are of {glue:text}`pictures` pictures of animals or of fruits {cite:p}`peterson2018evaluating`.
# For animals, two batches of raters agree at {glue:text}`halves`, which puts the best that a model
# could score, the noise ceiling, at {glue:text}`ceiling`.
#
# The analogies are between rendered objects, with five possible answers, so chance is 0.2. *In
# domain* the objects are of the kinds that `rendered` was trained on; *out of domain* they have new
# shapes and colours. The paper ranks answers against people's. We know the right one.

# %%
from semres_book.concepts import rules_and_similarity_evidence as evidence
from semres_book.concepts.rules_and_similarity import EXPERIMENT

tables, parameters = page.tables(EXPERIMENT, similarity_test=similarity_test, rule_test=rule_test)
final = evidence.final_scores(tables["scores"])
page.say(evidence.introduction(parameters))
page.table(evidence.by_set(final, tables["frozen"]), 2)

# %% tags=["hide-input", "remove-output"]
from semres.concepts.report import roa_matrix
from semres_book.concepts import figures
from semres_book.concepts.rules_and_similarity import SHOWN

page.quote(pictures=parameters.pictures, **tables["ceiling"].iloc[0].map("{:.2f}".format))
page.figure("figure_5ab", *figures.generalization(final, "log_calibrated"))
page.figure("figure_5cd", *figures.generalization(final, "complexity"))
page.figure("figure_a3", *figures.over_epochs(tables["scores"]))
page.figure("figure_7", *roa_matrix(tables["matrix"]))
page.figure("heatmaps", *figures.heatmaps(SHOWN, tables["maps"]))

# %% [markdown]
# ```{glue:figure} figure_5ab
# :alt: Four scatter plots of test scores against description length. The lego networks have by far the longest descriptions and the lowest scores; the other sets lie close together.
#
# After Figures 5a and 5b, with calibrated description length. Large dots are sets, small ones seeds,
# and hollow ones not usable. Every test falls with length, because of `lego`, whose images have
# almost no colour, and in domain also because of `rendered`. For rules, that is the opposite of the
# paper's trend.
# ```
#
# ```{glue:figure} figure_5cd
# :alt: The same scores against visual complexity are lowest for lego and higher for the photographs.
#
# After Figures 5c and 5d. Scores rise with visual complexity, but that rests on one point: `lego`,
# whose images have almost no colour.
# ```
#
# Each usable set gives one point to a correlation, and the intervals show how little so few can say.
# {doc}`one_domain` tests the relation to description length with many networks.

# %% tags=["hide-input"]
page.table(evidence.correlations(final))

# %% [markdown]
# ## During training
#
# ```{glue:figure} figure_a3
# :alt: Scores start well above chance before training, dip in the first epoch, and change slowly after. The rendered set keeps rising on analogies in its domain, and lego stays low.
#
# After Figure A3. Lines are means, and dots seeds. Untrained networks, at epoch 0, already score
# about as well as most trained ones. Training on `lego` takes some of that away. The learning rate
# falls to zero here, so these curves do not show that the scores settle; {doc}`one_domain` tests that.
# ```
#
# ## The paper's own numbers
#
# Appendix C.2 prints the four points behind each of its correlations. It reports $r = 0.68$ with
# $p < 0.01$ for rules, and $r = -0.48$ with $p < 0.05$ for similarity. We recompute both, and again as if
# each point stood for five runs.

# %%
from scipy.stats import pearsonr

printed = evidence.PRINTED
for test, runs in product(["rules", "similarity"], [1, 5]):
    lengths, scores = np.tile(printed.length, runs), np.tile(printed[test], runs)
    r, p = pearsonr(lengths, scores)
    print(f"{test}, {len(lengths)} points: r = {r:.3f}, p = {p:.2g}")

# %% [markdown]
# The correlations agree closely. Four points cannot make them significant, and twenty can. The paper
# mentions separate runs with different seeds, but not how many. {doc}`description_length` shows why runs
# on one set should count as one point.
#
# ## Attributes of unseen concepts
#
# This illustration decides no verdict: {doc}`new_concepts` tests the idea, with a control.
#
# The frozen backbone was never trained on our objects. We choose each concept's top attribute on some
# renderings, and measure its RoA on others.
#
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
# With a handful of sets and seeds, only a very large effect could be seen. The networks are small, and
# their rank correlations are far below the ceiling. One network has an unfair advantage in each main
# test, because it learnt that domain: the animals' for similarity, and the objects' for rules. Our
# analogies change one attribute of a simple object, which even a colour histogram can often follow.
#
# ## Verdict

# %% tags=["hide-input"]
page.verdicts(evidence.evidence(tables["scores"], parameters) | evidence.on_printed(printed))

# %% [markdown]
# ## Something to try
#
# Add a set of your own, as a folder of class folders beside the others.
#
# ```bash
# semres run rules_and_similarity --profile cpu -p sets lego,rendered,miniplaces,my_set
# ```
