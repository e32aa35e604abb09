# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Complexity, attributes and RoA
#
# *On the Complexity of Bayesian Generalization* {cite:p}`shi2023complexity` asks how the complexity of
# a concept's images relates to the length of its description. This chapter sets up both ends: an
# entropy for images, and the *representativeness* of an attribute, RoA. The paper's posterior is
# derived, and two of its proportionalities turn out to be approximations.
#
# A concept is a class of images, such as *red cube*. In this part of the book, "the paper" is this
# second one.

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
sizes: list[int] = [112, 56]  # sides at which entropy is taken; the first is the main one [8, 1024]
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %%
from semres_book import Chapter

page = Chapter("visual_complexity", globals())  # checks the parameters

# %% [markdown]
# ## Visual complexity
#
# ```{admonition} The paper's claim (§2.2 and Figure 3)
#
# A concept's visual complexity is the entropy of its images. Among the paper's six image sets, it
# rises from LEGO through 2D-Geo, ACRE,
# AwA and Places to ImageNet.
# ```
#
# The paper does not say of what the entropy is taken. We pair each pixel with the mean of its eight
# neighbours, so that texture counts, and average over colour channels and images:
#
# $$H = -\sum_{i, j} p_{ij} \log_2 p_{ij} .$$
#
# The plain histogram of the pixels is a second measure beside it. To try another, such as the size of
# a compressed file, add it to the method.

# %% tags=["method"]
from semres import concepts


def complexity(images):
    """Each measure of one concept's images, in bits. The first is the main one."""
    return {
        "pairs": concepts.visual_complexity(images),
        "histogram": concepts.visual_complexity(images, neighbours=False),
    }


# %% [markdown]
# A flat image has one such pair, and so no entropy. Stripes have two, equally often, which is one bit.

# %%
import numpy as np
import pandas as pd

stripes = np.tile([0, 255], (64, 32))
noise = np.random.default_rng(0).integers(0, 256, (64, 64))
made_up = {"flat": 0 * stripes, "stripes": stripes, "noise": noise}
page.table(pd.DataFrame({"image": name} | complexity([made_up[name]]) for name in made_up), 2)

# %% [markdown]
# **Our sets are stand-ins**, cut to equal sizes; {doc}`../guide/data` credits their makers. `lego`,
# `geo2d`, `miniplaces` and `imagenette` are small parts of LEGO, 2D-Geo, Places and ImageNet, or of
# their like. Animals of Caltech-101 stand in for AwA, and objects that we render for ACRE.

# %%
from semres_book.concepts import objects
from semres_book.concepts.visual_complexity import EXPERIMENT, scale

tables, parameters = page.tables(EXPERIMENT, complexity=complexity)
entropy = tables["entropy"]
page.say(
    f"**Scale:** {scale(entropy, parameters)}. "
    "The paper has whole data sets, with about 1,000 images a class."
)

# %% tags=["hide-input", "remove-output"]
from semres.plots.theme import stimuli
from semres_book.concepts import figures
from semres_book.concepts.visual_complexity import by_size, measure_names, on_equations, on_order

page.figure(
    "rendered", *stimuli(objects.scenes(objects.HOME, 1, 0), [*map(" ".join, objects.HOME)], 4)
)
at_main_size = entropy[entropy["size"] == parameters.sizes[0]]
page.figure("figure_3", *figures.complexities(at_main_size, measure_names(entropy)))

# %% [markdown]
# ```{glue:figure} rendered
# :alt: Eight rendered objects: red or blue, matte or metal, cubes or cylinders.
#
# The stand-in for ACRE. Its eight concepts cross a colour, a material and a shape.
# ```
#
# ```{glue:figure} figure_3
# :alt: The two sets of flat shapes have a few bits, the rendered objects about eight, and the three sets of photographs about eleven, with much overlap.
#
# After Figure 3, with the sets in the paper's order. Dots are concepts, and bars their means. The broad
# order holds: flat images, then renderings, then photographs. But `geo2d` is simpler than `lego`,
# and the three sets of photographs cannot be told apart.
# ```
#
# Entropy depends on the size of the images, so we compare sets only at a common one.

# %% tags=["hide-input"]
page.table(by_size(entropy), 2)

# %% [markdown]
# ## From attributes to concepts
#
# An **attribute** $z$ is one channel of a network's last feature map. $P(z \mid c)$ is its peak
# activation, averaged over the images of a concept $c$ and normalised over the channels.
#
# ```{prf:definition} Representativeness of an attribute; the paper's Eq. 2
# :label: roa
# :nonumber:
#
# $$\operatorname{RoA}_2(z, c) = \log \frac{P(z \mid c)}{S},$$
#
# $$S = \sum_{\hat c \ne c} P(\hat c) \, P(z \mid \hat c) .$$
# ```
#
# An attribute is representative when this concept shows it and the others do not.
#
# Suppose that images $X$ tell us about a concept only through its attributes. SymPy writes out the
# joint distribution for three concepts and three attributes, with every probability a symbol. It
# finds Eq. 1, and the second line of Eq. 4.

# %%
from semres.theory.symbolic import attributes

attributes.marginal()

# %% [markdown]
# In terms of RoA, that is a logistic function.

# %%
attributes.with_roa()

# %% [markdown]
# ### Two approximations
#
# Eq. 4's third line keeps only the numerator: it sums odds where the second sums probabilities. The
# factor that it drops is near 1 only when the concept has a small share of each attribute. That
# fails for the most representative ones.

# %%
attributes.third_line()

# %% [markdown]
# Eq. 3 gives a second form, $\operatorname{RoA}_3 = \log P(z \mid c) - \log(1 - P(c \mid z))$, as
# proportional to the first. Their difference is $\log P(z)$, so the second favours common attributes.

# %%
attributes.second_form()

# %% [markdown]
# Either gap can reverse an order. Here are three concepts, one to a row, and examples that show the
# first attribute a little and the third a lot. The cell compares the first concept's first two
# attributes by $e^{\operatorname{RoA}}$ in its two forms, and the first two concepts under the two lines of Eq. 4.

# %%
import sympy as sp

likelihood = sp.Matrix([[10, 60, 30], [1, 10, 89], [1, 50, 49]]) / 100
cases = attributes.reversals(likelihood, sp.Matrix([2, 0, 8]) / 10)
for name, case in cases.items():
    exact, other = (np.array(pair, float).round(2) for pair in (case.exact, case.other))
    print(
        f"{name}: exactly {exact}, but {other} in the other form; order reversed: {case.reversed}"
    )

# %% [markdown]
# The later chapters rank by Eq. 3, which is the paper's estimator, and show Eq. 2 beside it.
#
# ## A new concept from a few examples
#
# Add two examples of a new concept, a *dax*, to what is known, and ask about an unseen image.
# The paper's harmonic
# prior favours a concept that both a similarity and a rule suggest.

# %%
known = [[9, 1, 0], [1, 9, 0], [1, 1, 7], [2, 0, 9]]
names = ["ball", "cube", "dax", "dax"]
prior = concepts.harmonic_prior(similarity=[0.9, 0.2, 0.5], rule=[0.9, 0.9, 0.5])
chances = {
    "equal prior": concepts.generalization([[2, 1, 5]], known, names),
    "harmonic prior": concepts.generalization([[2, 1, 5]], known, names, prior=prior),
}
page.table(pd.DataFrame({"concept": np.unique(names)} | chances))

# %% [markdown]
# ## Where it breaks
#
# Pixel entropy is not what people call complex: noise has the most of all. It also counts the
# background, and how an image was compressed. The paper gives no scale for its harmonic prior's two
# scores, so the library takes them as given.
#
# ## Verdict

# %% tags=["hide-input"]
page.verdicts(on_equations(cases) | on_order(entropy, parameters))

# %% [markdown]
# ## Exercise
#
# ```{exercise}
# :label: shuffled-pixels
#
# Shuffle the pixels of an image. What happens to the entropy of its pairs, and to that of
# its plain histogram?
# ```
#
# ```{solution-start} shuffled-pixels
# :class: dropdown
# ```
#
# The histogram does not change. The entropy of pairs rises, because a pixel no longer predicts its
# neighbours.

# %%
image = np.asarray(objects.render(objects.HOME[0], (0,)))
shuffled = np.random.default_rng(0).permutation(image.reshape(-1, 3)).reshape(image.shape)
both = {"as drawn": image, "shuffled": shuffled}
page.table(pd.DataFrame({"image": name} | complexity([both[name]]) for name in both))

# %% [markdown]
# ```{solution-end}
# ```
