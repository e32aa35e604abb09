"""A measurement in words and tables, shared by the terminal and the HTML report."""

import numpy as np

from semres.checks import Floats
from semres.diagnostics.layout import Grid, laid_out
from semres.diagnostics.result import Measurement, Representation

KERNEL_WORDS = {
    "given": "similarity as given",
    "cosine": "rectified cosine, centred",
    "raw-cosine": "rectified cosine, not centred",
    "dot": "rectified dot product",
    "softmax": "softmax of the centred cosine",
    "threshold": "threshold on Euclidean distance",
}
EQUAL_MASSES = np.array([0.1, 0.25, 0.5])


def overview(result: Measurement) -> list[str | Grid]:
    """What was measured and, for several representations, their comparison."""
    size = f"{result.items:,} items"
    if result.samples > result.items:
        size += f" in {result.samples:,} samples; the probe is identified from a different sample"
    parts: list[str | Grid] = [f"{size}.", *result.notes]
    if len(result.representations) > 1:
        rows = []
        for one in result.representations:
            at = one.sweep.at(EQUAL_MASSES)
            pairs = [(one.p_s[0], one.p_i[0]), *zip(at.p_s[:, 0], at.p_i[:, 0], strict=True)]
            rows.append([one.name, *(f"{_number(s)} / {_number(i)}" for s, i in pairs)])
        header = ["", "own similarity", *(f"b = {b:g}" for b in EQUAL_MASSES)]
        parts.append(
            Grid(f"p_S / p_I for n = {result.n[0]}, thresholded at equal ball mass", header, rows)
        )
    return parts


def details(result: Measurement, one: Representation) -> list[str | Grid]:
    """Everything about one representation."""
    parts: list[str | Grid] = []
    for task, title in (("p_s", "Generalization p_S"), ("p_i", "Identification p_I")):
        columns = {
            "n": [*map(str, result.n)],
            "score": [*map(_number, getattr(one, task))],
            "95% interval": [*map(_interval, getattr(one.interval, task).T)],
            "null": [*map(_number, getattr(one.null, task))],
            "ceiling": [*map(_number, getattr(result.ceiling, task))],
        }
        if one.raw_cosine:
            columns["raw cosine"] = [*map(_number, getattr(one.raw_cosine, task))]
        if (error := getattr(one.sampling_error, task)).any():
            columns[f"error from {result.probes:,} probes"] = [f"{value:.2g}" for value in error]
        parts.append(
            Grid(title, [*columns], [[*row] for row in zip(*columns.values(), strict=True)])
        )
    parts += [
        f"Nearest-item accuracy: {one.nearest_accuracy:.3f} (chance {one.nearest_chance:.3f}).",
        f"Capacity: p_I is at least {result.level:g} up to n = {one.capacity}.",
    ]
    if one.best is None:
        parts.append(
            f"No structure found: similarity does not fall with true distance more than shuffled "
            f"labels give (p = {one.structure_p:.3f}). No resolution is fitted."
            + (" So few items could hardly show any." if result.items < 8 else "")
        )
    else:
        fits = [
            [
                fit.kernel,
                f"{fit.resolution:.4g} {_interval(fit.resolution_interval, '.4g')}",
                f"{fit.noise:.3f} {_interval(fit.noise_interval)}",
                f"{fit.mean_b:.3f}",
                f"{fit.var_b:.4f}",
                f"{fit.r_squared:.3f}",
            ]
            for fit in one.fits
        ]
        best = [
            [str(n), *map(_number, row)]
            for n, *row in zip(result.n, *one.best.values(), strict=True)
        ]
        parts += [
            Grid(
                f"Kernels, best first (similarity falls with distance: p = {one.structure_p:.3f})",
                ["kernel", "resolution ε", "noise Δ", "⟨b⟩", "Var(b)", "R²"],
                fits,
            ),
            Grid(
                "The threshold that generalizes best on these items", ["n", "b", "p_S", "p_I"], best
            ),
        ]
    if one.confusions:
        rows = [[pair["probe"], pair["rival"], _number(pair["chance"])] for pair in one.confusions]
        parts.append(
            Grid(
                "Most confused, in a choice between the two", ["probe", "taken for", "chance"], rows
            )
        )
    return parts


def cautions(result: Measurement) -> list[str]:
    """How to read the numbers."""
    lines = [
        "Scores are for these items. An interval estimates the mean score over fresh sets of as "
        "many items, drawn as these were; it needs at least 6.",
        "Compare p_S with the null (shuffled labels), not with 1/n: an item can be drawn as its own "
        "probe. The ceiling (a perfect encoder) is below 1 because an item can be drawn twice.",
    ]
    if result.samples == result.items:
        lines.append(
            "With one sample for each label, p_I ignores the truth: it equals its null, and any "
            "thresholded embedding gives p_I = 1 - b/2 at n = 2. Agreement with Eq. 4 is no evidence."
        )
    return lines


def as_text(result: Measurement) -> str:
    """For a terminal."""
    parts = overview(result)
    for one in result.representations:
        parts += [f"== {one.name} ({KERNEL_WORDS[one.kernel]}) ==", *details(result, one)]
    return laid_out([*parts, *cautions(result)])


def _number(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.3f}"


def _interval(ends: Floats, form: str = ".3f") -> str:
    return "-" if np.isnan(ends).any() else f"[{ends[0]:{form}}, {ends[1]:{form}}]"
