# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Similarity inside the models
#
# The paper infers a model's similarity function from its answers, and leaves reading it directly as
# future work. Here we read it from every layer. Training gives language models a graded sense of years,
# even one that cannot answer questions about them. Hue and position can be read from untrained
# networks too, so finding a kernel there shows little.
#
# Nothing here is the paper's own result. All of it is **computed**, on small stand-ins for its models.

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
language: list[str] = [
    "google/flan-t5-base",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
]  # models that read years
vision: list[str] = [
    "HuggingFaceTB/SmolVLM-256M-Instruct",
    "facebook/dinov2-small",
    "timm/resnet50.a1_in1k",
]  # models that see discs
years: int = 120  # years, drawn at random [10, 800]
hues: int = 48  # hues, evenly spaced [8, 1000]
grid: int = 7  # positions along each side [3, 30]
seed: int = 0  # seed of the years and the untrained weights [0, 4294967295]
device: str = "auto"  # where the networks run {auto, cpu, cuda, mps}
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("hidden_states", globals())

import pandas as pd

from semres.experiments.choices import fits
from semres.experiments.hidden_states import SENTENCE, run
from semres.labels import short
from semres.plots import hidden as plots
from semres.publishing import gathered, records
from semres.scoring.intervals import Estimate

record = page.results(lambda kept: run(kept, page.settings))
ran, layers, profiles = record.run["parameters"], record.tables["layers"], record.tables["profiles"]
page.quote(
    years=ran["years"], sentence=SENTENCE.format(1625), hues=ran["hues"], places=ran["grid"] ** 2
)

# %% [markdown]
# ## Method
#
# The language models read "{glue:text}`sentence`", for {glue:text}`years` random years. The vision
# models see a disc on grey, at 224 pixels: in {glue:text}`hues` hues, or in {glue:text}`places`
# places. That is less than half the size that SmolVLM's vision tower was trained on.
#
# Each layer's activations are averaged over tokens or places, and go to
# {doc}`semres.measure <measure>`, which takes their rectified centred cosine as $g$. The control is the
# same architecture with fresh random weights.
#
# ## Layer by layer

# %% tags=["hide-input", "remove-output"]
page.figure("layers", *plots.layers(layers))
page.figure("profiles", *plots.profiles(profiles))

# %% [markdown]
# ```{glue:figure} layers
# :alt: For years, SmolLM2 rises far above its untrained twin after a few layers, and flan-t5 does so in its last layer. For hue, untrained models generalize as well or better. For position, trained models peak in their middle layers.
#
# Two-item scores, with 95% intervals over stimuli; dashed lines are untrained weights. SmolLM2 orders years well from
# an early layer on. In flan-t5's encoder this measure sees that only at the ends. For hue, training
# trades some generalization for identification in the two transformers. Position is clearest in
# the middle layers.
# ```
#
# ```{glue:figure} profiles
# :alt: Similarity falls with distance for years and hues, and narrows with depth for hues. For years it has peaks at whole centuries. For position it is ragged.
#
# The similarity function of five layers of each trained model. For hue it is a smooth
# kernel that narrows with depth, but in late layers of SmolVLM and the ResNet it rises again at
# opposite hues. For years it has bumps at whole centuries, where digits agree. For position it is ragged.
# ```
#
# The table sets each model's last layer beside its untrained twin. The decay length is that of an
# exponential with a floor, in years, turns of the hue circle, or sides of the image.

# %% tags=["hide-input"]
last = (
    layers.groupby(["space", "model", "weights"], sort=False)
    .tail(1)
    .set_index(["space", "model", "weights"])
)


def estimate(row, column):
    return Estimate(
        row[column], row.get(f"{column}_low", float("nan")), row.get(f"{column}_high", float("nan"))
    )


rows = []
for space, model in last.index.droplevel("weights").unique():
    trained, fresh = last.loc[space, model, "trained"], last.loc[space, model, "untrained"]
    rows.append(
        {
            "space": space,
            "model": short(model),
            "p_S": f"{estimate(trained, 'p_s'):.2f}",
            "p_S, untrained": f"{estimate(fresh, 'p_s'):.2f}",
            "decay length": f"{estimate(trained, 'resolution'):{'.0f' if space == 'year' else '.2f'}}"
            if "resolution" in trained
            else "undefined",
            "training": "helps"
            if trained.p_s_low > fresh.p_s_high
            else "hurts"
            if trained.p_s_high < fresh.p_s_low
            else "unclear",
        }
    )
table = pd.DataFrame(rows)
page.table(table)

# %% [markdown]
# ## Time, or digits?
#
# Near years share digits, so a model could score well with no sense of time.

# %% tags=["hide-input", "remove-output"]
page.figure("digits", *plots.digits(layers[layers.space == "year"]))

# %% [markdown]
# ```{glue:figure} digits
# :alt: Untrained models and the first layers follow shared digits more than time. Trained SmolLM2 follows time from a fifth of its depth on, and flan-t5 in its last layer.
#
# How closely the similarity of two years follows their nearness in time, and the number of places in
# which their digits agree. Untrained weights, and the first layers, follow digits. Most of
# SmolLM2, and the last layer of flan-t5, follow time.
# ```
#
# ## Against behaviour
#
# Where a model that is measured here beats chance in the recorded run of {doc}`llm_years`, its choices
# give a decay length too. The recorded vision-language model is at chance, and has none.

# %% tags=["hide-input"]
behaviour = gathered.as_one_run(records.read(records.committed("llm_years"))).tables["trials"]
rows = []
for model, own in layers.query("space == 'year' and weights == 'trained'").groupby(
    "model", sort=False
):
    fit = fits.decay(behaviour[behaviour.model == model]) if model in set(behaviour.model) else None
    lengths = own.get("resolution", pd.Series(dtype=float))
    rows.append(
        {
            "model": short(model),
            "1/μ of its choices": f"{fit.length:.0f}" if fit else "none",
            "Δ of its choices": f"{fit.noise:.2f}" if fit else "none",
            "decay length of its layers": f"{lengths.min():.0f} to {lengths.max():.0f}",
        }
    )
page.table(pd.DataFrame(rows))

# %% [markdown]
# ## Where it breaks
#
# A cosine of mean activations is our choice, and the model need not use it. Averaging over places
# hides position, and centring then magnifies what little is left, so a score for position says that
# it can be read, not that it is prominent. The untrained control is one draw of the weights.
#
# ## Verdict

# %% tags=["hide-input"]
counts = table.training.value_counts()
found = (
    (layers.structure_p <= 0.01)
    .groupby(layers.weights)
    .agg(lambda own: f"{own.sum()} of {len(own)}")
)
years_only = layers.query("space == 'year' and weights == 'trained'")
page.say(
    f"- **Structure.** Similarity follows the true distance, with $p \\le 0.01$, in "
    f"{found['trained']} trained layers, and in {found['untrained']} untrained ones.\n"
    f"- **Training.** In the last layer it raises $p_S$ in {counts.get('helps', 0)} of {len(table)} cases and lowers it in "
    f"{counts.get('hurts', 0)}; in the rest the intervals overlap.\n"
    f"- **Years.** Similarity follows shared digits more closely than time in "
    f"{(years_only.follows_digits > years_only.follows_time).sum()} of {len(years_only)} trained layers."
)

# %% [markdown]
# ## Something to try
#
# Look inside other models.
#
# ```bash
# semres run hidden_states -p source run -p language openai-community/gpt2 \
#     -p vision google/vit-base-patch16-224
# ```
