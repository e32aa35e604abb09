# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A vision-language model in space
#
# Can a vision-language model say which of four shapes is nearest a cross? The paper's large models
# can, within a limited distance of each shape. The small one that we could run is at chance, so the
# figures show {doc}`a trained attention head <vlm_head>`, which is mostly right near the shapes and
# errs at the borders between them.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
models: list[str] = [
    "HuggingFaceTB/SmolVLM-256M-Instruct"
]  # Hugging Face ids, folders, served names, or simulated:RESOLUTION:NOISE
blocks: int = 28  # blocks of four images [1, 100000]
scoring: str = "likelihood"  # score each answer, or parse a reply {likelihood, generate}
seed: int = 0  # seed of the trials [0, 4294967295]
endpoint: str = ""  # address of an OpenAI-compatible server, such as http://localhost:8000/v1
timeout: float = 120.0  # seconds to wait for its reply [0.01, 86400]
device: str = "auto"  # where a local model runs {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres_book.publishing.chapter import Chapter

page = Chapter("vlm_space", globals())

from semres_book.language import wording
from semres_book.vision.vlm_space import figures
from semres_book.vision.vlm_space.evidence import evidence
from semres_book.vision.vlm_space.experiment import EXPERIMENT

# isort: split

# %% [markdown]
# ```{admonition} The paper's claims (§5 and A.8.4; Figures 5c and 12)
#
# Accuracy is high near each shape, and falls quickly beyond a distance that depends on the model.
# Of its two models, Gemma has a tighter core of high confidence than Qwen.
# ```
#
# ## One trial, from image to score
#
# Four black shapes stand near the corners of a white image, and a red cross anywhere. The prompt is
# the paper's.

# %% tags=["hide-input", "remove-output"]
page.figure("figure_12", *figures.examples())

# %% [markdown]
# ```{glue:figure} figure_12
# :alt: Three white images, each with a square, a triangle, a heart and a star near its corners, and a red cross.
#
# After Figure 12. The sizes are those of the paper's code. The shapes' places are our choice: in the
# authors' published trials they stand in the very corners.
# ```
#
# This **made-up chooser** finds the red pixels, and applies Luce's rule to their distance from each
# corner. **Accuracy** is the nearest shape's share of the probability. The cross is close to the top
# left corner, so expect the square to get most of it.

# %%
from textwrap import fill

import numpy as np

from semres.models.subjects.questions import Question
from semres.models.subjects.trials import Trial, ask
from semres_book.language import analysis
from semres_book.vision.vlm_space.experiment import CORNERS, PROMPT, SHAPES, draw


class Chooser:
    def answer(self, questions):
        (image,) = questions[0].images()
        y, x = np.argwhere((np.asarray(image) == [255, 0, 0]).all(axis=2)).mean(axis=0)
        g = np.exp(-np.linalg.norm(CORNERS - [x, y], axis=1) / 120) + 0.05
        return [g / g.sum()]


cross = np.array([250, 200])  # x and y, in pixels; SHAPES go clockwise from the top left
distance = np.linalg.norm(CORNERS - cross, axis=1)
question = Question(PROMPT, SHAPES, distance, images=lambda: draw(SHAPES, cross))
(probability,) = Chooser().answer([question])
by_library = analysis.per_trial(ask(Chooser(), [Trial(question)])).accuracy.item()

print(fill(PROMPT))
print(f"Accuracy: {probability[distance.argmin()]:.3f} by hand, {by_library:.3f} by the library.")

# %% [markdown]
# ## The model
#
# Images come in blocks of four, in which each shape is the nearest once. A model that ignores the
# image scores exactly 1/4, whatever name it prefers. The model sees each image whole, not in tiles.

# %% tags=["hide-input"]
tables, parameters = page.tables(EXPERIMENT)
page.say(wording.size_of_run(tables["trials"], parameters.scoring, wording.VISION_MODELS))

# %% [markdown]
# The paper has two models of 7 and 12 billion parameters, and 1,000 images. Answers are scored
# as in {doc}`llm_years`, which also explains this table.

# %%
table = tables["trials"]  # a row for each option of each trial
scored = analysis.per_trial(table)  # a row for each trial
page.table(analysis.summary(scored))

# %% [markdown]
# "First" and "last" are the square and the star, as the prompt lists them. Small models often begin a
# sentence instead of giving a name, and that probability goes to no option.
#
# ## Accuracy maps
#
# A model at chance would draw only noise. So unless a model of this run beats chance, the rest of the
# chapter shows the **{doc}`trained attention head <vlm_head>`**. It is a stand-in that was trained on this task, and it
# counts in no verdict here.

# %%
from semres_book.publishing import records

if not any(analysis.beats_chance(rows) for _, rows in scored.groupby("model")):
    table = records.read(records.committed("vlm_head")).tables["space"]

# %% tags=["hide-input", "remove-output"]
page.figure("figure_5c", *figures.maps_of_table(table, smoothing=90))

# %% [markdown]
# ```{glue:figure} figure_5c
# :alt: For the trained head, accuracy is high in each quarter of the image, and low along the cross-shaped border between the quarters.
#
# After Figure 5c. White squares mark the shapes. On the left each dot is one image; on the right they
# are averaged under a Gaussian window with a deviation of 90 pixels. The head is mostly right
# around each shape, and errs where two are almost equally near.
# ```
#
# {py:func}`semres.fit_choices` fits Luce's rule to the same trials, with distance in pixels. It gives
# no resolution to a subject at chance. In the table, a lower loss on held-out trials is a better fit,
# and the *free* kernel assumes no shape.

# %%
import json

import semres
from semres.labels import as_markdown
from semres_book.language import fits

for model, rows in table.groupby("model", sort=False):
    if not fits.can_be_fitted(rows):
        page.say(f"**{as_markdown(model)}** is at chance, or has too few trials to fit.")
        continue
    result = semres.fit_choices(rows)
    findings = json.loads(result.to_json())["findings"]
    page.say(f"**{as_markdown(model)}.** " + " ".join(findings))
    kernels = result.table().drop_duplicates("kernel")
    kernels = kernels.rename(columns={"held_out_loss": "held-out loss"})
    page.table(kernels[["kernel", "resolution", "noise", "held-out loss"]])

# %% [markdown]
# The head learnt where one shape's territory ends, so its $\varepsilon$ reflects how far apart the
# shapes stand. The cap on its logits gives it a floor by construction.
#
# To test the fit, we give it a **simulated subject**: no model at all, but Luce's rule with a
# known kernel, run afresh with several seeds on as many images as the paper has.

# %%
from semres_book.language.recovery import decay_recovery
from semres_book.vision.vlm_space.experiment import TASK

page.table(decay_recovery(TASK, length=120, noise=0.05, blocks=250))

# %% [markdown]
# ## Where it breaks
#
# A model at chance may lack the percept, or only fail to follow the question. {doc}`hidden_states`
# looks inside its image encoder. And a fall in accuracy would not by itself show a noise floor, as the
# exercise finds.
#
# Nothing here confirms or refutes the paper's larger models, which this book has not run. The paper
# itself (§6) claims only a finite resolution for them, and leaves the tradeoff open.
#
# ## The paper's own models
#
# The authors [published every trial](https://github.com/nplresearch/generalization/tree/2f4153202c308cb04473d2b218071a32c193659d/VLM_shapes/data)
# of Gemma-3-12B and Qwen2.5-VL-7B. This gives you the figures and verdicts of this chapter for those
# two, with no GPU:
#
# ```bash
# semres data fetch vlm-trials && semres run vlm_space --profile published
# ```
#
# **This has never been run on the real files**, only on made-up ones in their layout.
# {ref}`published-trials` says how they are read.
#
# ## Verdict

# %% tags=["hide-input"]
page.verdicts(evidence(tables, parameters.scoring))

# %% [markdown]
# ## Exercises
#
# ```{exercise}
# :label: space-no-floor
#
# Simulate a subject with an exponential kernel and no floor. Is it still less accurate far from the
# shapes than near them?
# ```
#
# ```{solution-start} space-no-floor
# :class: dropdown
# ```
#
# Yes. A cross that is far from every shape lies near a border between two of them, where any graded
# kernel hesitates. The fall is about as large with a floor as without one.

# %%
from semres.models.subjects.simulated import Simulated
from semres_book.vision.vlm_space.parameters import Design

for floor in (0, 0.05):
    subject = Simulated("exponential", resolution=120, noise=floor)
    answers = analysis.per_trial(TASK.put_to(subject, Design(blocks=250, seed=0)))
    fall = analysis.contrast(answers, "accuracy", "nearest <= 150", "nearest > 150")
    print(f"With a floor of {floor}, accuracy falls by {fall}.")

# %% [markdown]
# ```{solution-end}
# ```
#
# ## Something to try
#
# On a GPU, ask one of the paper's models.
#
# ```bash
# semres run vlm_space --profile paper -p models Qwen/Qwen2.5-VL-7B-Instruct
# ```
