"""One chooser's trials through `semres.fit_choices`, beside the noisy observer and random kernels."""

import numpy as np
import pandas as pd
from scipy.special import betainc

import semres
from semres.checks import Floats
from semres.choices.families import WITH_FLOOR, WITHOUT_FLOOR
from semres.choices.trials import ratio
from semres.errors import InputError
from semres.scoring.spaces import around
from semres.theory import region
from semres_book.living.behaviour.observer import Cells
from semres_book.living.behaviour.parameters import Parameters
from semres_book.living.behaviour.reading import Recording

OBSERVER = "noisy observer"
BY_CHORD = "{}, by chord"  # the name of a kernel that takes distance straight across the circle
_WIDEST_MARGIN = 1 / 4  # of the period; wider margins are rare, and are pooled
_PIECES = 8


def analyse(name: str, recording: Recording, parameters: Parameters) -> dict[str, pd.DataFrame]:
    """The chapter's tables for one chooser."""
    rng = np.random.default_rng(parameters.seed)
    answered = recording.trials.dropna(subset="choice")
    trials = answered.sample(min(parameters.trials, len(answered)), random_state=rng).sort_index()
    block, blocks = pd.factorize(trials.block)
    trials["fold"] = rng.permutation(len(blocks))[block] % parameters.folds
    result = semres.fit_choices(
        trials,
        probe="probe",
        options=recording.options,
        choice="choice",
        period=recording.period,
        block="fold",
        position_bias=False,  # the files list options by value, not by where they were shown
    )
    if not (result.fits and result.blocks):
        raise InputError(f"Too few trials of {name} show a kernel. Raise `trials`.")
    best = result.fits[0]

    options = trials[recording.options].to_numpy()
    chosen = options == trials[["choice"]].to_numpy()
    chosen = chosen / chosen.sum(axis=1, keepdims=True)
    cells = Cells.of(trials.probe.to_numpy(), options, recording.period)
    distinct, counts = cells.pooled(chosen, trials.fold.to_numpy())
    total = counts.sum(axis=0)
    spread, lapse = distinct.fit(total)
    losses = {fit.kernel: fit.group_losses for fit in (*result.fits, *result.rivals)}
    losses[OBSERVER] = np.array([distinct.loss(own, *distinct.fit(total - own)) for own in counts])
    if recording.period:
        losses |= _by_chord(trials, options, chosen, recording.period, best.kernel)

    shares = {
        "observed": chosen,
        "kernel": result.predicted(best.kernel),
        "observer": cells.probabilities(spread, lapse),
    }
    summary = {
        "stimulus": recording.stimulus,
        "unit": recording.unit,
        "period": recording.period,
        "kernel": best.kernel,
        "resolution": best.resolution,
        "noise": best.noise,
        "trials": result.trials,
        "aborted": len(recording.trials) - len(answered),
        "block": recording.block,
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
            _random_kernels(recording, trials, fit, parameters.random_kernels, rng)
            for fit in result.fits[:2]
        ),
    }
    if recording.period:
        tables["margins"] = _by_margin(trials, options, shares, recording.period)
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
    recording: Recording,
    trials: pd.DataFrame,
    fit: semres.ChoiceFit,
    count: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Scores of falling kernels that span the same range as the fitted one, on the same stimuli.

    ln g falls along a random "sigmoid", or along straight "pieces" of random steepness. Those reach
    the floor at a random distance: kernels that were all as wide as the space would be easy to beat.
    """
    stimuli = np.unique(trials[["probe", *recording.options]])
    gap = stimuli[:, None] - stimuli
    distance = around(gap, recording.period) if recording.period else np.abs(gap)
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
