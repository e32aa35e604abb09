"""Effects of α, with seeds as the independent units, and the evidence on each claim."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semres.scoring.intervals import UNKNOWN, Estimate, mean_interval
from semres_book.experiment import Parameters
from semres_book.findings import Evidence, Measures, leaving_one_out

TASKS = ["p_s", "p_i"]
MODERATE = 0.8  # the paper calls α high from here up
WINDOW = 30, 50  # the thresholds at which the paper gives the sizes of its effects
AUTHORS_WEIGHTS = "resnet50.tv_in1k"
ENLARGEMENT = 1.1  # of the features, in the null for the band
_ENOUGH_SEEDS = 3  # for an interval that can tell
_IN_THE_TREE = 190  # of the 200 species of CUB
_ACTIVE = 20, 80  # the thresholds between which the paper's scores respond to α
# A lead over chance. So near to 1/2, seeds agree too well for an interval to tell.
_SATURATED = 0.01
# A raw ε belongs to one network, and other photographs give features of another size.
_OTHER_SCALES = np.geomspace(1 / 2, 2, 15)
_SCORES = {"p_s": "best $p_S$", "p_i": "best $p_I$", "agreement": "rank correlation with the tree"}

# What was found in words, the numbers that the rules judge, and the variants of these.
Found = tuple[str, Measures, dict[str, Measures]]


@dataclass(frozen=True)
class Network:
    """The runs of the head, or of the whole network, over α and seeds."""

    tables: Mapping[str, pd.DataFrame]
    parameters: Parameters

    @property
    def name(self) -> str:
        """What was trained, in words."""
        return {"head": "the head", "all": "the whole network"}[self.parameters.trains]

    def rows(self, table: str, split: str | None = None) -> pd.DataFrame:
        """A table of scores, on "seen" or "held out" species, or on both."""
        rows = self.tables[table]
        rows = rows[rows.trains == self.parameters.trains]
        return rows[rows.split == split] if split else rows

    def final(self, split: str | None = None) -> pd.DataFrame:
        """The best scores over all thresholds, after the last epoch."""
        peaks = self.rows("peaks", split)
        return peaks[peaks.epoch == peaks.epoch.max()]


def by_seed(rows: pd.DataFrame, score: str, along: str = "alpha") -> pd.DataFrame:
    """A score's mean, with a row for each seed and a column for each α, or epoch."""
    return rows.groupby(["seed", along])[score].mean().unstack()


def change(scores: pd.DataFrame) -> Estimate:
    """From the first column of `by_seed` to the last, with an interval over seeds."""
    # Rounded, or the rounding error of equal scores could pass for a change.
    return mean_interval((scores.iloc[:, -1] - scores.iloc[:, 0]).round(12))


def gains(curves: pd.DataFrame, axis: str) -> pd.DataFrame:
    """Each score's change from the same seed's run at α = 0, in per cent, at equal `axis`.

    The `curves` are those of one split.
    """
    keys = ["seed", axis]
    paired = curves[curves.alpha > 0].merge(curves[curves.alpha == 0], on=keys, suffixes=("", "_0"))
    changes = {task: 100 * (paired[task] / paired[f"{task}_0"] - 1) for task in TASKS}
    return paired[["seed", "alpha", axis]].assign(**changes)


def best_band(changes: pd.DataFrame, axis: str) -> tuple[Estimate, Estimate, str]:
    """The gains in p_S and p_I where the smaller is largest, among moderate α, and that cell's name.

    Some of a thousand cells look good by luck, so each seed is scored in the cell that the other
    seeds choose. Without two seeds and a moderate α, the gains are unknown and the name is empty.
    """
    moderate = changes[changes.alpha < MODERATE]
    if moderate.seed.nunique() < 2:
        return UNKNOWN, UNKNOWN, ""
    p_s, p_i = (moderate.pivot_table(task, "seed", ["alpha", axis]) for task in TASKS)
    gain = np.stack([p_s, p_i])  # (task, seed, cell)

    def best_cell(gain: np.ndarray) -> int:
        return int(gain.mean(axis=1).min(axis=0).argmax())

    scored = np.array(
        [gain[:, seed, best_cell(np.delete(gain, seed, axis=1))] for seed in range(len(p_s))]
    )
    alpha, place = p_s.columns[best_cell(gain)]
    name = f"α = {alpha:g} and {'b' if axis == 'b' else 'ε'} = {place:.3g}"
    return mean_interval(scored[:, 0]), mean_interval(scored[:, 1]), name


def enlarged(thresholds: pd.DataFrame, factor: float) -> pd.DataFrame:
    """A null for the band: each run becomes its seed's run at α = 0, with features `factor` times as large.

    Such features score at ε what the originals score at ε / factor. The runs at α = 0 are kept.
    """
    tables = []
    for _, runs in thresholds.groupby(["split", "seed"]):
        baseline, others = runs[runs.alpha == 0], runs[runs.alpha > 0]
        if len(baseline):
            shifted = {
                task: np.interp(others.threshold / factor, baseline.threshold, baseline[task])
                for task in TASKS
            }
            tables += [baseline, others.assign(**shifted)]
    return pd.concat(tables) if tables else thresholds


def sizes(curves: pd.DataFrame, axis: str) -> tuple[float, float]:
    """The largest gain in p_S and the median loss of p_I, in per cent, over the cells of high α.

    A cell is one α at one value of `axis`, averaged over seeds.
    """
    changes = gains(curves, axis)
    cells = changes[changes.alpha >= MODERATE].groupby(["alpha", axis])[TASKS].mean()
    return float(cells.p_s.max()), -float(cells.p_i.median())


def evidence(network: Network) -> dict[str, Evidence]:
    """The evidence on every claim of the chapter."""
    alphas = network.final().alpha.unique()
    above_chance = mean_interval(network.rows("masses", "seen").groupby("seed").p_i.mean())
    if 0 in alphas and len(alphas) > 1 and above_chance.low > 0.5:
        lacking = ""
    else:
        lacking = "That takes two seeds, α = 0 and another α, and identification above chance."
    claims: dict[str, Callable[[], Found]] = {
        "birds-generalizes": lambda: _trend(network, "p_s", "seen"),
        "birds-tradeoff": lambda: _trend(network, "p_i", "seen"),
        "birds-tree": lambda: _trend(network, "agreement", "seen"),
        "birds-unseen": lambda: _trend(network, "p_s", "held out"),
        "birds-training": lambda: _training(network),
        "birds-band": lambda: _band(network),
        "birds-sizes": lambda: _size(network, "largest_gain", "the largest gain in $p_S$"),
        "birds-loss-size": lambda: _size(network, "median_loss", "the median loss of $p_I$"),
    }
    design = {"whole_network": network.parameters.trains == "all", "largest_alpha": alphas.max()}
    found = {key: (lacking, {}, {}) if lacking else find() for key, find in claims.items()}
    return {
        key: Evidence.of(
            text,
            scale(network),
            stand_ins(network),
            {**measures, **design, "comparable": bool(measures)},
            variants,
        )
        for key, (text, measures, variants) in found.items()
    }


def conflict(network: Network, slowed: Network) -> dict[str, Evidence]:
    """Our claim that the tree makes the tradeoff, and not the smaller weight of the names.

    Under SGD, α = 0.9 without its L_sim is α = 0 at a tenth of the learning rate, which `slowed` is.
    """

    def measures(rows: pd.DataFrame) -> Measures:
        return {task: change(by_seed(rows, task, "tree")) for task in TASKS}

    alpha = 1 - slowed.parameters.learning_rate / network.parameters.learning_rate
    with_tree = network.final()[np.isclose(network.final().alpha, alpha)]
    paired = pd.concat([slowed.final().assign(tree=False), with_tree.assign(tree=True)])
    seen, held_out = (paired[paired.split == split] for split in ("seen", "held out"))
    found = (
        f"At α = {alpha:g}, against names alone learnt as slowly, the best $p_S$ changes "
        f"by {measures(seen)['p_s']} and the best $p_I$ by {measures(seen)['p_i']}. On held-out "
        f"species they change by {measures(held_out)['p_s']} and {measures(held_out)['p_i']}."
    )
    variants = _dropping_one(seen, measures)
    evidence = Evidence.of(found, scale(network), stand_ins(network), measures(seen), variants)
    return {"birds-conflict": evidence}


def what_ran(networks: Sequence[Network]) -> str:
    """How much of each network was run, and the stand-ins of the first, which decides."""
    return (
        f"**The verdicts rest on {networks[0].name}.** We trained "
        f"{'; and '.join(map(scale, networks))}. The paper has 200 species and 11,788 photographs. "
        f"**Stand-ins:** {'; '.join(stand_ins(networks[0]))}."
    )


def scale(network: Network) -> str:
    """How much was run."""
    counts, runs = network.tables["species"].images, network.final()
    seeds = runs.seed.nunique()
    return (
        f"{network.name} for {runs.epoch.max():.0f} epochs, with {runs.alpha.nunique()} values of α "
        f"and {seeds} seed{'s' * (seeds > 1)}, on {counts.sum():,} photographs of "
        f"{(counts > 0).sum()} species at {network.parameters.size} px"
    )


def stand_ins(network: Network) -> list[str]:
    """What takes the place of the paper's tree, network and training."""
    run, species = network.parameters, (network.tables["species"].images > 0).sum()
    applies = {
        "the user's tree" if run.tree else "another dated tree for TimeTree's": True,
        f"{species} species for CUB's 200": species < _IN_THE_TREE,
        "a head on frozen features for full fine-tuning": run.trains != "all",
        f"{run.size} px for 224": run.size != 224,
        "another network or other weights for the authors'": AUTHORS_WEIGHTS not in run.model,
        "AdamW for SGD": run.optimiser != "sgd",
    }
    return [name for name, is_so in applies.items() if is_so]


def _dropping_one(
    rows: pd.DataFrame, measure: Callable[[pd.DataFrame], Measures]
) -> dict[str, Measures]:
    """Variants without one seed, if enough remain for an interval that can tell."""
    return leaving_one_out(rows, "seed", measure) if rows.seed.nunique() > _ENOUGH_SEEDS else {}


def _trend(network: Network, score: str, split: str) -> Found:
    """How a score of the trained networks differs between α = 0 and the largest α."""
    final = network.final(split)
    scores = by_seed(final, score)
    alphas = scores.columns.to_numpy()
    on_line = np.polyfit(alphas, scores.T, 1)[0] * alphas[-1]
    others = {"along a line fitted to every α": mean_interval(on_line.round(12))}
    if len(alphas) > 2:
        others["without α = 1"] = change(scores.loc[:, alphas < 1])
    if score in TASKS:
        masses = by_seed(network.rows("masses", split), score)
        others["on the mean over ball masses"] = change(masses)
    if score != "p_i":  # α could seem to help only because it slows training, which at α = 0 harms
        best = by_seed(network.rows("peaks", split).query("alpha == 0"), score, "epoch").max(axis=1)
        others["against the best epoch of α = 0"] = change(pd.concat([best, scores], axis=1))
    found = (
        f"For {network.name}, on {split} species, the {_SCORES[score]} is "
        f"{scores.mean().iloc[0]:.3f} at α = 0 and {scores.mean().iloc[-1]:.3f} at α = "
        f"{alphas[-1]:g}: a change of {change(scores)}."
    )
    variants = _dropping_one(final, lambda rows: {"change": change(by_seed(rows, score))})
    variants |= {name: {"change": value} for name, value in others.items()}
    return found, {"change": change(scores)}, variants


def _training(network: Network) -> Found:
    """What training at α = 0 does to the best p_S."""

    def measures(rows: pd.DataFrame) -> Measures:
        return {"change": change(by_seed(rows, "p_s", "epoch"))}

    seen, held_out = (network.rows("peaks", s).query("alpha == 0") for s in ("seen", "held out"))
    path = seen.groupby("epoch").p_s.mean()
    found = (
        f"For {network.name} at α = 0, the best $p_S$ on seen species is {path.iloc[0]:.3f} before "
        f"training and {path.iloc[-1]:.3f} after: a change of {measures(seen)['change']}. On "
        f"held-out species the change is {measures(held_out)['change']}."
    )
    variants = _dropping_one(seen, measures) | {"on held-out species": measures(held_out)}
    return found, measures(seen), variants


def bands(network: Network) -> dict[str, tuple[Estimate, Estimate, str]]:
    """`best_band` as the paper compares, in a null that only enlarges features, and free of scale."""
    thresholds = network.rows("thresholds", "seen")
    null = enlarged(thresholds, ENLARGEMENT)
    return {
        "at equal ε": best_band(gains(thresholds, "threshold"), "threshold"),
        "null, at equal ε": best_band(gains(null, "threshold"), "threshold"),
        "at equal b": best_band(gains(network.rows("masses", "seen"), "b"), "b"),
        "held out, at equal b": best_band(gains(network.rows("masses", "held out"), "b"), "b"),
    }


def _band(network: Network) -> Found:
    """Whether a moderate α improves both scores at equal ball mass, which no scale can change."""

    def measures(masses: pd.DataFrame) -> Measures:
        p_s, p_i, _ = best_band(gains(masses, "b"), "b")
        return {"p_s_at_mass": p_s, "p_i_at_mass": p_i}

    raw, null, (p_s, p_i, cell), unseen = bands(network).values()
    if not cell:
        return f"That takes an α between 0 and {MODERATE}.", {}, {}
    found = (
        f"For {network.name} at equal ε, as in the paper, $p_S$ gains {raw[0]:.1f} per cent and "
        f"$p_I$ {raw[1]:.1f}. Features of α = 0 that are only made {ENLARGEMENT} times as large gain "
        f"{null[0]:.1f} and {null[1]:.1f}. At equal ball mass, which removes that scale, the gains "
        f"are {p_s:.1f} and {p_i:.1f}; on held-out species, {unseen[0]:.1f} and {unseen[1]:.1f}."
    )
    seen, held_out = (network.rows("masses", split) for split in ("seen", "held out"))
    variants = _dropping_one(seen, measures) | {"on held-out species": measures(held_out)}
    return found, measures(seen), variants


def _size(network: Network, name: str, words: str) -> Found:
    """One of the paper's percentages, if the features have its scale."""

    def measures(curves: pd.DataFrame, axis: str = "threshold") -> dict[str, float]:
        gain, loss = sizes(curves, axis)
        return {"largest_gain": gain, "median_loss": loss}

    thresholds = network.rows("thresholds", "seen")
    if thresholds.alpha.max() < MODERATE:
        return f"That takes an α of {MODERATE} or more.", {}, {}
    window = thresholds[thresholds.threshold.between(*WINDOW)]
    at_best = measures(network.final("seen"), "epoch")
    free = (
        f"With each run of {network.name} at its best threshold, where scale plays no part, "
        f"{words} is {at_best[name]:.1f}%."
    )
    peak = thresholds.query("alpha == 0").groupby("threshold").p_s.mean().idxmax()
    # A ball that holds every pair scores 1/2 at any α, which says nothing about the sizes.
    if not _ACTIVE[0] < float(peak) < _ACTIVE[1] or window.p_i.mean() < 0.5 + _SATURATED:
        why = f"Its features lack the paper's scale: at α = 0, $p_S$ peaks at ε = {peak:.3g}."
        return f"{free} {why}", {}, {}
    most = max(
        measures(thresholds[(factor * thresholds.threshold).between(*WINDOW)])[name]
        for factor in _OTHER_SCALES
    )
    variants = _dropping_one(window, measures) | {"at each run's best threshold": at_best}
    return (
        f"{free} In the paper's range it is {measures(window)[name]:.1f}%. With all features made "
        f"up to twice as large or as small, it is at most {most:.1f}% there.",
        {**measures(window), "most_at_any_scale": most},
        variants,
    )
