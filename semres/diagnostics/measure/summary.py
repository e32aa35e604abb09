"""A measurement in words and tables, shared by the terminal and the HTML report."""

import numpy as np

from semres.checks import Floats
from semres.diagnostics.layout import Grid, laid_out
from semres.diagnostics.measure.results import BestThreshold, Confusion, Representation, Results

KERNEL_WORDS = {
    "given": "similarity as given",
    "cosine": "rectified cosine, centred",
    "raw-cosine": "rectified cosine, not centred",
    "dot": "rectified dot product",
    "softmax": "softmax of the centred cosine",
    "threshold": "threshold on Euclidean distance",
}
EQUAL_MASSES = np.array([0.1, 0.25, 0.5])
_FEW_ITEMS = 8  # with fewer, the test of structure can hardly pass


def as_text(result: Results) -> str:
    """Everything, for a terminal."""
    parts = overview(result)
    for representation in result.representations:
        parts.append(f"== {representation.name} ({KERNEL_WORDS[representation.kernel]}) ==")
        parts += details(result, representation)
    return laid_out([*parts, *cautions(result)])


def overview(result: Results) -> list[str | Grid]:
    """What was measured and, for several representations, their comparison."""
    size = f"{result.items:,} items"
    if result.samples > result.items:
        size += f" in {result.samples:,} samples; the probe is identified from a different sample"
    parts: list[str | Grid] = [f"{size}.", *result.notes]
    if len(result.representations) > 1:
        parts.append(_comparison(result))
    return parts


def details(result: Results, representation: Representation) -> list[str | Grid]:
    """Everything about one representation."""
    parts: list[str | Grid] = [
        _scores(result, representation, "p_s", "Generalization p_S"),
        _scores(result, representation, "p_i", "Identification p_I"),
        f"Nearest-item accuracy: {representation.nearest_accuracy:.3f} "
        f"(chance {representation.nearest_chance:.3f}).",
        f"Capacity: p_I is at least {result.level:g} up to n = {representation.capacity}.",
    ]
    if representation.best is None:
        parts.append(_no_structure(result, representation))
    else:
        parts += [_fits(representation), _best_threshold(result, representation.best)]
    if representation.confusions:
        parts.append(_confusions(representation.confusions))
    return parts


def cautions(result: Results) -> list[str]:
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


def _comparison(result: Results) -> Grid:
    """Each representation's scores at the first n: as it is, and thresholded alike."""
    rows = []
    for representation in result.representations:
        thresholded = representation.sweep.at(EQUAL_MASSES)
        pairs = [
            (representation.p_s[0], representation.p_i[0]),
            *zip(thresholded.p_s[:, 0], thresholded.p_i[:, 0], strict=True),
        ]
        cells = [f"{_number(p_s)} / {_number(p_i)}" for p_s, p_i in pairs]
        rows.append([representation.name, *cells])
    header = ["", "own similarity", *(f"b = {b:g}" for b in EQUAL_MASSES)]
    return Grid(f"p_S / p_I for n = {result.n[0]}, thresholded at equal ball mass", header, rows)


def _scores(result: Results, representation: Representation, task: str, title: str) -> Grid:
    """The score on one task, "p_s" or "p_i", beside its interval and references."""
    columns = {
        "n": [str(n) for n in result.n],
        "score": _numbers(getattr(representation, task)),
        "95% interval": [_interval(ends) for ends in getattr(representation.interval, task).T],
        "null": _numbers(getattr(representation.null, task)),
        "ceiling": _numbers(getattr(result.ceiling, task)),
    }
    if representation.raw_cosine:
        columns["raw cosine"] = _numbers(getattr(representation.raw_cosine, task))
    if (errors := getattr(representation.sampling_error, task)).any():
        columns[f"error from {result.probes:,} probes"] = [f"{error:.2g}" for error in errors]
    return Grid(title, list(columns), [list(row) for row in zip(*columns.values(), strict=True)])


def _no_structure(result: Results, representation: Representation) -> str:
    text = (
        "No structure found: similarity does not fall with true distance more than shuffled "
        f"labels give (p = {representation.structure_p:.3f}). No resolution is fitted."
    )
    if result.items < _FEW_ITEMS:
        text += " So few items could hardly show any."
    return text


def _fits(representation: Representation) -> Grid:
    rows = [
        [
            fit.kernel,
            f"{fit.resolution:.4g} {_interval(fit.resolution_interval, '.4g')}",
            f"{fit.noise:.3f} {_interval(fit.noise_interval)}",
            f"{fit.mean_b:.3f}",
            f"{fit.var_b:.4f}",
            f"{fit.r_squared:.3f}",
        ]
        for fit in representation.fits
    ]
    return Grid(
        f"Kernels, best first (similarity falls with distance: p = {representation.structure_p:.3f})",
        ["kernel", "resolution ε", "noise Δ", "⟨b⟩", "Var(b)", "R²"],
        rows,
    )


def _best_threshold(result: Results, best: BestThreshold) -> Grid:
    rows = [
        [str(n), _number(b), _number(p_s), _number(p_i)]
        for n, b, p_s, p_i in zip(result.n, best["b"], best["p_s"], best["p_i"], strict=True)
    ]
    header = ["n", "b", "p_S", "p_I"]
    return Grid("The threshold that generalizes best on these items", header, rows)


def _confusions(confusions: list[Confusion]) -> Grid:
    rows = [[pair["probe"], pair["rival"], _number(pair["chance"])] for pair in confusions]
    header = ["probe", "taken for", "chance"]
    return Grid("Most confused, in a choice between the two", header, rows)


def _number(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.3f}"


def _numbers(values: Floats) -> list[str]:
    return [_number(value) for value in values]


def _interval(ends: Floats, form: str = ".3f") -> str:
    low, high = ends
    return "-" if np.isnan(ends).any() else f"[{low:{form}}, {high:{form}}]"
