# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # visual_complexity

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

# %% tags=["hide-input"]
from semres.publishing.chapter import Chapter

page = Chapter("visual_complexity", globals())

from semres.experiments.visual_complexity import run

record = page.results(lambda kept: run(kept, page.settings))
