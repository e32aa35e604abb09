"""Fitted choices in words and tables, shared by the terminal and the HTML report."""

import numpy as np

from semres.checks import Floats
from semres.choices.chance import ABOVE, AT, BELOW, SIGNIFICANCE, TOO_FEW
from semres.choices.families import FREE, NAMES, WITH_FLOOR
from semres.choices.results import ChoiceFit, Results, fit_named, loss_difference, overall_accuracy
from semres.errors import listing
from semres.reports import Grid, laid_out
from semres.scoring.intervals import Estimate

MEANINGS = {
    "step": "the distance up to which similarity stays at its peak",
    "linear": "the distance at which similarity, falling in a straight line, reaches its floor",
    "exponential": "the distance over which similarity above the floor falls to 37%",
    "gaussian": "the standard deviation of a bell of similarity round the probe",
}
_VIEWS = {
    "distance": "options at a distance of about {at:.3g} were chosen",
    "nearest": "a nearest option at a distance of about {at:.3g} was chosen",
    "margin": "an option nearer than the next by about {at:.3g} was chosen",
}
_NO_FIT = {
    AT: "The choices are at chance, so no resolution is fitted.",
    BELOW: "The choices are below chance, so no resolution is fitted. Check that distances are not "
    "similarities, and that a choice marks the option more like the probe.",
    TOO_FEW: "There are too few trials to tell whether the choices follow the probe, so no "
    "resolution is fitted.",
}
_OVER_BLOCKS = {
    ABOVE: "Further blocks like these would be above chance on average.",
    AT: "Further blocks like these are not shown to beat chance, and would lead it by little.",
    BELOW: "Further blocks like these would be below chance on average.",
    TOO_FEW: "There are too few blocks to tell whether that extends to others.",
}
_WORDS = {
    "probe, option": "In a trial one item, the probe, is compared with n options, and one is chosen.",
    "accuracy": "How often the option nearest to the probe was chosen. If several tie, any counts.",
    "chance": "The accuracy of choosing evenly at random. The test of chance is stricter: it uses "
    "how near each choice was, and allows for what a guesser may like.",
    "block": "A subject, session or other independent unit.",
    "kernel": "A curve of similarity against distance from the probe. An option is taken to be "
    "chosen in proportion to its similarity (Luce's rule). A free kernel may have any shape.",
    "floor Δ": "The similarity that is left far from the probe, as a share of that at the probe. "
    "Lapses of attention raise it, and among a few options they widen ε too. The trials show a floor "
    "if its interval is above 0, and every decay with no floor, such as a power law, predicts clearly "
    "worse.",
    "resolution ε": "How far from the probe similarity stays above the floor; smaller is finer. Each "
    "kernel measures this in its own way, so compare values only within one kernel. "
    + " ".join(f"For the {name} kernel it is {meaning}." for name, meaning in MEANINGS.items())
    + " With no floor, ε is only the scale of a decay.",
    "loss": "Minus the natural logarithm of the chance that a kernel gave to the choice made, in "
    "nats a trial. Less is better. Held out means on trials that were left out of the fit.",
    "position bias": "How many times as often an option is chosen as an equal one in the first "
    "position.",
    "p_S, p_I": "The chance of picking the nearest of n items (generalization), and of picking the "
    "probe itself (identification), if items are drawn evenly and independently from your stimuli. "
    "Guessing gives 1/n. Outside the tested distances the kernel is extrapolated.",
    "p": "The chance of a result at least so strong if there were no effect.",
    "G²": "How far the counts of responses are from the fitted ones. If the fit is right, it is "
    "near its degrees of freedom.",
}
SCREEN = 25  # lines
_MOST_LISTED_BLOCKS = 100
_NOTABLE_MISS = 0.01  # in a share of choices
_NOTABLE_BIAS = 1.2
_ENOUGH_EXPECTED = 10  # choices either way, for a cell's test to be trusted


def one_screen(result: Results) -> str:
    """The findings, and as many of the notes as fit."""
    paragraphs = [" ".join(part(result)) for part in (answer, grounds, consequences)]
    for shown in range(len(result.notes), -1, -1):
        hidden = len(result.notes) - shown
        rest = f"the tables, and {hidden} more of these notes" if hidden else "the tables"
        pointer = f"--details, or .details() in Python, adds {rest}."
        text = laid_out(filter(None, [*paragraphs, " ".join(result.notes[:shown]), pointer]))
        if text.count("\n") < SCREEN:
            break
    return text


def details(result: Results) -> str:
    """Everything, for a terminal."""
    words = [f"{word}: {meaning}" for word, meaning in glossary(result).items()]
    return laid_out([*findings(result), *result.notes, inputs(result), *tables(result), *words])


def findings(result: Results) -> list[str]:
    """What the trials show, in plain words."""
    return [*answer(result), *grounds(result), *consequences(result)]


def answer(result: Results) -> list[str]:
    """What the resolution is, or why the trials give none."""
    if result.best is None:
        return [_NO_FIT[result.outcome]]
    if np.isnan(fit_named(result, result.best).held_out_loss):
        return [
            f"The {result.best} kernel fits best. Without intervals nothing tests that, or whether "
            "there is a floor, so no resolution is announced."
        ]
    good = [fit for fit in result.fits if is_as_good(fit)]
    if not result.has_floor:
        text = f"These trials do not show a floor, so they give no resolution: {_why_no_floor(result, good)}."
        if good:
            text += " If you assume a shape, the table of kernels has its width."
    elif len(good) == 1:
        (fit,) = good
        text = (
            f"The resolution is ε = {_resolution(fit)} {result.unit}: {MEANINGS[fit.kernel]} "
            f"({fit.kernel} kernel). The floor is Δ = {_noise(fit)} of the peak, lapses included."
        )
    else:
        each = "; ".join(f"{_resolution(fit)} if it is {fit.kernel}" for fit in good)
        text = (
            f"Similarity levels off at a floor (about {good[0].noise:.2g} of its peak), but these "
            "trials cannot tell the kernel's shape, so they give no single resolution. In "
            f"{result.unit}, ε is {each}."
        )
    if result.has_floor and any(np.isinf(fit.resolution_interval[1]) for fit in good):
        text += " The trials set no upper limit to ε: test larger distances."
    if result.has_floor and any(fit.resolution_interval[0] == 0 for fit in good):
        text += " The trials set no lower limit to ε: test finer differences."
    if good and len(result.tied) == 1 and result.best != good[0].kernel:
        return [f"{_kernel_name(result.best).capitalize()} predicts held-out choices best.", text]
    return [text]


def grounds(result: Results) -> list[str]:
    """How far the answer can be trusted: the test of chance, the blocks, and the fit."""
    sentences = [_against_chance(result), *_blocks(result)]
    if result.best is not None:
        faults = "; ".join(misfits(result))
        sentences.append(
            f"There is a misfit, so take any ε and Δ as a rough summary: {faults}."
            if faults
            else "The checks of the fit against the trials find no clear misfit."
        )
    return sentences + untested(result)


def untested(result: Results) -> list[str]:
    """What the findings take for granted, if some kernels were left out."""
    fitted = {fit.kernel for fit in [*result.fits, *result.rivals]}
    if not 0 < len(fitted) < len(NAMES):
        return []
    is_assumed = result.has_floor and {*NAMES} - {*WITH_FLOOR, FREE} - fitted
    floor = ", so the floor is assumed, and not shown" if is_assumed else ""
    return [f"Only {len(fitted)} of the {len(NAMES)} kernels took part{floor}."]


def consequences(result: Results) -> list[str]:
    """The scores and the position bias of the kernel that predicts best."""
    if result.best is None:
        return []
    best, sentences = fit_named(result, result.best), []
    if not np.isnan(best.p_s[0]):
        p_s, p_i = _scores(best, 0)
        sentences.append(
            f"Between two of these stimuli, the best predictor, {_kernel_name(best.kernel)}, picks "
            f"the nearer with p_S = {p_s} and the probe itself with p_I = {p_i}; chance is 0.5."
        )
    bias = best.position_bias
    if any(low > 1 or high < 1 for low, high in best.position_bias_interval.values()):
        least, *_, most = sorted(bias, key=bias.__getitem__)
        if (times := bias[most] / bias[least]) >= _NOTABLE_BIAS:
            sentences.append(
                "Position matters, and the fits allow for it: at equal distance, an option in "
                f"position {most!r} is chosen {times:.3g} times as often as one in {least!r}."
            )
    return sentences


def inputs(result: Results) -> Grid:
    """What was read."""
    n = result.accuracy.n
    sizes = {
        "choices used": f"{result.trials:,}",
        "options in a trial, n": f"{n.min()}" if len(n) == 1 else f"{n.min()} to {n.max()}",
        "distances": f"{result.distances[0]:.3g} to {result.distances[-1]:.3g} {result.unit}",
    }
    return Grid("Inputs", ["what", "as read"], [[*row] for row in (result.inputs | sizes).items()])


def tables(result: Results) -> list[Grid | str]:
    """Accuracy by n and by block, the kernels, and what the best one implies."""
    rows = [
        [
            f"{row['n']}",
            f"{row['count']:,}",
            f"{Estimate(row['observed'], row['low'], row['high']):.1%}",
            f"{row['chance']:.1%}",
            f"{row['predicted']:.1%}",
        ]
        for row in result.accuracy.to_dict("records")
    ]
    title = f"Accuracy, and what {predictor(result)} predicts"
    parts: list[Grid | str] = [
        Grid(title, ["n", "trials", "accuracy", "chance", "predicted"], rows)
    ]
    if len(result.by_block):
        parts.append(_block_table(result))
    if result.best is not None:
        best = fit_named(result, result.best)
        parts += [*_kernel_tables(result, best), *_implied(result, best)]
    return parts


def glossary(result: Results) -> dict[str, str]:
    """The words and symbols that the findings and tables use."""
    units = f"{result.blocks:,} blocks" if result.blocks else "choices"
    groups = len(result.group_sizes)
    brackets = f"A 95% interval over the {units}, from leaving out each of {groups} groups in turn."
    unused = {"G²": result.count_test is None, "p_S, p_I": result.scored_on != "stimuli"}
    if result.best is None:
        unused = dict.fromkeys([*unused, "kernel", "loss", "position bias"], True)
    words = {word: meaning for word, meaning in _WORDS.items() if not unused.get(word)}
    if result.within:
        words["accuracy"] = f"How often the response was {_within(result)}."
    return words | {"[low, high]": brackets}


def predictor(result: Results) -> str:
    """Whose predictions the accuracy and the checks hold."""
    return "a guesser" if result.best is None else _kernel_name(result.best)


def _kernel_name(kernel: str) -> str:
    if kernel.endswith(", no floor"):
        return f"the {kernel.partition(',')[0]} with no floor"
    return {FREE: "a kernel of free shape", "power law": "a power law"}.get(
        kernel, f"the {kernel} kernel"
    )


def is_as_good(fit: ChoiceFit) -> bool:
    """Whether held-out trials fail to show that it is worse than the best kernel with a floor."""
    return bool(fit.behind_interval[0] <= 0)


def _why_no_floor(result: Results, good: list[ChoiceFit]) -> str:
    if not good:
        return "no kernel with a floor was fitted"
    for rival in result.rivals:
        if rival.kernel != FREE and is_as_good(rival):
            rank = "better than" if rival.behind_interval[1] < 0 else "about as well as"
            return (
                f"a decay that never levels off ({rival.kernel.partition(',')[0]}) predicts held-out "
                f"choices {rank} the best kernel that does"
            )
    fit = min(good, key=lambda fit: fit.noise_interval[0])
    return f"by the {fit.kernel} kernel the floor may be 0, with Δ = {_noise(fit)} of the peak"


def _within(result: Results) -> str:
    return f"within {result.within:.3g} {result.unit} of the probe"


def _against_chance(result: Results) -> str:
    observed, chance = overall_accuracy(result)
    event = (
        f"The response was {_within(result)}" if result.within else "A nearest option was chosen"
    )
    text = f"{event} in {observed:.1%} of {result.trials:,} trials, where chance is {chance:.1%}."
    guesser = "a guesser who ignores the probe"
    if result.likings:
        guesser += f" and may favour {', '.join(result.likings)}"
        guesser = " or ".join(guesser.rsplit(", ", 1))
    p = _p(result.structure_p)
    if result.outcome == ABOVE:
        text += f" The choices are above chance ({p}): nearer than those of {guesser}."
        if "values" not in result.likings:
            text += " These data cannot rule out a liking for some values, whatever the probe."
    elif result.outcome != BELOW:
        text += f" The choices are not clearly nearer than those of {guesser} ({p})."
    if result.outcome == AT and result.within:
        text += " If the responses are errors from the probe, give a column of zeros as the probe."
    return text


def _blocks(result: Results) -> list[str]:
    """Which blocks beat chance alone, and whether others would."""
    table = result.by_block
    above = (table.outcome == ABOVE).sum()
    if len(table) < 2 or result.outcome_over_blocks is None:
        return []
    blocks = f"{len(table):,} blocks (by {result.inputs['blocks']!r})"
    text = f"Taken alone, {above:,} of {blocks} are shown to be above chance"
    for outcome in (AT, BELOW):
        if len(names := table.block[table.outcome == outcome]) and result.outcome == ABOVE:
            text += f"; {outcome}: {listing(names, 3)}"
    others = [_OVER_BLOCKS[result.outcome_over_blocks]] if result.outcome == ABOVE else []
    return [f"{text}.", *others]


def misfits(result: Results) -> list[str]:
    """Whether a free kernel beats every formula, and the best kernel's worst miss."""
    faults = []
    if result.fits and result.tied == [FREE]:
        faults.append("no formula predicts as well as a free shape")
    test = result.count_test
    if test and test["p"] < SIGNIFICANCE and test["misplaced"] > _NOTABLE_MISS:
        faults.append(
            f"the counts of responses depart from the fit (G² = {test['g_squared']:,.0f} on "
            f"{test['degrees_of_freedom']:,} degrees of freedom, {_p(test['p'])})"
        )
    cells = result.checks.assign(miss=(result.checks.observed - result.checks.predicted).abs())
    expected = cells["count"] * np.minimum(cells.predicted, 1 - cells.predicted)
    is_clear = (cells.p < SIGNIFICANCE / len(cells)) & (expected >= _ENOUGH_EXPECTED)
    missed = cells[is_clear & (cells.miss > _NOTABLE_MISS)]
    if len(missed):
        worst = missed.loc[missed.miss.idxmax()]
        faults.append(
            f"{_VIEWS[worst['by']].format(at=worst['at'])} {worst.observed:.1%} of the time, where "
            f"{predictor(result)} says {worst.predicted:.1%}"
        )
    return faults


def _block_table(result: Results) -> Grid:
    table, title = result.by_block, "Each block alone"
    if len(table) > _MOST_LISTED_BLOCKS:
        title = f"The {_MOST_LISTED_BLOCKS} weakest of {len(table):,} blocks; the JSON has all"
        table = table.nlargest(_MOST_LISTED_BLOCKS, "p")
    rows = [
        [block, f"{count:,}", f"{observed:.1%}", f"{chance:.1%}", outcome]
        for block, count, observed, chance, _, outcome in table.itertuples(index=False)
    ]
    return Grid(title, ["block", "trials", "accuracy", "chance", "outcome"], rows)


def _kernel_tables(result: Results, best: ChoiceFit) -> list[Grid]:
    has_held_out = not np.isnan(best.held_out_loss)
    fits = [*result.fits, *result.rivals]
    fits.sort(key=lambda fit: (fit is not best, fit.held_out_loss if has_held_out else fit.loss))
    rows = [[fit.kernel, _resolution(fit), _noise(fit), f"{fit.loss:.4f}"] for fit in fits]
    header = ["kernel", f"ε, {result.unit}", "floor Δ", "loss"]
    grids = [Grid("Kernels, best first", header, rows)]
    if has_held_out and len(fits) > 1:
        rows = [[best.kernel, f"{best.held_out_loss:.4f}", "-", "-"]]
        for fit in fits[1:]:
            behind = f"{loss_difference(result, fit.kernel, best.kernel):.4f}"
            is_worse = "no" if fit.kernel in result.tied else "yes"
            rows.append([fit.kernel, f"{fit.held_out_loss:.4f}", behind, is_worse])
        header = ["kernel", "loss", "behind the best", "clearly?"]
        grids.append(Grid("Losses on held-out trials, in nats", header, rows))
    return grids


def _implied(result: Results, best: ChoiceFit) -> list[Grid | str]:
    """The position bias and the scores of the best kernel."""
    name = _kernel_name(best.kernel)
    parts: list[Grid | str] = []
    if best.position_bias:
        rows = [
            [position, _estimate(bias, best.position_bias_interval[position], ".3g")]
            for position, bias in best.position_bias.items()
        ]
        parts.append(Grid(f"Position bias, by {name}", ["position", "bias"], rows))
    if result.scored_on != "stimuli":
        return [*parts, "The input gives distances and not the stimuli, so no scores are implied."]
    rows = [[f"{n}", *_scores(best, place), f"{1 / n:.3f}"] for place, n in enumerate(result.n)]
    parts.append(Grid(f"Scores that {name} implies", ["n", "p_S", "p_I", "chance"], rows))
    if not np.isnan(best.inside_bound):
        parts.append(
            f"At n = 2 both scores could rise by {best.inside_bound:.3f} before they passed what any "
            "model with this kernel's range of similarity can reach. Most smooth kernels lie near "
            "that bound."
        )
    return parts


def _scores(fit: ChoiceFit, place: int) -> tuple[str, str]:
    return (
        _estimate(fit.p_s[place], fit.p_s_interval[:, place], ".3f"),
        _estimate(fit.p_i[place], fit.p_i_interval[:, place], ".3f"),
    )


def _resolution(fit: ChoiceFit) -> str:
    return _estimate(
        fit.resolution, fit.resolution_interval, ".3g" if fit.resolution < 100 else ".0f"
    )


def _noise(fit: ChoiceFit) -> str:
    return _estimate(fit.noise, fit.noise_interval, ".2g")


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def _estimate(value: float, ends: Floats, form: str) -> str:
    return "-" if np.isnan(value) else format(Estimate(value, *ends), form)
