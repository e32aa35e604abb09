# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A vision-language model among many colours
#
# Can a vision-language model pick out a colour among many? The paper finds that its large models fail
# as Theorem 3 says they must. The small one that we could run is at chance, so the figures show
# {doc}`a trained attention head <vlm_head>`, whose accuracy falls with the number of colours and whose
# errors go to near hues.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
models: list[str] = [
    "HuggingFaceTB/SmolVLM-256M-Instruct"
]  # Hugging Face ids, folders, served names, or simulated:RESOLUTION:NOISE
n: list[int] = [4, 6, 8, 10, 12]  # squares in the reference image [2, 16]
trials: int = 8  # reference images for each n; each serves both tasks [1, 100000]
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

page = Chapter("vlm_colour", globals())

from semres_book.language import wording
from semres_book.language.figures import against_n
from semres_book.vision.vlm_colour import figures
from semres_book.vision.vlm_colour.evidence import evidence
from semres_book.vision.vlm_colour.experiment import EXPERIMENT

# isort: split

# %% [markdown]
# ```{admonition} The paper's claims (A.8.4; Figures 13 and 14)
#
# Identification falls with the number of squares as Eq. 8 says, with a wider resolution for Gemma than
# for Qwen. The scores of wrong colours fall with hue distance: in a step for Gemma, and gradually
# for Qwen.
# ```
#
# ## One trial, from image to score
#
# A model sees $n$ lettered squares of random hues, and a second image with one square. That square
# has one of the hues, or a new one. The prompt is the paper's, with one missing word put back.
#
# This **made-up chooser** reads the target's hue from its pixels, and cannot tell apart hues within
# a tenth of a turn of it. **Accuracy** is the right letter's share of the probability. The target is
# red, like A, but B is an orange within that tenth. So expect about 1/2.
# %%
from colorsys import rgb_to_hsv
from textwrap import fill

import numpy as np

from semres.models.subjects.questions import Question
from semres.models.subjects.trials import Trial, ask
from semres.scoring.spaces import around  # distance round a circle
from semres_book.language import analysis
from semres_book.vision.vlm_colour.experiment import PROMPT, draw

hues = np.array([0.0, 0.07, 0.33, 0.66])  # of A, B, C and D, in turns


class Chooser:
    def answer(self, questions):
        _, target = questions[0].images()
        seen, _, _ = rgb_to_hsv(*target.getpixel((250, 250)))
        g = np.where(around(hues - seen) <= 0.1, 1, 0.01)
        return [g / g.sum()]


images = draw(hues, cells=np.arange(4), probe=hues[0])
question = Question(PROMPT, tuple("ABCD"), around(hues - hues[0]), images=lambda: images)
(probability,) = Chooser().answer([question])
by_library = analysis.per_trial(ask(Chooser(), [Trial(question)])).accuracy.item()

print(fill(PROMPT))
print(f"Accuracy: {probability[0]:.3f} by hand, {by_library:.3f} by the library.")

# %% [markdown]
# ## The model
#
# Each reference image serves both tasks, and the right letter is spread evenly over the trials.

# %% tags=["hide-input"]
tables, parameters = page.tables(EXPERIMENT)
page.say(wording.size_of_run(tables["trials"], parameters.scoring, wording.VISION_MODELS))

# %% [markdown]
# The paper has two models of 7 and 12 billion parameters, and 5,000 images.

# %% tags=["hide-input", "remove-output"]
page.figure("figure_13", *figures.examples(parameters))

# %% [markdown]
# ```{glue:figure} figure_13
# :alt: An image of eight lettered coloured squares, and two images of a single square each.
#
# After Figure 13: a reference image, and a query for each task with its right answer.
# ```
#
# Answers are scored as in {doc}`llm_years`, which also explains this table.

# %%
table = tables["trials"]  # a row for each option of each trial
scored = analysis.per_trial(table)  # a row for each trial
page.table(analysis.summary(scored, by=("model", "task")))

# %% [markdown]
# ## Against chance and Theorem 3
#
# A model at chance would draw only noise. So unless a model of this run beats chance, the rest of the
# chapter shows the **{doc}`trained attention head <vlm_head>`**. It is a stand-in that was trained on these tasks, and
# it counts in no verdict here.

# %%
from semres_book.publishing import records

if not any(analysis.beats_chance(rows) for _, rows in scored.groupby("model")):
    table = records.read(records.committed("vlm_head")).tables["colour"]
    scored = analysis.per_trial(table)

# %% [markdown]
# We fit the {term}`ball mass` $b$ to identification by least squares, with Eq. 8 of
# {doc}`Theorem 3 <theorem_3>`. The paper does the same, but we fit only a subject that beats
# chance. Eq. 8 at $b = 1$ *is* chance, so it would fit a model that sees nothing. The table adds a
# step kernel with a noise floor, fitted to both tasks.

# %%
from semres_book.language import fits

observed = analysis.curve(scored, by=["model", "task", "n"])
fitted = {model: fits.capacity(rows) for model, rows in scored.groupby("model", sort=False)}
page.table(fits.capacity_table(fitted))

# %% tags=["hide-input", "remove-output"]
page.figure("figure_14a", *against_n(observed, fits.theorem_curves(fitted, scored.n)))

# %% [markdown]
# ```{glue:figure} figure_14a
# :alt: For the trained head, accuracy on both tasks lies well above chance and falls with the number of options.
#
# After Figure 14a, with 95% intervals over reference images. Dashed lines are Theorem 3 at the $b$
# that fits identification. For the head they follow its identification, and promise more
# generalization than it has.
# ```
#
# To test the fits, we give them a **simulated subject**: no model at all, but Luce's rule with a
# known kernel, run afresh with several seeds. Eq. 8 alone mistakes its noise for a wider ball.

# %%
from semres_book.language.recovery import capacity_recovery
from semres_book.vision.vlm_colour.experiment import TASK

mass = 0.2  # the share of the hues that lie within 0.1 of a probe
page.table(capacity_recovery(TASK, resolution=0.1, noise=0.05, mass=mass, n=[4, 8, 12], trials=120))

# %% [markdown]
# ## The scores of wrong colours
#
# The kernel itself shows in the errors. The right answer is always near the probe, so the paper
# leaves it out, and so do we. A wrong letter's score is its share of the probability times $n$, which
# is 1 for a guess.

# %%
from semres_book.vision.vlm_colour.analysis import by_hue, wrong_options

scores = by_hue(wrong_options(table))

# %% tags=["hide-input", "remove-output"]
page.figure("figure_14b", *figures.wrong_colours(scores))

# %% [markdown]
# ```{glue:figure} figure_14b
# :alt: For the trained head, a wrong option's share is high at small hue distances, falls, and is level beyond about a fifth of a turn.
#
# After Figure 14b. We show each wrong letter's share of the probability, relative to chance, where the
# paper shows its logit. A resolution shows as a fall from left to right, and a floor as a level end.
# ```
#
# {py:func}`semres.fit_choices` uses every option, right or wrong, and compares the kernels on held-out
# images. Distance is in turns of hue. In the table, a lower loss is a better fit, and the *free*
# kernel assumes no shape.

# %%
import json

import semres
from semres.labels import as_markdown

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
# ## Where it breaks
#
# The task needs more than colour: the model must compare two images and bind a letter to a square.
# With so few trials, letters are balanced only roughly, and a favourite letter widens the intervals.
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
# semres data fetch vlm-trials && semres run vlm_colour --profile published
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
# :label: colour-shapes
#
# Can the errors alone tell a step kernel from an exponential one? Simulate a subject of each kind.
# ```
#
# ```{solution-start} colour-shapes
# :class: dropdown
# ```
#
# They can. `step_advantage` fits both kernels to the wrong colours' scores, and is positive if the
# step explains more of them. The verdicts on Gemma's and Qwen's shapes use it.

# %%
from semres.models.subjects.simulated import Simulated
from semres_book.language.parameters import SetSizes
from semres_book.vision.vlm_colour.analysis import step_advantage

design = SetSizes(n=[4, 8, 12], trials=400, seed=0)
for kernel in ("step", "exponential"):
    errors = wrong_options(TASK.put_to(Simulated(kernel, resolution=0.1, noise=0.05), design))
    print(f"{kernel}: the step's advantage is {step_advantage(errors):.0%}")

# %% [markdown]
# ```{solution-end}
# ```
#
# ## Something to try
#
# See what a subject with a resolution of a tenth of the hue circle would give.
#
# ```bash
# semres run vlm_colour -p source run -p models simulated:0.1:0.02 -p trials 500
# ```
