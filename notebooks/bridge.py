# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # bridge

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
backbone: str = "timm/resnet18.a1_in1k"  # the frozen network, by timm's name or in a folder
backbone_size: int = 112  # side of its images, in pixels [32, 1024]
seeds: list[int] = [0, 1, 2, 3, 4]  # each draws images and random masks [0, 4294967295]
levels: int = 24  # orientations, and hues [4, 360]
images: int = 10  # images of each level or species [1, 1000]
species: int = 0  # use at most this many birds; 0 for all [0, 100000]
device: str = "auto"  # where the networks run {auto, cpu, cuda, mps}
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("bridge", globals())

from semres.experiments.bridge import run

record = page.results(lambda kept: run(kept, page.settings))
