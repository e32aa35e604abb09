"""Real choices beside a noisy observer and random kernels, and rated similarities.

The run keeps aggregates only.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betainc
from tqdm import tqdm

import semres
from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.choices.families import WITH_FLOOR, WITHOUT_FLOOR
from semres.choices.trials import ratio
from semres.errors import InputError
from semres.inputs.datasets import DATA_SETS, require
from semres.paths import data_home
from semres.scoring.intervals import jackknife
from semres.scoring.spaces import around
from semres.theory import region
from semres_book.experiment import Experiment, Outcome, Parameters, Plan
from semres_book.living import judgments
from semres_book.living.judgments import ChoiceTrials
from semres_book.living.observer import (
    Cells,
    LapsingRule,
    Observer,
    fit_observer,
    lapsing_rule_losses,
    observer_loss,
)

DATA = ("hue-choices", "grey-triads", "ratings")
HUE_CHOOSERS = ("people, hue", "Buster", "Morty")  # in the order of the data set's files
GREY_CHOOSER = "people, grey"
OBSERVER = "noisy observer"
LAPSING_LUCE = "Luce with lapses"
BY_CHORD = "{}, by chord"  # the name of a kernel that takes distance straight across the circle
_WIDEST_MARGIN = 1 / 4  # of the period; wider margins are rare, and are pooled
_PIECES = 8
_OCTAVE = 12  # semitones
# From the trials, the columns of their options and the period.
KernelFitter = Callable[[pd.DataFrame, list[str], float], semres.Choices]


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = (
        f"every kernel fitted to up to {parameters.trials:,} trials of each of four choosers, in "
        f"{parameters.folds} folds; ten matrices of ratings measured"
    )
    return Plan(DATA, (), work)


def run(
    checkpoints: Checkpoints,
    parameters: Parameters,
    fit_kernels: KernelFitter,
    noisy_observer: Observer,
    luce_with_lapses: LapsingRule,
) -> Outcome:
    """Fit each chooser, and measure each rater. It is too quick to need checkpoints."""
    require(*DATA)
    choosers = {
        name: judgments.hue_choices(path)
        for name, path in zip(HUE_CHOOSERS, DATA_SETS["hue-choices"].paths, strict=True)
    }
    choosers[GREY_CHOOSER] = judgments.grey_triads(DATA_SETS["grey-triads"].paths[0])
    parts = [
        analyse_chooser(name, choices, fit_kernels, noisy_observer, luce_with_lapses, parameters)
        for name, choices in tqdm(choosers.items(), "choosers", leave=False, disable=None)
    ]
    for stimulus in ("pitch", "loudness"):
        values, matrices = judgments.ratings(data_home() / "ratings", stimulus)
        parts.append(analyse_ratings(stimulus, values, matrices, parameters.seed))
    return Outcome(stack_tables(parts), {name: DATA_SETS[name].fingerprint() for name in DATA})


EXPERIMENT = Experiment(plan, run)


def stack_tables(parts: list[dict[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    """The parts' tables of each name as one."""
    names = dict.fromkeys(name for part in parts for name in part)
    return {
        name: pd.concat([part[name] for part in parts if name in part], ignore_index=True)
        for name in names
    }


def analyse_chooser(
    name: str,
    choices: ChoiceTrials,
    fit_kernels: KernelFitter,
    observer: Observer,
    luce_with_lapses: LapsingRule,
    parameters: Parameters,
) -> dict[str, pd.DataFrame]:
    """The chapter's tables for one chooser."""
    rng = np.random.default_rng(parameters.seed)
    answered = choices.trials.dropna(subset="choice")
    trials = answered.sample(min(parameters.trials, len(answered)), random_state=rng).sort_index()
    block, blocks = pd.factorize(trials.block)
    trials["fold"] = rng.permutation(len(blocks))[block] % parameters.folds
    result = fit_kernels(trials, choices.options, choices.period)
    if not (result.fits and result.blocks):
        raise InputError(f"Too few trials of {name} show a kernel. Raise `trials`.")
    best = result.fits[0]

    options = trials[choices.options].to_numpy()
    chosen = options == trials[["choice"]].to_numpy()
    chosen = chosen / chosen.sum(axis=1, keepdims=True)
    cells = Cells.of(trials.probe.to_numpy(), options, choices.period)
    distinct, counts = cells.pooled(chosen, trials.fold.to_numpy())
    total = counts.sum(axis=0)
    spread, lapse = fit_observer(observer, distinct, total)
    losses = {fit.kernel: fit.group_losses for fit in (*result.fits, *result.rivals)}
    losses[OBSERVER] = np.array(
        [
            observer_loss(observer, distinct, own, *fit_observer(observer, distinct, total - own))
            for own in counts
        ]
    )
    gap = options - trials[["probe"]].to_numpy()
    distance = around(gap, choices.period) if choices.period else np.abs(gap)
    losses[LAPSING_LUCE] = lapsing_rule_losses(
        luce_with_lapses, distance, chosen, trials.fold.to_numpy()
    )
    if choices.period:
        losses |= _by_chord(trials, options, chosen, choices.period, best.kernel)

    shares = {
        "observed": chosen,
        "kernel": result.predicted(best.kernel),
        "observer": observer(cells, spread, lapse),
    }
    summary = {
        "stimulus": choices.stimulus,
        "unit": choices.unit,
        "period": choices.period,
        "kernel": best.kernel,
        "resolution": best.resolution,
        "noise": best.noise,
        "trials": result.trials,
        "aborted": len(choices.trials) - len(answered),
        "block": choices.block,
        "blocks": len(blocks),
        "observer_spread": spread,
        "observer_lapse": lapse,
    }
    folds = {"fold": range(result.blocks), "trials": result.group_sizes}
    tables = {
        "choosers": pd.DataFrame([summary]),
        "fits": result.table().query("n == 2").filter(regex="^(?!n$|accuracy|behind)"),
        "losses": pd.DataFrame(folds | losses).melt([*folds], None, "model", "loss"),
        "shapes": pd.concat(
            pd.DataFrame(
                {"kernel": fit.kernel, "distance": result.distances, "similarity": fit.similarity}
            )
            for fit in (best, result.fit("power law"), result.fit("free"))
        ),
        "null": pd.concat(
            _random_kernels(choices, trials, fit, parameters.random_kernels, rng)
            for fit in result.fits[:2]
        ),
    }
    if choices.period:
        tables["margins"] = _by_margin(trials, options, shares, choices.period)
    else:
        tables["triads"] = _by_triad(trials, shares)
    return {key: table.assign(chooser=name) for key, table in tables.items()}


def _by_chord(
    trials: pd.DataFrame, options: Floats, chosen: Floats, period: float, kernel: str
) -> dict[str, Floats]:
    """Each fold's held-out loss for `kernel` and the decays, with the chord as the distance.

    The chord hardly grows near the far side of the circle, so a decay in it flattens with no floor.
    """
    arc = around(options - trials[["probe"]].to_numpy(), period)
    chord = period / np.pi * np.sin(np.pi * arc / period)
    rows = pd.DataFrame({"distance": chord.ravel(), "probability": chosen.ravel()})
    rows["trial"] = rows.index // options.shape[1]
    rows["block"] = trials.fold.to_numpy()[rows.trial]
    result = semres.fit_choices(rows, kernels=[kernel, *WITHOUT_FLOOR], position_bias=False)
    return {BY_CHORD.format(fit.kernel): fit.group_losses for fit in (*result.fits, *result.rivals)}


def _by_margin(
    trials: pd.DataFrame, options: Floats, shares: dict[str, Floats], period: float
) -> pd.DataFrame:
    """Accuracy against the distance from the probe to the nearest option that is not its match."""
    distance = around(options - trials[["probe"]].to_numpy(), period)
    margin = np.where(distance > 0, distance, np.inf).min(axis=1).clip(max=period * _WIDEST_MARGIN)
    correct = {key: (share * (distance == 0)).sum(axis=1) for key, share in shares.items()}
    sums = pd.DataFrame(correct).assign(trials=1).groupby([margin, trials.fold.to_numpy()]).sum()
    rows = []
    for value, folds in sums.groupby(level=0):
        observed = ratio(folds.observed.to_numpy(), folds.trials.to_numpy())
        means = folds[[*shares]].sum() / folds.trials.sum()
        rows.append({"margin": value, **means, "low": observed.low, "high": observed.high})
    return pd.DataFrame(rows)


def _by_triad(trials: pd.DataFrame, shares: dict[str, Floats]) -> pd.DataFrame:
    """How often the first option was chosen in each distinct trial."""
    firsts = trials.assign(**{key: share[:, 0] for key, share in shares.items()})
    triads = firsts.groupby(["probe", "option 1", "option 2"])
    return triads[[*shares]].mean().assign(trials=triads.size()).reset_index()


def _random_kernels(
    choices: ChoiceTrials,
    trials: pd.DataFrame,
    fit: semres.ChoiceFit,
    count: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Scores of falling kernels that span the same range as the fitted one, on the same stimuli.

    ln g falls along a random "sigmoid", or along straight "pieces" of random steepness. Those reach
    the floor at a random distance: kernels that were all as wide as the space would be easy to beat.
    """
    stimuli = np.unique(trials[["probe", *choices.options]])
    gap = stimuli[:, None] - stimuli
    distance = around(gap, choices.period) if choices.period else np.abs(gap)
    reach = distance / distance.max()
    floor = region.floor_of(WITH_FLOOR[fit.kernel](distance, fit.resolution, fit.noise))
    knots = np.linspace(0, 1, _PIECES + 1)
    rows = []
    for _ in range(count):
        width = rng.uniform(0.1, 1)
        falls = {
            "pieces": np.interp(
                reach, knots * width, [0, *rng.dirichlet(np.ones(_PIECES)).cumsum()]
            ),
            "sigmoid": betainc(*2 ** rng.uniform(-1, 3, 2), reach),
        }
        for family, fall in falls.items():
            scores = semres.score(floor**fall, distance)
            inside = region.margin(scores.p_s, scores.p_i, floor)
            rows.append({"family": family, **vars(scores), "inside_bound": inside})
    return pd.DataFrame(rows).assign(kernel=fit.kernel, least_similarity=floor)


def analyse_ratings(
    stimulus: str, values: Floats, matrices: dict[str, Floats], seed: int
) -> dict[str, pd.DataFrame]:
    """The chapter's tables for one kind of stimulus."""
    result = semres.measure(similarity=matrices, coordinates=values, n=2, seed=seed)
    scores = result.table()[["name", "p_s", "p_s_low", "p_s_high", "p_i", "p_i_low", "p_i_high"]]
    fits = [next(iter(measured.fits), None) for measured in result.representations]
    scores = scores.rename(columns={"name": "rater"}).assign(
        p_s_at_half=[one.sweep.at(np.array([0.5])).p_s[0, 0] for one in result.representations],
        **{
            field: [getattr(fit, field, None) for fit in fits]
            for field in ("kernel", "resolution", "noise", "r_squared")
        },
    )
    distance = np.abs(values[:, None] - values).round(6)
    pairs = pd.DataFrame({rater: matrix.ravel() for rater, matrix in matrices.items()})
    means = pairs.groupby(distance.ravel()).mean().reset_index(names="distance")
    tables = {
        "ratings": scores,
        "profiles": means.melt("distance", var_name="rater", value_name="similarity"),
    }
    if stimulus == "pitch":
        tables["slopes"] = pd.DataFrame(
            {"rater": rater, "pairs": name, **_slope_kept(matrix, distance, counted)}
            for name, counted in (("all", distance > 0), ("no octaves", distance % _OCTAVE > 0))
            for rater, matrix in matrices.items()
        )
    return {key: table.assign(stimulus=stimulus) for key, table in tables.items()}


def _slope_kept(
    similarity: Floats, distance: Floats, counted: NDArray[np.bool_]
) -> dict[str, float]:
    """Similarity's slope over the farther half of the distances, as a share of the nearer half's.

    Only the `counted` pairs are used. The interval leaves out each stimulus in turn.
    """
    is_far = distance > distance.max() / 2
    halves = counted & ~is_far, counted & is_far

    def kept(used: NDArray[np.bool_]) -> float:
        pairs = [half & np.outer(used, used) for half in halves]
        near, far = (np.polyfit(distance[half], similarity[half], 1)[0] for half in pairs)
        return float(far / near)

    count = len(distance)
    without_each = [kept(used) for used in ~np.eye(count, dtype=bool)]
    return vars(jackknife(kept(np.ones(count, dtype=bool)), without_each))
