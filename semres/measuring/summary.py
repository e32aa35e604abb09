"""A measurement in words and tables, shared by the terminal and the HTML report."""

import numpy as np

from semres.checks import Floats
from semres.measuring.findings import finding, structure
from semres.measuring.results import BestThreshold, Confusion, Representation, Results
from semres.reports.layout import Grid, laid_out

_KERNEL_WORDS = {
    "given": "similarity as given",
    "cosine": "rectified cosine, centred",
    "raw-cosine": "rectified cosine, not centred",
    "dot": "rectified dot product",
    "softmax": "softmax of the centred cosine",
    "threshold": "threshold on Euclidean distance",
}
EQUAL_MASSES = np.array([0.1, 0.25, 0.5])


def as_text(result: Results) -> str:
    """Everything, for a terminal."""
    notes = [f"Note: {note}" for note in result.warnings]
    parts: list[str | Grid] = [
        finding(result),
        *notes,
        "== Inputs ==",
        *inputs(result),
        *comparison(result),
    ]
    for representation in result.representations:
        parts.append(f"== {representation.name} ({kernel_words(representation)}) ==")
        parts += details(result, representation)
    return laid_out([*parts, "== Reading the numbers ==", *symbols(result), *cautions(result)])


def kernel_words(representation: Representation) -> str:
    """How its similarity was computed."""
    words, temperature = _KERNEL_WORDS[representation.kernel], representation.temperature
    return words if temperature is None else f"{words}, at temperature {temperature:g}"


def inputs(result: Results) -> list[str]:
    """How many items were measured, and how each input was read."""
    size = f"{result.items:,} items"
    if result.samples > result.items:
        size += f" in {result.samples:,} samples; the probe is identified from a different sample"
    return [f"{size}.", *(note for note in result.notes if note not in result.warnings)]


def comparison(result: Results) -> list[Grid]:
    """For several representations, their scores at the first n: as they are, and thresholded alike."""
    if len(result.representations) == 1:
        return []
    scores, thresholded = [], []
    for one in result.representations:
        p_s = f"{_number(one.p_s[0])} {_interval(one.interval.p_s[:, 0])}"
        p_i = f"{_number(one.p_i[0])} {_interval(one.interval.p_i[:, 0])}"
        scores.append([one.name, p_s, p_i, "yes" if one.structured else "no"])
        at = one.sweep.at(EQUAL_MASSES)
        pairs = zip(_numbers(at.p_s[:, 0]), _numbers(at.p_i[:, 0]), strict=True)
        thresholded.append([one.name, *map(" / ".join, pairs)])
    n = result.n[0]
    return [
        Grid(f"Scores for n = {n}, with 95% intervals", ["", "p_S", "p_I", "structure"], scores),
        Grid(
            f"p_S / p_I for n = {n}, thresholded at equal ball mass",
            ["", *(f"b = {b:g}" for b in EQUAL_MASSES)],
            thresholded,
        ),
    ]


def details(result: Results, representation: Representation) -> list[str | Grid]:
    """Everything about one representation."""
    parts: list[str | Grid] = [
        _scores(result, representation, "p_s", "Generalization p_S"),
        _scores(result, representation, "p_i", "Identification p_I"),
        f"Nearest-item accuracy: {representation.nearest_accuracy:.3f} "
        f"(chance {representation.nearest_chance:.3f}).",
        f"Capacity: p_I is at least {result.level:g} up to n = {representation.capacity}.",
        representation.bound_note,
    ]
    if len(result.representations) > 1:  # or else it is the finding's last sentence
        parts.append(structure(result, representation))
    if representation.fits:
        parts.append(_fits(representation))
    if representation.best:
        parts.append(_best_threshold(result, representation.best))
    if representation.confusions:
        parts.append(_confusions(representation.confusions))
    return parts


def symbols(result: Results) -> list[str]:
    """A definition of each symbol that the tables and figures use."""
    lines = [
        "A model sees a probe and n items, and chooses an item in proportion to its similarity. "
        "Generalization p_S is its chance of choosing the item that is truly nearest to the probe. "
        "Identification p_I is its chance of choosing the probe's own item when that is among them.",
        "The ball mass b is the share of items that count as similar to a probe. The p-value is the "
        "share of shuffles of the labels in which similarity falls with true distance as much.",
    ]
    if any(representation.fits for representation in result.representations):
        lines += [
            "The resolution ε is how far similarity reaches, in the truth's units: the edge of the "
            "step, the foot of the line, or the distance over which the exponential falls to 1/e. It "
            "is the width of the code, not the smallest difference that can be told apart.",
            "The noise Δ is the similarity that is left far away, as a share of that at distance 0; it "
            "is not variability between trials. ⟨b⟩ and Var(b) are the mean and variance over probes "
            "of the share of items within ε. R² is the share of the similarity's variance that a "
            "kernel explains.",
        ]
    return lines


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


def _fits(representation: Representation) -> Grid:
    rows = [
        [
            f"{fit.kernel} (items too coarse)" if fit.too_coarse else fit.kernel,
            f"{fit.resolution:.4g} {_interval(fit.resolution_interval, '.4g')}",
            f"{fit.noise:.3f} {_interval(fit.noise_interval)}",
            f"{fit.r_squared:.3f}",
            f"{fit.mean_b:.3f}",
            f"{fit.var_b:.4f}",
        ]
        for fit in representation.fits
    ]
    return Grid(
        "Fitted kernels, best first, with 95% intervals",
        ["kernel", "resolution ε", "noise Δ", "R²", "⟨b⟩", "Var(b)"],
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
