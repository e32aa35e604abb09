# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Birds

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
model: str = "timm/resnet50.a1_in1k"  # a ResNet, by timm's name or in a local folder
trains: str = "head"  # a head on cached features, the last stage, or everything {head, stage, all}
alphas: list[float] = [0, 0.25, 0.5, 0.75, 0.8, 0.85, 0.9, 0.95, 1]  # weights of L_sim [0, 1]
seeds: list[int] = [42, 43, 44, 45, 46]  # each draws a split and a start [0, 4294967295]
size: int = 128  # side of an image, in pixels [32, 1024]
epochs: int = 15  # passes over the training images [1, 1000]
batch: int = 64  # images in a batch [2, 4096]
accumulate: int = 1  # batches in a step [1, 1000]
optimiser: str = "adam"  # AdamW, or SGD with momentum 0.9 {adam, sgd}
learning_rate: float = 1e-3  # cut tenfold when the validation loss stalls [0, 10]
second: str = "stage"  # what a check at α = 0 and 1 trains {none, head, stage, all}
second_seeds: list[int] = [42, 43, 44]  # those of the seeds that the check uses [0, 4294967295]
second_size: int = 64  # its side of an image [32, 1024]
second_epochs: int = 3  # its epochs [1, 1000]
images: str = ""  # your own class folders (path)
tree: str = ""  # your own Newick or Nexus tree (path)
mapping: str = ""  # a table with the columns folder and tip (path)
species: int = 0  # use at most this many species; 0 for all [0, 100000]
photographs: int = 0  # use at most this many of each; 0 for all [0, 100000]
device: str = "auto"  # where the network runs {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("birds", globals())

from semres.experiments.birds.run import run

record = page.results(lambda kept: run(kept, page.settings))
