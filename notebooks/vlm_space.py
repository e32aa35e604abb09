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
# can, within a limited distance of each shape. The small model that we could run is at chance, so it
# has no resolution to measure.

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
from semres.publishing.chapter import Chapter

page = Chapter("vlm_space", globals())

from semres.experiments.choices import analysis, fits
from semres.experiments.vlm_space import CANVAS, CORNERS, TASK
from semres.plots import choices as plots
from semres.plots.theme import stimuli
from semres.scoring.intervals import UNKNOWN

record = page.results(lambda kept: TASK.run(kept, page.settings))
ran, table = record.run["parameters"], record.tables["trials"]
trials, stand_ins = analysis.per_trial(table), analysis.stand_ins(ran["models"])
scale = analysis.scale(trials, ran["scoring"])
page.say(
    f"**Scale:** {scale}. The paper has two models of 7 and 12 billion parameters, and 1,000 images. **Stand-ins:** {', '.join(stand_ins) or 'none'}."
)

# %% [markdown]
# ```{admonition} The paper's claim (§5 and A.8.4; Figures 5c and 12)
#
# Accuracy is high near each shape, and falls quickly beyond a distance that depends on the model.
# ```
#
# ## Method
#
# Four black shapes stand near the corners of a white image, and a red cross anywhere. The prompt is
# the paper's:

# %% tags=["hide-input"]
examples = [next(TASK.batches(ran | {"seed": seed}))[0].question for seed in range(3)]
page.say(f"> {examples[0].text}")

# %% tags=["hide-input", "remove-output"]
titles = [f"nearest: {one.options[one.distance.argmin()]}" for one in examples]
page.figure("figure_12", *stimuli([one.images()[0] for one in examples], titles))

# %% [markdown]
# ```{glue:figure} figure_12
# :alt: Three white images, each with a square, a triangle, a heart and a star near its corners, and a red cross.
#
# After Figure 12. The sizes are those of the paper's code; the shapes' places are our choice.
# ```
#
# Images come in blocks of four, in which each shape is the nearest once. A model that ignores the
# image scores exactly 1/4, whatever name it prefers. Answers are scored as in {doc}`llm_years`. The
# model sees each image whole, not in tiles.

# %% tags=["hide-input"]
page.table(analysis.summary(trials))

# %% [markdown]
# "First" and "last" are the square and the star, as the prompt lists them. Small models often begin a
# sentence instead of giving a name, and that probability goes to no option.
#
# ## Accuracy maps

# %% tags=["hide-input", "remove-output"]
page.figure("figure_5c", *plots.maps(trials, CORNERS, CANVAS, smoothing=90))

# %% [markdown]
# ```{glue:figure} figure_5c
# :alt: Accuracy at each position of the cross varies widely with no spatial pattern, and the smoothed map is low everywhere, with faint blotches.
#
# After Figure 5c. White squares mark the shapes. On the left each dot is one image; on the right they
# are averaged under a Gaussian window with a deviation of 90 pixels. Bright dots are images in which
# the model's favourite name happened to be right. No region stands out around the shapes.
# ```
#
# We fit $g = e^{-\mu d} + \Delta$ only to a subject that beats chance.

# %% tags=["hide-input"]
fitted = {model: fits.decay(rows) for model, rows in table.groupby("model", sort=False)}
page.table(fits.decays(fitted, "pixels"))

# %% [markdown]
# To test the analysis, we give it a **simulated subject**: no model at all, but Luce's rule with a
# known kernel, run afresh with several seeds.

# %% tags=["hide-input"]
page.table(fits.decay_recovery(TASK, 120, 0.05, blocks=250))

# %% [markdown]
# ## Where it breaks
#
# A model at chance may lack the percept, or only fail to follow the question. {doc}`hidden_states`
# looks inside its vision tower.
#
# Nothing here confirms or refutes the paper's larger models, which **have never been run by this
# book**. The paper itself (§6) claims only a finite resolution for them, and leaves the tradeoff open.
#
# ## Verdict

# %% tags=["hide-input"]
falls, findings = [], []
for model, rows in trials.groupby("model", sort=False):
    fall = analysis.contrast(rows, "accuracy", "nearest <= 150", "nearest > 150")
    able = analysis.beats_chance(rows)
    falls.append(fall if able else UNKNOWN)
    findings.append(
        analysis.against_chance(model, rows)
        + f" Its accuracy within 150 pixels of a shape, minus that beyond, is {fall}." * able
    )
page.claim("space", " ".join(findings), scale, stand_ins, weakest=analysis.weakest(falls))
page.verdicts()

# %% [markdown]
# ## Something to try
#
# On a GPU, ask one of the paper's models.
#
# ```bash
# semres run vlm_space --profile paper -p models Qwen/Qwen2.5-VL-7B-Instruct
# ```
