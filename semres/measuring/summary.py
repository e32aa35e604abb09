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
    ends_of,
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
_BEST_MATCH_WORDS = {
    "given": "the similarity as given",
    "cosine": "the plain cosine",
    "raw-cosine": "the plain cosine",
    "dot": "the dot product",
    "softmax": "the centred cosine",
    "threshold": "the threshold",
}
_EQUAL_MASSES = np.array([0.1, 0.25, 0.5])
_FEW_ITEMS = 8  # with fewer, the test of structure can hardly pass
_NOTABLE_SHARE = 0.001  # of the probes; fewer ties or copies hardly move a score
_SAME_SCORE = 1e-9
_SCREEN_LINES, _MOST_ROWS = 25, 7


def one_screen(result: Results) -> str:
    """The findings, the warnings, the scores and how the inputs were read."""
    table = _scores_by_n if len(result.representations) == 1 else _scores_by_representation
    more = "For the rest, and what each word means: --details or --report; in Python, .details()."
    opening = [" ".join(findings(result)), *_warnings(result)]
    whole = inputs(result)
    # Drop sentences on the inputs, and then rows, until it fits.
    sizes = [(count, _MOST_ROWS) for count in range(len(whole), 1, -1)]
    sizes += [(2, rows) for rows in range(_MOST_ROWS - 1, 2, -1)]
    for sentences, rows in sizes:
        read = " ".join(whole[:sentences] + ["…"] * (sentences < len(whole)))
        text = laid_out([*opening, table(result, rows), read, more])
        if len(text.splitlines()) <= _SCREEN_LINES:
            break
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
    if not result.has_truth:
        return _findings_without_truth(result)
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
            _rules(result),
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
        _rules(result),
    ]


def _findings_without_truth(result: Results) -> list[str]:
    """The best match among the most items, and what each rule can bear."""
    column, (only, *others) = headline_column(result), result.representations
    n, chance = int(result.n[column]), _percent(result.top1_chance[column])
    target = "the query's own item" if result.queries else "another sample of the probe's item"
    if others:
        ranking = _ranking(result, "top1", f"finding {target}", column)
        opening = f"{ranking} With n = {n}, chance is {chance}."
    else:
        low, high = only.top1_interval[:, column]
        ends = f" (95% interval {_percent(low)} to {_percent(high)})"
        if np.isnan(low):
            ends = " (too few items for an interval)"
        opening = (
            f"Among {'all ' * (n == result.items)}{n:,} items, the best match of {only.name!r} is "
            f"{target} {_percent(only.top1[column])} of the time{ends}, against {chance} by chance."
        )
    if _weighting_matters(result):
        plain = "in the table" if others else _percent(only.plain_accuracy)
        opening += (
            " Top-1 counts each item equally. The plain accuracy among all, which counts each probe "
            f"equally, is {plain}."
        )
    return [opening, _rules(result), "With no true distance, generalization is not measured."]


def _weighting_matters(result: Results) -> bool:
    """With no truth, whether labels of different sizes make top-1 differ from the plain accuracy."""
    gaps = (abs(one.plain_accuracy - one.nearest_accuracy) for one in result.representations)
    return max(gaps) > _SAME_SCORE


def headline_column(result: Results) -> int:
    """The place of the n that is reported first: with no truth, the largest that can be drawn."""
    return 0 if result.has_truth else int(np.where(result.n <= result.items, result.n, 0).argmax())


def _rules(result: Results) -> str:
    """Whom each rule of choice suits and, for a lone representation, its capacity."""
    only, *others = result.representations
    luce = "Luce's rule (p_S, p_I)" if result.has_truth else "Luce's rule (p_I)"
    words = (
        f"{luce} picks in proportion to similarity, as people and sampling models do; the best "
        "match (top-1) takes the most similar, as a search or classifier does."
    )
    if result.has_truth and any(one.matches_itself for one in result.representations):
        words = f"{words[:-1]}, and has it easy when a probe is matched with itself."
    return words if others else f"{words} {_capacities(result, only)}"


def _capacities(result: Results, one: Representation) -> str:
    def reach(capacity: int) -> str:
        return f"up to n = {capacity:,}" if capacity > 1 else "at no n"

    is_all = " (all the items)" * (one.top1_capacity == result.items)
    return (
        f"Capacity: p_I is at least {result.level:g} {reach(one.capacity)}, and top-1 "
        f"{reach(one.top1_capacity)}{is_all}."
    )


def _percent(share: float) -> str:
    """With more digits where one decimal would pass for none or all.

    >>> _percent(0.97), _percent(0.0001), _percent(0.9996), _percent(1)
    ('97.0%', '0.01%', '99.96%', '100.0%')
    """
    gap = min(share, 1 - share)
    return f"{share:.{int(np.clip(-np.log10(gap) - 1.001, 1, 4)) if gap > 1e-9 else 1}%}"


def _ranking(result: Results, task: str, doing: str, start: int = 0) -> str:
    """The leader on a task at one n, and also at the first n where another passes it."""
    everything = result.representations
    scores = np.array([getattr(one, task) for one in everything])
    first = scores[:, start].argmax()
    opening, first_is_clear = _lead(result, task, start)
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
        return f"{opening} is followed by {second}, on too few items for an interval", False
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
            lambda one: one.p_s is None and one.copied_share >= _NOTABLE_SHARE,
            "In {names}, up to {copied} of the probes have an exact copy among their own item's "
            "samples, and even noise finds a copy. Take the copies out.",
        ),
        (
            lambda one: one.p_s is None and one.tied_share >= _NOTABLE_SHARE,
            "In {names}, the right item ties with a wrong one for up to {tied} of the probes, as "
            "duplicates or coarse numbers make it. Ties are split at random, where other tools take "
            "the first. Give duplicates one label.",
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
            tied = _percent(max(one.tied_share for one in representations))
            copied = _percent(max(one.copied_share for one in representations))
            yield warning.format(names=listing(names), tied=tied, copied=copied)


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
    if result.queries:
        if result.samples > result.items:
            size += f" in {result.samples:,} rows; any row with the query's label is right"
        size = f"{result.queries:,} queries and {size}"
    elif result.samples > result.items:
        size += f" in {result.samples:,} samples; the probe is identified from a different sample"
        size += ", and each item counts equally" * result.has_truth
    if result.n.max() > result.items:
        size += "; top-1 is undefined for a larger n than the items"
    if result.probes < result.queries:
        size += f"; {result.probes:,} random queries were scored"
    return [f"{size}.", *(note for note in result.notes if note not in result.warnings)]


def comparison(result: Results) -> list[Grid]:
    """For several representations, their scores at the first n: as they are, and thresholded alike."""
    if len(result.representations) == 1:
        return []
    if not result.has_truth:
        return [_scores_by_representation(result, len(result.representations))]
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
    """The scores at one n, of those `most` representations that lead on the first score."""
    everything, column = result.representations, headline_column(result)
    task, name = ("p_s", "p_S") if result.has_truth else ("top1", "top-1")
    best = sorted(np.argsort([-getattr(x, task)[column] for x in everything], kind="stable")[:most])
    rows = []
    for one in (everything[place] for place in best):
        row = {"": one.name, **_score_cells(result, one, column)}
        if result.has_truth:
            row |= {
                "top-1": _number(one.top1[column]),
                "structure": "yes" if one.structured else "no",
            }
        elif _weighting_matters(result):
            row["plain accuracy"] = _number(one.plain_accuracy)
        rows.append(row | {"capacities": f"{one.capacity} / {one.top1_capacity}"})
    cut = f": the {most} highest in {name} of {len(everything)}" if len(everything) > most else ""
    title = f"Scores for n = {result.n[column]}{_with_intervals(result)}; capacities by p_I / top-1"
    return _grid(title + cut, rows)


def _scores_by_n(result: Results, most: int) -> Grid:
    """A lone representation's scores at the first few n and, with no truth, at the last."""
    (only,), rows = result.representations, []
    columns = [*range(len(result.n))]
    for column in columns[:most] if result.has_truth else columns[:-1][: most - 1] + columns[-1:]:
        row = {"n": str(result.n[column]), **_score_cells(result, only, column)}
        if result.has_truth:
            row["top-1"] = _number(only.top1[column])
            row["p_S with shuffled labels"] = _number(only.null.p_s[column])
        else:
            row["top-1 by chance"] = _chance(result.top1_chance[column])
        rows.append(row)
    cut = f": {most} of the {len(result.n)} n" if len(result.n) > most else ""
    kernel = (
        kernel_words(only) if result.has_truth else f"top-1 by {_BEST_MATCH_WORDS[only.kernel]}"
    )
    return _grid(f"Scores among n items ({kernel}){_with_intervals(result)}{cut}", rows)


def _with_intervals(result: Results) -> str:
    return ", with 95% intervals" if len(result.representations[0].replicates.p_i) else ""


def _score_cells(result: Results, one: Representation, column: int) -> dict[str, str]:
    """The two main scores with their intervals, by heading."""
    tasks = {"best match, top-1": "top1", "Luce's rule, p_I": "p_i"}
    if result.has_truth:
        tasks = {"generalization p_S": "p_s", "identification p_I": "p_i"}
    return {
        heading: format(Estimate(getattr(one, task)[column], *ends_of(one, task)[:, column]))
        for heading, task in tasks.items()
    }


def _grid(title: str, rows: list[dict[str, str]]) -> Grid:
    return Grid(title, [*rows[0]], [[*row.values()] for row in rows])


def tables_of_one(result: Results, representation: Representation) -> list[str | Grid]:
    """Everything about one representation."""
    identification: list[str | Grid] = [
        _top1(result, representation),
        _scores(result, representation, "p_i", "Identification p_I, by Luce's rule"),
        _capacities(result, representation),
    ]
    if not result.has_truth:
        title = "Commonest errors, each as a share of the item's probes"
        return identification + _confusions(representation.confusions, title, "share")
    parts: list[str | Grid] = [
        _scores(result, representation, "p_s", "Generalization p_S, by Luce's rule"),
        *identification,
        f"Nearest-item accuracy: {representation.nearest_accuracy:.3f} "
        f"(chance {representation.nearest_chance:.3f}).",
        representation.bound_note,
    ]
    if len(result.representations) > 1:  # or else it is the last of the findings
        parts.append(_structure(result, representation))
    if representation.fits:
        parts.append(_fits(representation))
    if representation.best:
        parts.append(_best_threshold(result, representation.best))
    title = "Most confused, in a choice between the two"
    return parts + _confusions(representation.confusions, title, "chance")


def symbols(result: Results) -> list[str]:
    """A definition of each symbol that the tables and figures use."""
    best_match = (
        "The best match is the most similar item. Top-1 is how often that is the probe's own item, "
        "among it and n - 1 different others drawn at random. An item with several samples is as "
        "similar as the most similar of them, and ties are split at random. Its chance is what random "
        f"similarities would score. Capacity is the largest n with a score of at least {result.level:g}."
    )
    if not result.has_truth:
        return [
            "An item is a label, or a row if there are no labels, and its rows are its samples. A "
            "probe is what is looked up: a query, or else a sample that is left out of its item. "
            "The cosine is that of the angle between two vectors, and ignores their lengths.",
            best_match,
            "Luce's rule chooses one of n samples in proportion to its similarity, and p_I is its "
            "chance of choosing one that was drawn from the probe's own item. Its null, or chance, is "
            "1/n. The rivals are drawn with replacement and can be the probe's item too, so even a "
            "perfect encoder stays at a ceiling below 1. Centred means that the mean vector is first "
            "subtracted, and rectified that negative values count as 0.",
        ]
    lines = [
        "A model sees a probe and n items, and by Luce's rule chooses an item in proportion to its "
        "similarity. Generalization p_S is its chance of choosing the item that is truly nearest to "
        "the probe. Identification p_I is its chance of choosing the probe's own item when that is "
        "among them.",
        best_match,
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
    ]
    if not result.has_truth:
        return [
            *lines,
            f"Each {'query' if result.queries else 'label'} counts equally. Rivals are drawn at "
            "random from these items, so top-1 says nothing of a larger collection, or of rivals that "
            "were chosen to be hard.",
            "p_I depends on the scale of the similarities, which --kernel and --temperature set, and "
            "top-1 only on their order. So a low p_I is no fault in a search. If yours goes by the "
            "dot product of vectors that differ in length, give --kernel dot.",
        ]
    lines += [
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


def _top1(result: Results, one: Representation) -> Grid:
    rows = [
        [str(n), _number(top1), _interval(ends), _chance(chance)]
        for n, top1, ends, chance in zip(
            result.n, one.top1, one.top1_interval.T, result.top1_chance, strict=True
        )
    ]
    title = f"Identification by the best match, under {_BEST_MATCH_WORDS[one.kernel]}"
    return Grid(title, ["n", "top-1", "95% interval", "chance"], rows)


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


def _confusions(confusions: list[Confusion], title: str, heading: str) -> list[Grid]:
    rows = [[pair["probe"], pair["rival"], _number(pair["chance"])] for pair in confusions]
    return [Grid(title, ["probe", "taken for", heading], rows)] if rows else []


def _chance(value: float) -> str:
    return f"{value:.1g}" if value < 0.001 else _number(value)


def _number(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.3f}"


def _numbers(values: Floats) -> list[str]:
    return [_number(value) for value in values]


def _interval(ends: Floats, form: str = ".3f") -> str:
    low, high = ends
    return "-" if np.isnan(ends).any() else f"[{low:{form}}, {high:{form}}]"
