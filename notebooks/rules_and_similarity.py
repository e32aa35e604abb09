# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # rules_and_similarity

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
seeds: list[int] = [0, 1, 2]  # each draws a split and a start [0, 4294967295]
network: str = "small"  # the ResNet that is trained from scratch {small, resnet18, resnet50}
size: int = 56  # side of its images, in pixels [56, 1024]
epochs: int = 60  # passes over the training images [1, 10000]
batch: int = 32  # images in a step [2, 4096]
backbone: str = "timm/resnet18.a1_in1k"  # the frozen network, by timm's name or in a folder
backbone_size: int = 112  # side of its images, in pixels [32, 1024]
pictures: int = 120  # of Peterson's animals, and of the fruits [4, 120]
objects: int = 20  # rendered images of each kind of object [2, 1000]
birds: int = 45  # photographs of each species [3, 100]
draws: int = 20  # random choices of families and species [1, 1000]
device: str = "auto"  # where the networks run {auto, cpu, cuda, mps}
needs_gpu: bool = False  # refuse to start on a CPU
results: str = ""  # folder of a stored run or sweep to draw, in place of the book's (path)
out: str = ""  # folder for figures, their numbers and the results

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("rules_and_similarity", globals())

from semres.experiments.rules_and_similarity.run import run

record = page.results(lambda kept: run(kept, page.settings))
