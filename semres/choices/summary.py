"""Fitted choices in words and tables, shared by the terminal and the HTML report."""

import numpy as np

from semres.checks import Floats
from semres.choices.analysis import SIGNIFICANCE
from semres.choices.families import FREE
from semres.choices.results import ChoiceFit, Results
from semres.reports.layout import Grid, laid_out
from semres.scoring.intervals import Estimate

_SHAPES = {
    "step": "stays at its peak up to a distance of {}, and then drops",
    "linear": "falls in a straight line, and reaches its floor at a distance of {}",
    "exponential": "decays with a length of {}",
    "gaussian": "is a bell with a standard deviation of {}",
}
_VIEWS = {
    "distance": "options at a distance of about {at:.3g} were chosen",
    "nearest": "a nearest option at a distance of about {at:.3g} was chosen",
    "margin": "an option nearer than the next by about {at:.3g} was chosen",
}
_NOTABLE_MISS = 0.01  # in a share of choices
_NOTABLE_LOSS = 1e-4  # nats a choice
_NOTABLE_BIAS = 1.2
_ENOUGH_EXPECTED = 10  # choices either way, for a cell's test to be trusted


def as_text(result: Results) -> str:
    """Everything, for a terminal."""
    return laid_out([*findings(result), *result.notes, *tables(result), *cautions(result)])


def findings(result: Results) -> list[str]:
    """What the trials show, in plain words."""
    accuracy = np.average(result.accuracy.observed, weights=result.accuracy["count"])
    opening = (
        f"The option nearest to the probe was chosen in {accuracy:.1%} of {result.trials:,} trials"
    )
    if result.structure_p > 1 - SIGNIFICANCE / 10:
        return [
            f"{opening}. That is below chance, so no resolution is fitted. Check that distances "
            "are not similarities, and that a choice marks the option more like the probe."
        ]
    if result.structure_p >= SIGNIFICANCE:
        return [
            f"{opening}. That is at chance: it does not beat a chooser who ignores distance "
            f"(p = {result.structure_p:.2g}). No resolution is fitted."
        ]
    sentences = [f"{opening}, which is more often than by chance."]
    if result.fits:
        best = result.fits[0]
        sentences += [_best_kernel(result), *_floor(result), *_fit(result), *_bias(best)]
        if not np.isnan(best.inside_bound):
            sentences.append(
                f"Between two items this kernel would pick the nearer with p_S = {best.p_s[0]:.3f}, "
                f"and the probe itself with p_I = {best.p_i[0]:.3f}. That is {best.inside_bound:.3f} "
                "inside the bound for all models with its range of similarity; most smooth kernels "
                "lie near that bound."
            )
    return sentences


def tables(result: Results) -> list[Grid]:
    """The kernels, their scores, and accuracy by n."""
    everything = [*result.fits, *result.rivals]
    grids = []
    if result.fits:
        rows = [[fit.kernel, _resolution(fit), _noise(fit)] for fit in result.fits]
        grids.append(Grid("Kernels, best first", ["kernel", "resolution ε", "floor Δ"], rows))
    if everything:
        grids += [_losses(everything), _scores(result, everything[0])]
    rows = [
        [
            f"{row.n}",
            f"{count:,}",
            f"{Estimate(row.observed, row.low, row.high)}",
            f"{row.predicted:.3f}",
        ]
        for row, count in zip(result.accuracy.itertuples(), result.accuracy["count"], strict=True)
    ]
    predictor = everything[0].kernel if everything else "chance"
    header = ["n", "trials", "observed", f"predicted ({predictor})"]
    return [*grids, Grid("Accuracy: how often the nearest option was chosen", header, rows)]


def cautions(result: Results) -> list[str]:
    """How to read the numbers."""
    units = f"{result.blocks:,} blocks" if result.blocks else "trials"
    lines = [f"Brackets hold 95% intervals over {units}."]
    if result.fits or result.rivals:
        lines.append(
            "A loss is minus the log-likelihood in nats a trial, so less is better. A held-out loss "
            f"comes from leaving out each of {len(result.group_sizes)} groups of them in turn."
        )
        lines.append(
            "p_S and p_I are for items drawn independently and evenly from your stimuli. Past the "
            "largest distance that a trial tested, the kernel is extrapolated."
            if result.scored_on == "stimuli"
            else "p_S and p_I are for items drawn independently, as far from the probe as your "
            "options were. They describe your stimuli only if you drew the options at random."
        )
    return lines


def _best_kernel(result: Results) -> str:
    best, *others = result.fits
    text = f"The {best.kernel} kernel fits best: " if others else f"By the {best.kernel} kernel, "
    text += f"similarity {_SHAPES[best.kernel].format('ε = ' + _resolution(best))}."
    low, high = best.resolution_interval
    if np.isinf(high):
        text += " The trials set no upper limit to ε: test larger distances."
    if low == 0:
        text += " The trials set no lower limit to ε: test finer differences."
    if tied := [fit.kernel for fit in others if _is_as_good(fit)]:
        text += f" These trials cannot tell it from: {', '.join(tied)}."
    return text


def _floor(result: Results) -> list[str]:
    best = result.fits[0]
    if best.noise_interval[0] == 0:
        text = f"The trials cannot fix the floor, which may be 0: Δ = {_noise(best)} of the peak."
    else:
        text = f"Far from the probe, similarity levels off at Δ = {_noise(best)} of its peak."
    floorless = [fit for fit in result.rivals if fit.kernel != FREE and _is_as_good(fit)]
    if floorless:
        text += (
            f" A decay with no floor ({floorless[0].kernel.partition(',')[0]}) predicts at least as "
            "well, so the trials do not show that there is one."
        )
    return [f"{text} A floor from choices includes lapses of attention."]


def _fit(result: Results) -> list[str]:
    """Whether a free kernel does better, and the worst miss among the checks."""
    faults = [
        f"a kernel of free shape predicts held-out trials better, by {-fit.behind:.4f} nats"
        for fit in result.rivals
        if fit.kernel == FREE and fit.behind_interval[1] < 0 and -fit.behind > _NOTABLE_LOSS
    ]
    cells = result.checks.assign(miss=(result.checks.observed - result.checks.predicted).abs())
    expected = cells["count"] * np.minimum(cells.predicted, 1 - cells.predicted)
    is_clear = (cells.p < SIGNIFICANCE / len(cells)) & (expected >= _ENOUGH_EXPECTED)
    missed = cells[is_clear & (cells.miss > _NOTABLE_MISS)]
    if len(missed):
        worst = missed.loc[missed.miss.idxmax()]
        faults.append(
            f"{_VIEWS[worst['by']].format(at=worst['at'])} {worst.observed:.1%} of the time, where "
            f"the fit says {worst.predicted:.1%}"
        )
    if faults:
        return [f"The fit misses something, so take ε and Δ as a summary: {'; and '.join(faults)}."]
    return ["The checks of the fit against the trials find no clear misfit."]


def _bias(fit: ChoiceFit) -> list[str]:
    if not any(low > 1 or high < 1 for low, high in fit.position_bias_interval.values()):
        return []
    bias = fit.position_bias
    least, *_, most = sorted(bias, key=bias.__getitem__)
    if bias[most] / bias[least] < _NOTABLE_BIAS:
        return []
    return [
        f"Position matters, and the fits allow for it: at equal distance, an option in position "
        f"'{most}' is chosen {bias[most] / bias[least]:.3g} times as often as one in '{least}'."
    ]


def _is_as_good(fit: ChoiceFit) -> bool:
    """Whether held-out trials fail to show that it is worse than the best kernel."""
    return bool(fit.behind_interval[0] <= 0)


def _losses(fits: list[ChoiceFit]) -> Grid:
    rows = [
        [
            fit.kernel,
            f"{fit.loss:.4f}",
            _number(fit.held_out_loss, ".4f"),
            "-" if fit is fits[0] else _estimate(fit.behind, fit.behind_interval, "+.4f"),
        ]
        for fit in fits
    ]
    return Grid("Losses", ["kernel", "fitted", "held out", f"minus {fits[0].kernel}'s"], rows)


def _scores(result: Results, fit: ChoiceFit) -> Grid:
    rows = [
        [
            str(n),
            _estimate(fit.p_s[place], fit.p_s_interval[:, place], ".3f"),
            _estimate(fit.p_i[place], fit.p_i_interval[:, place], ".3f"),
        ]
        for place, n in enumerate(result.n)
    ]
    return Grid(f"Scores that the {fit.kernel} kernel implies", ["n", "p_S", "p_I"], rows)


def _resolution(fit: ChoiceFit) -> str:
    return _estimate(fit.resolution, fit.resolution_interval, ".4g")


def _noise(fit: ChoiceFit) -> str:
    return _estimate(fit.noise, fit.noise_interval, ".3g")


def _number(value: float, form: str) -> str:
    return "-" if np.isnan(value) else format(value, form)


def _estimate(value: float, ends: Floats, form: str) -> str:
    return "-" if np.isnan(value) else format(Estimate(value, *ends), form)
