# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # New concepts, broad and narrow
#
# Can RoA describe a concept that a network never learnt, and do narrow concepts go by rules where
# broad ones go by similarity? For bird species, the first holds: one attribute picks out a species
# well, and an untrained network's does not. The second stays open: species and families score about
# the same.
#
# An attribute is one channel of a network, and its RoA says how representative it is of a concept:
# see {doc}`visual_complexity`.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
backbone: str = "timm/resnet18.a1_in1k"  # the frozen network, by timm's name or in a folder
backbone_size: int = 112  # side of its images, in pixels [32, 1024]
birds: int = 45  # photographs of each species [3, 100]
draws: int = 100  # random choices of four concepts, for each family and level [1, 10000]
seed: int = 0  # draws the split, the choices and the untrained weights [0, 4294967295]
device: str = "auto"  # where the networks run {auto, cpu, cuda, mps}
results: str = ""  # folder of a stored run to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres_book.publishing.chapter import Chapter

page = Chapter("new_concepts", globals())

from semres_book.concepts.new_concepts import evidence, figures
from semres_book.concepts.new_concepts.experiment import EXPERIMENT

tables, parameters = page.tables(EXPERIMENT)
page.say(evidence.introduction(tables, parameters))

# %% [markdown]
# ```{admonition} The paper's claims (§3.2 and §3.3; Figures 6, 7 and A4)
#
# RoA finds representative attributes for concepts that a model never saw. From broad concepts to
# narrow ones, generalization shifts from similarity to rules.
# ```
#
# ## An attribute for a concept never seen
#
# Choose a concept's top attribute on some images, and test it on others. The score is the chance that
# a fresh image of the concept excites that attribute more than an image of another concept does: the
# area under the ROC curve. In the cell, the first concept raises attribute 7 and the second raises
# nothing, so its top attribute is luck and should score about 0.5.

# %%
import numpy as np

from semres import concepts

rng = np.random.default_rng(0)
labels = np.repeat(np.arange(5), 200)
features = rng.exponential(size=(1000, 50))
features[labels == 0, 7] += 2
fresh = np.arange(1000) % 2 == 0

top = concepts.roa(features[~fresh], labels[~fresh]).argmax(axis=1)
for concept in (0, 1):
    response = features[:, top[concept]]
    inside, outside = response[fresh & (labels == concept)], response[fresh & (labels != concept)]
    print(
        f"concept {concept}: attribute {top[concept]}, area {np.mean(inside[:, None] > outside):.2f}"
    )

# %% [markdown]
# The real concepts are bird species. The network was trained on ImageNet, which has some birds, so the
# verdict leaves out each species whose name contains that of an ImageNet class, such as every jay.
# Even random filters respond to colour, so the same network *untrained* is the control.

# %% tags=["hide-input", "remove-output"]
page.figure("top_attributes", *figures.top_attributes(evidence.areas(tables["species"])))
page.figure("levels", *figures.levels(evidence.rule_shares(tables["hierarchy"])))

# %% [markdown]
# ```{glue:figure} top_attributes
# :alt: A scatter of species. Most lie between 0.7 and 1 for the pretrained network, and around 0.5 for the untrained one. A few lie below the line of equality.
#
# Each dot is a species, and its top attribute's score on fresh photographs. Above the dotted line the
# pretrained network does better. For a few species the top attribute is no better than chance.
# ```
#
# ## Rules or similarity, by level
#
# The paper's §2.1 defines both ways to reach a new concept $c'$. By **similarity**, it lies near a known
# concept. By **rule**, it lies near $c_2 - c_1 + c_3$. Three known concepts offer three predictions of
# each kind. We take the best of each, and compare their squared errors:
#
# $$\text{rule score} = \frac{\text{error of similarity}}{\text{error of similarity} + \text{error of the rule}} .$$
#
# It is 1 if the four concepts form a parallelogram, and 0 if the new one copies a known one. For
# unrelated concepts in many dimensions it is 1/3, however far apart they are.


# %%
def rule_score(new, a, b, c):
    by_similarity = min(np.sum((new - guess) ** 2) for guess in (a, b, c))
    by_rule = min(np.sum((new - guess) ** 2) for guess in (b + c - a, a + c - b, a + b - c))
    return by_similarity / (by_similarity + by_rule)


red, blue, cube, ball = rng.normal(size=(4, 5000))
print(f"crossed traits: {rule_score(blue + ball, red + cube, blue + cube, red + ball):.2f}")
print(f"a near copy:    {rule_score(red + 0.1 * blue, red, cube, ball):.2f}")
print(f"unrelated:      {rule_score(red, blue, cube, ball):.2f}")

# %% [markdown]
# Each bird family with four or more species is scored twice: as a broad concept beside three other
# families, and by its own species beside each other. Every concept gets equally many photographs. One
# third of them chooses the prediction, and the other two thirds estimate its error in a way that
# cancels sampling noise. With ten families, a mean shift of one standard deviation between families would be
# found about four times in five.
#
# ```{glue:figure} levels
# :alt: Two dots for each of ten families, all near the line for no structure. In seven families the species score higher, and in three the family does.
#
# Both levels lie near the score of unrelated concepts. In most families the species lean a little
# more towards rules, as the paper would have it. In the ducks (Anatidae), grebes (Podicipedidae)
# and hummingbirds (Trochilidae) it is the other way round.
# ```
#
# ## Where it breaks
#
# The paper's evidence for both claims is a picture, so the measures are ours. Its narrow concepts, such
# as *blue cylinder*, are made by crossing traits, and so favour rules by construction; species need not
# be. ImageNet may hold a species under another name, and may share photographs with these. Related
# species can share a top attribute, so they are not quite independent.
#
# ## Verdict

# %% tags=["hide-input"]
page.verdicts(evidence.evidence(tables, parameters))

# %% [markdown]
# ## Something to try
#
# Does a larger network find better attributes?
#
# ```bash
# semres run new_concepts --profile cpu -p backbone timm/resnet50.a1_in1k
# ```
