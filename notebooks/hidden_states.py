# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # hidden_states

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

from semres.experiments.hidden_states import run

record = page.results(lambda kept: run(kept, page.settings))
