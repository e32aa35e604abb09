# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # New concepts
#
# Can RoA describe a concept that a network never learnt? For bird species it can: one attribute picks
# out a species well, and an untrained network's does not.
#
# An attribute is one channel of a network, and its RoA says how representative it is of a concept:
# see {doc}`visual_complexity`.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
backbone: str = "timm/resnet18.a1_in1k"  # the frozen network, by timm's name or in a folder
backbone_size: int = 112  # side of its images, in pixels [32, 1024]
birds: int = 45  # photographs of each species [3, 100]
seed: int = 0  # draws the split and the untrained weights [0, 4294967295]
device: str = "auto"  # where the networks run {auto, cpu, cuda, mps}
results: str = ""  # folder of a stored run to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %%
from semres_book import Chapter

page = Chapter("new_concepts", globals())  # checks the parameters

# %% [markdown]
# ```{admonition} The paper's claim (§3.2; Figures 7 and A4)
#
# RoA finds representative attributes for concepts that a model never saw.
# ```
#
# ## An attribute for a concept never seen
#
# Choose a concept's top attribute on some images, and test it on others. The score is the chance that
# a fresh image of the concept excites that attribute more than an image of another concept does: the
# area under the ROC curve.

# %% tags=["method"]
import numpy as np

from semres import concepts


def rank_attributes(features, labels, equation):
    """A row of attribute numbers for each concept, by RoA; the more active one wins a tie."""
    roa = concepts.roa(features, labels, equation=equation)
    return np.lexsort((-concepts.attribute_likelihood(features, labels), -roa))


def roc_area(response, belongs):
    """How often an image that belongs gets a higher response than one that does not."""
    inside, outside = response[belongs, None], response[~belongs]
    return np.mean(inside > outside) + np.mean(inside == outside) / 2


# %% [markdown]
# Here the first concept raises attribute 7. The second raises nothing, so its top attribute is luck and
# should score about 0.5.

# %%
rng = np.random.default_rng(0)
labels = np.repeat(np.arange(5), 200)
features = rng.exponential(size=(1000, 50))
features[labels == 0, 7] += 2
fresh = np.arange(1000) % 2 == 0

top = rank_attributes(features[~fresh], labels[~fresh], equation=3)[:, 0]
for concept in (0, 1):
    area = roc_area(features[fresh, top[concept]], labels[fresh] == concept)
    print(f"concept {concept}: attribute {top[concept]}, area {area:.2f}")

# %% [markdown]
# The real concepts are bird species. The network was trained on ImageNet, which has some birds, so the
# verdict leaves out each species whose name contains that of an ImageNet class, such as every jay.
# Even random filters respond to colour, so the same network *untrained* is the control.

# %%
from semres_book.concepts.new_concepts import EXPERIMENT, areas, evidence, introduction

tables, parameters = page.tables(EXPERIMENT, rank_attributes=rank_attributes, roc_area=roc_area)
species = tables["species"]
page.say(introduction(species, parameters))

# %% tags=["hide-input", "remove-output"]
from semres_book.concepts import figures

page.figure("top_attributes", *figures.top_attributes(areas(species)))

# %% [markdown]
# ```{glue:figure} top_attributes
# :alt: A scatter of species. Most lie between 0.7 and 1 for the pretrained network, and around 0.5 for the untrained one. A few lie below the line of equality.
#
# Each dot is a species, and its top attribute's score on fresh photographs. Above the dotted line the
# pretrained network does better. For a few species the top attribute is no better than chance.
# ```
#
# ## Where it breaks
#
# The paper's evidence is a picture, so the measure is ours. ImageNet may hold a species under another
# name, and may share photographs with these. Related species can share a top attribute, so they are not
# quite independent.
#
# ## Verdict

# %% tags=["hide-input"]
page.verdicts({"unseen-concepts": evidence(species, parameters)})

# %% [markdown]
# ## Something to try
#
# Does a larger network find better attributes?
#
# ```bash
# semres run new_concepts --profile cpu -p backbone timm/resnet50.a1_in1k
# ```
