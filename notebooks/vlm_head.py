# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A head that can do the visual tasks
#
# The one vision-language model that we could run is at chance on the paper's two visual tasks: to
# find the shape nearest a cross, and to match a colour among many. Can anything small do them?
# One {term}`attention head` on a frozen vision encoder can, on images that it never saw, so the
# next two chapters use it as their subject.
#
# The head is the book's own. It is trained on the tasks and reads no prompt, so **it decides nothing
# about the paper's models**.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
encoder: str = "facebook/dinov2-small"  # a vision transformer's Hugging Face id or folder
size: int = 168  # side of the images that it sees, in pixels [28, 1024]
cap: float = 4.6  # L, the range of the head's logits [0.1, 100]
width: int = 16  # size of its queries and keys [2, 1024]
steps: int = 300  # steps of training, each on all trials [1, 100000]
blocks: int = 200  # blocks of four spatial images, to train and again to test [2, 100000]
n: list[int] = [4, 6, 8, 10, 12]  # squares in a reference image [2, 16]
trials: int = 60  # reference images for each n, to train and again to test [2, 100000]
seed: int = 0  # seed of the images and of the head [0, 4294967294]
device: str = "auto"  # where the encoder runs {auto, cpu, cuda, mps}
results: str = ""  # folder of a stored run to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres_book.publishing.chapter import Chapter

page = Chapter("vlm_head", globals())

# %% [markdown]
# ## The head
#
# An encoder turns each patch of an image into a vector, its **token**. The head makes a query from
# the probe's token, and a key from each option's. Its {term}`logit` is their cosine times $L/2$, so all its
# logits lie within $L$ of each other. We call $L$ the **cap**. The attention weights are the head's choice.
# That is Luce's rule with a floor of at least $e^{-L}$.
#
# Here the tokens are **made up**: a hue on a circle, and eight numbers of noise. The head must learn
# to attend to the nearest of four hues. Expect it to end far above the 1/4 of guessing, and short of 1.
# %%
import torch
from torch.nn.functional import cosine_similarity, cross_entropy

from semres_book.vision.vlm_head import figures
from semres_book.vision.vlm_head.evidence import evidence
from semres_book.vision.vlm_head.experiment import EXPERIMENT

torch.manual_seed(0)
hue = 2 * torch.pi * torch.rand(400, 5)  # in each trial, a probe and then four options
tokens = torch.dstack([hue.cos(), hue.sin(), torch.randn(400, 5, 8)])
nearest = (hue[:, 1:] - hue[:, :1]).cos().argmax(dim=1)
query, key = (torch.randn(10, 4, requires_grad=True) for _ in range(2))

for _ in range(150):  # train on the first 200 trials
    logits = 4.6 / 2 * cosine_similarity(tokens[:, :1] @ query, tokens[:, 1:] @ key, dim=-1)
    slopes = torch.autograd.grad(cross_entropy(logits[:200], nearest[:200]), [query, key])
    with torch.no_grad():
        query -= 3 * slopes[0]
        key -= 3 * slopes[1]

accuracy = logits.softmax(dim=1)[range(400), nearest]
print(f"Accuracy: {accuracy[:200].mean():.2f} in training, {accuracy[200:].mean():.2f} when fresh.")

# %% [markdown]
# ## On the paper's stimuli
#
# The images are those of {doc}`vlm_space` and {doc}`vlm_colour`. The head is **told where** the probe
# and the options are, and reads the encoder's last layer there. It need not find a shape, read a
# letter or follow a question. Each task has its own head, and as many fresh images as training ones.

# %% tags=["hide-input"]
tables, parameters = page.tables(EXPERIMENT)
page.say(
    f"**Encoder:** `{parameters.encoder}`, frozen, at {parameters.size} pixels. "
    f"**Range of the logits:** $L$ = {parameters.cap}."
)

# %% [markdown]
# A head can memorise its training images, so only fresh ones count. The first table is for shapes, and
# the second for colours.

# %%
from semres_book.language import analysis

for task, by in (("space", ("model",)), ("colour", ("model", "task"))):
    scored = analysis.per_trial(tables[task])  # a row for each fresh trial
    summary = analysis.summary(scored, by)
    page.table(summary[[*by, "trials", "chance", "lead over chance"]])

# %% tags=["hide-input", "remove-output"]
page.figure("leads", *figures.leads(tables["leads"]))

# %% [markdown]
# ```{glue:figure} leads
# :alt: Taught the right answers, the head leads chance on all three questions, by less on fresh images than on training ones. Taught random answers, it is at chance.
#
# The head's lead over chance, with 95% intervals over blocks of images. It is smaller on fresh images
# than in training, most of all for colour. A head that is taught random answers, and scored on the
# true ones, gains nothing: the lead is learnt.
# ```
#
# ## Where it breaks
#
# We chose $L$, so this subject has a floor by construction, which its errors can only raise. A fit to
# it shows how the analysis works, and not that a floor arises unasked. {doc}`attention` asks what
# happens without the cap.
#
# The encoder marks each token with its place. So the head might do the spatial task from those marks
# alone, without seeing the cross; we did not test it on blank images. There is one encoder and one
# seed, and the intervals cover only the draw of the test images.
#
# ## Verdict

# %% tags=["hide-input"]
page.verdicts(evidence(tables))

# %% [markdown]
# ## Exercises
#
# ```{exercise}
# :label: head-ceiling
#
# With $L = 4.6$, what is the highest accuracy that any such head can reach among $n$ options?
# ```
#
# ```{solution-start} head-ceiling
# :class: dropdown
# ```
#
# At best the right option has the top logit, and each of the others is $L$ below it.

# %%
from math import exp

for n in (4, 12, 100):
    ceiling = 1 / (1 + (n - 1) * exp(-4.6))
    print(f"n = {n}: {ceiling:.2f}")

# %% [markdown]
# ```{solution-end}
# ```
#
# ## Something to try
#
# Loosen the cap, and train the heads again.
#
# ```bash
# semres run vlm_head -p source run -p cap 12
# ```
