"""The numbers behind the home page's figure, which book/_static/explorer.js draws."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from semres.checks import Floats
from semres.scoring import kernels
from semres.scoring.exact import score
from semres.theory import region
from semres_book.publishing import records
from semres_book.publishing.cache import Job
from semres_book.publishing.execution import OUTPUT

DEGREES = np.arange(181.0)  # every distance between 360 hues
_FLOORS = (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5)


@dataclass(frozen=True)
class Preset:
    """A kernel, floor + (1 - floor) · shape, with a shape for each of `DEGREES`."""

    name: str
    about: str
    chapter: str
    floor: float
    shape: Floats


def html(jobs: Mapping[str, Job]) -> str:
    """The figure's place on the page. `jobs` are the chapters that this build shows."""
    presets = [
        Preset(
            "linear",
            "Similarity fades at a steady rate.",
            "proposition_1",
            0.01,
            kernels.linear(DEGREES, 90),
        ),
        Preset(
            "step",
            "Stimuli look the same up to some distance, and unrelated beyond it.",
            "theorem_1",
            0.0,
            kernels.step(DEGREES, 45),
        ),
    ]
    if "toy_model" in jobs:
        presets.append(_toy_network(jobs["toy_model"]))
    presets += _choosers()
    floors = sorted({*_FLOORS, *(preset.floor for preset in presets)})
    edges = [region.outline(floor) for floor in floors]
    spec = {
        "presets": [asdict(preset) | {"shape": _rounded(preset.shape)} for preset in presets],
        "floors": floors,
        "bounds": [[_rounded(edge.p_s), _rounded(edge.p_i)] for edge in edges],
    }
    return (
        '<div class="explorer"><noscript>This figure needs JavaScript.</noscript>'
        f'<script type="application/json">{json.dumps(spec, separators=(",", ":"))}</script></div>'
    )


def _toy_network(job: Job) -> Preset:
    """The median at each distance keeps the network's zeros. A mean would put a faint tail in their
    place, and Luce's rule would rank far items by it, which the network cannot do.
    """
    table = pd.read_csv(job.entry / OUTPUT / "figures" / "toy_model" / "figure_7.csv")
    circle = table[table.loss == "circle"]
    distance, learned = (
        circle[circle.panel == panel].pivot_table(column, "probe", "item").to_numpy()
        for column, panel in (("distance", "distance"), ("similarity", circle.panel.iloc[-1]))
    )
    relative = pd.Series((learned / learned.diagonal()[:, None]).ravel())
    median = relative.groupby((360 * distance).round(3).ravel()).median()
    similarity = np.interp(DEGREES, median.index, median)
    floor = round(float(similarity.min()), 3)
    shape = ((similarity - floor) / (1 - floor)).clip(0, 1)
    own = score(learned, distance)
    about = (
        "The median kernel of a small network that was trained on similarity. With two of its "
        f"{len(learned)} stimuli, the network itself scores {own.p_s:.3f} and {own.p_i:.3f}."
    )
    return Preset("toy network", about, "toy_model", floor, shape)


def _choosers() -> list[Preset]:
    """The recorded fits to people's and monkeys' choices among hues."""
    fits = records.read(records.committed("behaviour")).tables["choosers"]
    presets = []
    for fit in fits[fits.period == 360].itertuples():
        name = "people" if fit.chooser.startswith("people") else f"monkey {fit.chooser}"
        about = (
            f"The {fit.kernel} kernel that best fits the hues that {name} chose from memory, in the "
            "data of Garside and others (2025). Its floor includes lapses."
        )
        shape = kernels.KERNELS[fit.kernel](DEGREES, fit.resolution, 0.0)
        presets.append(Preset(name, about, "behaviour", float(f"{fit.noise:.2g}"), shape))
    return presets


def _rounded(values: Floats | float) -> list[float]:
    return [float(f"{value:.4g}") for value in np.atleast_1d(values)]
