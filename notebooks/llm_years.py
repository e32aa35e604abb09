# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # llm_years

# %% tags=["parameters"]
source: str = "recorded"  # draw the recorded run, or really run it {recorded, run}
models: list[str] = [
    "google/flan-t5-base",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
]  # Hugging Face ids, folders, served names, or simulated:RESOLUTION:NOISE
gaps: list[int] = [20, 50, 100, 200]  # δx: years from the centre to each birth [1, 300]
centres: int = 8  # central years, each an independent block [1, 1000]
step: int = 25  # years between probes [1, 300]
repeats: int = 1  # pairs of names for each centre and gap [1, 100]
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

page = Chapter("llm_years", globals())

from semres.experiments.llm_years import TASK

record = page.results(lambda kept: TASK.run(kept, page.settings))
