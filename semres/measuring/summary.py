"""A measurement in words and tables, shared by the terminal and the HTML report."""

from collections.abc import Callable, Iterator

import numpy as np

from semres.checks import Floats
from semres.errors import listing
from semres.measuring.results import (
    LEAST_R_SQUARED,
    SIGNIFICANCE,
    BestThreshold,
    Confusion,
    Representation,
    Results,
    paired_difference,
)
from semres.reports import Grid, laid_out
from semres.scoring.intervals import Estimate

_KERNEL_WORDS = {
    "given": "similarity as given",
    "cosine": "rectified cosine, centred",
    "raw-cosine": "rectified cosine, not centred",
    "dot": "rectified dot product",
    "softmax": "softmax of the centred cosine",
    "threshold": "threshold on Euclidean distance",
}
_EQUAL_MASSES = np.array([0.1, 0.25, 0.5])
_FEW_ITEMS = 8  # with fewer, the test of structure can hardly pass
_SAME_SCORE = 1e-9
_SCREEN_LINES, _MOST_ROWS = 25, 6


def one_screen(result: Results) -> str:
    """The findings, the warnings, the scores and how the inputs were read."""
    if len(result.representations) == 1:
        scores = _scores_by_n(result, _MOST_ROWS)
    else:
        scores = _scores_by_representation(result, _MOST_ROWS)
    more = "For the rest, and what each word means: --details or --report; in Python, .details()."
    opening: list[str | Grid] = [" ".join(findings(result)), *_warnings(result), scores]
    read = inputs(result)
    text = laid_out([*opening, " ".join(read), more])
    while len(text.splitlines()) > _SCREEN_LINES and len(read) > 2:
        read.pop()
        text = laid_out([*opening, " ".join([*read, "…"]), more])
    return text


def full_text(result: Results) -> str:
    """Everything, for a terminal."""
    parts: list[str | Grid] = [*findings(result), *_warnings(result)]
    parts += ["== Inputs ==", *inputs(result), *comparison(result)]
    for representation in result.representations:
        parts.append(f"== {representation.name} ({kernel_words(representation)}) ==")
        parts += tables_of_one(result, representation)
    return laid_out([*parts, "== Reading the numbers ==", *symbols(result), *cautions(result)])


def _warnings(result: Results) -> list[str]:
    return [f"Warning: {warning}" for warning in result.warnings]


def findings(result: Results) -> list[str]:
    """What was found about generalization, identification and structure."""
    everything = result.representations
    matches_itself = any(one.matches_itself for one in everything)
    if len(everything) == 1:
        (only,) = everything
        target = "the probe itself" if matches_itself else "another sample of the probe's item"
        return [
            f"Given a probe and {result.n[0]} items, {only.name!r} chooses the truly nearest item "
            f"{only.p_s[0]:.1%} of the time, against {only.null.p_s[0]:.1%} with shuffled labels and "
            f"{result.ceiling.p_s[0]:.1%} for a perfect encoder.",
            f"It picks out {target} {only.p_i[0]:.1%} of the time, against "
            f"{result.ceiling.p_i[0]:.1%} for a perfect encoder.",
            _structure(result, only),
        ]
    identification = (
        "p_I names no winner: a probe is matched with itself here, which pure noise does well."
        if matches_itself
        else _ranking(result, "p_i", "picking out another sample of the probe's item")
    )
    return [
        _ranking(result, "p_s", "choosing the truly nearest item"),
        identification,
        f"Similarity falls with true distance in {sum(one.structured for one in everything)} of the "
        f"{len(everything)} (the bar is p < {SIGNIFICANCE:g}).",
    ]


def _ranking(result: Results, task: str, doing: str) -> str:
    """The leader on a task at the first n, and also at the first n where another passes it."""
    everything = result.representations
    scores = np.array([getattr(one, task) for one in everything])
    first = scores[:, 0].argmax()
    opening, first_is_clear = _lead(result, task, 0)
    for column in np.flatnonzero(scores.max(axis=0) > scores[first] + _SAME_SCORE):
        later, is_clear = _lead(result, task, int(column))
        if first_is_clear or is_clear:  # two leads that are both within noise show no order
            return f"At {doing}, the order depends on n. With {opening}. With {later}."
    return f"At {doing} with {opening}."


def _lead(result: Results, task: str, column: int) -> tuple[str, bool]:
    """Words on the leader at one n and its paired difference, and whether noise cannot explain it.

    The rival that is named is the best one that the leader does not clearly beat, or else the next.
    """
    best, *others = sorted(result.representations, key=lambda one: -getattr(one, task)[column])
    leads = np.array([paired_difference(best, other, task)[column] for other in others])
    place = int((leads[:, 1] <= _SAME_SCORE).argmax())
    rival, (lead, low, high) = others[place], leads[place]
    first, second = (f"{one.name!r} ({getattr(one, task)[column]:.1%})" for one in (best, rival))
    opening = f"n = {result.n[column]}, {first}"
    if lead < _SAME_SCORE:
        return f"{opening} is level with {second}", False
    if np.isnan(low):
        return f"{opening} is followed by {second}", True  # exact for these few items
    is_clear = low > _SAME_SCORE
    gap = f"{100 * lead:#.3g} points, 95% interval [{100 * low:#.3g}, {100 * high:#.3g}]"
    standing = "clearly ahead" if is_clear else "not clearly ahead"
    return f"{opening} is {standing} of {second}: the paired difference is {gap}", is_clear


def _structure(result: Results, representation: Representation) -> str:
    """One sentence on whether similarity falls with true distance, and how."""
    test = f"p = {representation.structure_p:.3f}; the bar is p < {SIGNIFICANCE:g}"
    if representation.reversed:
        return (
            "No structure found: similarity rises with true distance where it should fall, so the "
            f"truth looks reversed ({test})."
        )
    if representation.structure_p >= SIGNIFICANCE:
        too_few = ", but so few items could hardly show any" if result.items < _FEW_ITEMS else ""
        return (
            "No structure found: similarity does not fall with true distance more than with "
            f"shuffled labels ({test}){too_few}."
        )
    if not representation.structured:
        return (
            f"No structure found: similarity falls a little with true distance ({test}), but no "
            f"kernel explains even {LEAST_R_SQUARED:.0%} of how it varies."
        )
    if not representation.fits:
        return (
            f"Items at true distance 0 are more alike than others ({test}), but similarity falls no "
            "further, so there is no resolution to fit."
        )
    best = representation.fits[0]
    falls = f"Similarity falls with true distance ({test})"
    if best.too_coarse:
        return f"{falls}, but the items are too coarse to fix its resolution."
    return (
        f"{falls}, most like the {best.kernel} kernel with resolution ε = {best.resolution:.3g} and "
        f"noise Δ = {best.noise:.2f}."
    )


def warnings_for(representations: list[Representation]) -> Iterator[str]:
    """One for each way in which exact scores can mislead, naming the representations concerned."""
    pitfalls: list[tuple[Callable[[Representation], bool], str]] = [
        (
            lambda one: one.reversed,
            "The truth looks reversed: similarity rises with true distance in {names}. Check that "
            "the truth is a distance and not a similarity, and the model a similarity and not a "
            "distance.",
        ),
        (
            _samples_of_an_item_are_apart,
            "Samples of one item are less alike than random samples in {names}, so something else "
            "decides the similarity. If that is a template or a recording day, take it out with "
            "--groups.",
        ),
        (
            lambda one: one.length_share >= 0.5,
            "The length of the text explains most of the similarity in {names}, so the scores may "
            "be those of its token count alone. Use texts of one length.",
        ),
        (
            lambda one: one.direction_share >= 0.9,
            "One direction holds at least 90% of the variance in {names}, and the similarity sees "
            "little else. If that direction is not what you study, project it out of the "
            "embeddings, or try another --pooling.",
        ),
        (
            lambda one: bool(one.fits) and one.fits[0].too_coarse,
            "The items are too coarse to fix ε and Δ in {names}: similarity falls too fast between an "
            "item and its nearest neighbours. Add items that are closer together.",
        ),
    ]
    for applies, warning in pitfalls:
        if names := [one.name for one in representations if applies(one)]:
            yield warning.format(names=listing(names))


def _samples_of_an_item_are_apart(representation: Representation) -> bool:
    """Whether p_I is clearly below its null, which it equals with one sample to a label."""
    _, high = representation.interval.p_i[:, 0]
    return bool(high < 0.95 * representation.null.p_i[0])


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
    rows = []
    for one in result.representations:
        at = one.sweep.at(_EQUAL_MASSES)
        pairs = zip(_numbers(at.p_s[:, 0]), _numbers(at.p_i[:, 0]), strict=True)
        rows.append([one.name, *map(" / ".join, pairs)])
    title = f"p_S / p_I for n = {result.n[0]}, thresholded at equal ball mass"
    return [
        _scores_by_representation(result, len(rows)),
        Grid(title, ["", *(f"b = {b:g}" for b in _EQUAL_MASSES)], rows),
    ]


def _scores_by_representation(result: Results, most: int) -> Grid:
    """The scores at the first n, of those `most` representations that generalize best."""
    everything = result.representations
    best = sorted(np.argsort([-one.p_s[0] for one in everything], kind="stable")[:most])
    rows = [
        [one.name, *_both_scores(one, 0), "yes" if one.structured else "no"]
        for one in (everything[place] for place in best)
    ]
    cut = f": the {most} highest in p_S of {len(everything)}" if len(everything) > most else ""
    title = f"Scores for n = {result.n[0]}, with 95% intervals{cut}"
    return Grid(title, ["", "generalization p_S", "identification p_I", "structure"], rows)


def _scores_by_n(result: Results, most: int) -> Grid:
    (only,) = result.representations
    rows = [
        [str(n), *_both_scores(only, column), _number(only.null.p_s[column])]
        for column, n in enumerate(result.n[:most])
    ]
    cut = f": the first {most} of {len(result.n)}" if len(result.n) > most else ""
    header = ["n", "generalization p_S", "identification p_I", "p_S with shuffled labels"]
    return Grid(
        f"Scores among n items ({kernel_words(only)}), with 95% intervals{cut}", header, rows
    )


def _both_scores(one: Representation, column: int) -> list[str]:
    return [
        format(Estimate(one.p_s[column], *one.interval.p_s[:, column])),
        format(Estimate(one.p_i[column], *one.interval.p_i[:, column])),
    ]


def tables_of_one(result: Results, representation: Representation) -> list[str | Grid]:
    """Everything about one representation."""
    parts: list[str | Grid] = [
        _scores(result, representation, "p_s", "Generalization p_S"),
        _scores(result, representation, "p_i", "Identification p_I"),
        f"Nearest-item accuracy: {representation.nearest_accuracy:.3f} "
        f"(chance {representation.nearest_chance:.3f}).",
        f"Capacity: p_I is at least {result.level:g} up to n = {representation.capacity}.",
        representation.bound_note,
    ]
    if len(result.representations) > 1:  # or else it is the last of the findings
        parts.append(_structure(result, representation))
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
        "The centred cosine is taken after the mean vector is subtracted, and the raw cosine without "
        "that; rectified means that negative values count as 0. Nearest-item accuracy is how often "
        "the most similar other sample is truly a nearest one.",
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
    if any(one.matches_itself for one in result.representations):
        lines.append(
            "A probe is matched with itself, noise and all. If the samples are trials or averages of "
            "trials, noisier recordings will seem to identify better. Give single trials that share "
            "a label (--labels), or score held-out trials with semres.score(..., own=...)."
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
