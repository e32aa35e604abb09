"""The evidence on the second paper's comparisons between image sets (§3.2, C.2 and C.3)."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import pearsonr

from semres.concepts.u_shape import two_lines
from semres.labels import as_markdown
from semres.scoring.intervals import UNKNOWN, mean_interval
from semres_book.concepts import analysis
from semres_book.concepts.analysis import Finding
from semres_book.experiment import Parameters
from semres_book.findings import Evidence, Measures, leaving_one_out

# The main test of each kind of generalization, and the one that checks it.
SIMILARITY, RULES = ("animals", "fruits"), ("in domain", "out of domain")
COMPARED = ("LEGO", "2D-Geo", "ACRE", "ImageNet")  # the sets of Figure 5
PAPERS_R = {"rules": 0.68, "similarity": -0.48}  # the paper's correlations
# The points of C.2, as printed: log description length, and the score in each test.
PRINTED = pd.DataFrame(
    {
        "length": [0.1, 1.28, 2.91, 3.08],
        "rules": [7.8, 79.1, 46.7, 99.5],
        "similarity": [17.1, 33.2, 15.8, 10.2],
    }
)
_RUNS = 5  # a plausible number of seeds for each set; the paper gives none
_FEWEST_FOR_A_U = 10  # sets
_TESTS = [*SIMILARITY, *RULES]


def final_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each network at the end of training, with whether its set is `usable`."""
    ended = scores[scores.epoch == scores.epoch.max()]
    return ended.merge(analysis.per_set(ended, ["set"])[["set", "usable"]])


def scale(parameters: Parameters) -> str:
    """How much was run."""
    return f"{len(parameters.sets)} sets and {len(parameters.seeds)} seeds"


def stand_ins(parameters: Parameters) -> list[str]:
    """What took the place of the paper's sets and tests."""
    tests = "Peterson's ratings and rendered objects for the paper's tests"
    return [*analysis.stand_ins(parameters.sets), tests]


def introduction(parameters: Parameters) -> str:
    """The scale and the stand-ins, in a line of prose."""
    return f"**Scale:** {scale(parameters)}. **Stand-ins:** {'; '.join(stand_ins(parameters))}."


def by_set(final: pd.DataFrame, frozen: pd.DataFrame) -> pd.DataFrame:
    """Means over the seeds, and the frozen backbone."""
    sets = final.groupby("set", sort=False, as_index=False).mean()
    sets["set"] = sets.set.where(sets.usable == 1, sets.set + " (not usable)")
    table = pd.concat(
        [sets.assign(length=np.exp(sets.log_calibrated)), frozen.assign(set="frozen backbone")]
    )
    return table[["set", "accuracy", "length", *_TESTS]]


def correlations(final: pd.DataFrame) -> pd.DataFrame:
    """Each test against length and against complexity, over the usable sets."""
    sets = final[final.usable].groupby("set").mean()
    against = {"r with log length": "log_calibrated", "r with complexity": "complexity"}
    return pd.DataFrame(
        {"test": test}
        | {
            name: f"{analysis.partial_correlation(sets[x], sets[test]):+.2f}"
            for name, x in against.items()
        }
        for test in _TESTS
    )


def evidence(scores: pd.DataFrame, parameters: Parameters) -> dict[str, Evidence]:
    """From the table `scores`. Sets whose networks are near chance are left out."""
    final = final_scores(scores)
    usable = final[final.usable]
    sets = usable.groupby("set", as_index=False).mean()
    findings = {
        "winners": _leads(usable, "ImageNet", COMPARED, SIMILARITY),
        "rules-winner": _leads(usable, "ACRE", COMPARED, RULES),
        "lego-ahead": _leads(usable, "LEGO", COMPARED[:3], SIMILARITY),
        "visual-unrelated": _unrelated(sets, SIMILARITY),
        "rules-unrelated": _unrelated(sets, RULES),
        "similarity-u": _shape(sets, SIMILARITY),
        "rules-u": _shape(sets, RULES),
    }
    weak = ", ".join(map(as_markdown, final.set[~final.usable].unique()))
    left_out = f" Left out as near chance: {weak}." if weak else ""
    return {
        key: Evidence.of(
            found + left_out, scale(parameters), stand_ins(parameters), measures, variants
        )
        for key, (found, measures, variants) in findings.items()
    }


def on_printed(points: pd.DataFrame) -> dict[str, Evidence]:
    """From the points that C.2 prints."""
    tests = {test: pearsonr(points.length, points[test]) for test in PAPERS_R}
    repeated = pd.concat([points] * _RUNS)
    as_runs = {test: pearsonr(repeated.length, repeated[test]).pvalue for test in PAPERS_R}
    scale = "the paper's printed points"
    return {
        "printed-correlations": Evidence.of(
            "They give "
            + " and ".join(f"{r:.3f} for {test}" for test, (r, _) in tests.items())
            + ".",
            scale,
            [],
            {"largest_error": max(abs(r - PAPERS_R[test]) for test, (r, _) in tests.items())},
        ),
        "printed-significance": Evidence.of(
            f"As {len(points)} points they give $p$ = {tests['rules'][1]:.2f} and {tests['similarity'][1]:.2f}. "
            f"Counted {_RUNS} times each, they give {as_runs['rules']:.2g} and {as_runs['similarity']:.2g}.",
            scale,
            [],
            {f"p_{test}": p for test, (_, p) in tests.items()},
            {
                f"if each point counts {_RUNS} times": {
                    f"p_{test}": p for test, p in as_runs.items()
                }
            },
        ),
    }


def _leads(
    usable: pd.DataFrame, leader: str, among: tuple[str, ...], tests: tuple[str, str]
) -> Finding:
    """How far the network for the paper's set `leader` is ahead of the best other one."""

    def lead(rows: pd.DataFrame, test: str = tests[0]) -> Measures:
        by_seed = rows.pivot_table(test, "seed", rows.set.map(analysis.papers_name))
        if leader not in by_seed or by_seed.shape[1] < 2:
            return {"lead": UNKNOWN}
        rival = by_seed.drop(columns=leader).mean().idxmax()
        return {"lead": mean_interval((by_seed[leader] - by_seed[rival]).dropna())}

    compared = usable[usable.set.map(analysis.papers_name).isin(among)]
    variants = leaving_one_out(compared, "seed", lead)
    variants[f"in the test “{tests[1]}”"] = lead(compared, tests[1])
    if among == COMPARED:
        variants["among all our sets"] = lead(usable)
    order = ", ".join(
        map(as_markdown, usable.groupby("set")[tests[0]].mean().sort_values().index[::-1])
    )
    found = (
        f"Our network for {leader} leads the best of the others by {lead(compared)['lead']:.2f} in the test "
        f"“{tests[0]}”, and by {lead(compared, tests[1])['lead']:.2f} in “{tests[1]}”. In the first, "
        f"our sets come in the order {order}."
    )
    return found, lead(compared), variants


def _unrelated(sets: pd.DataFrame, tests: tuple[str, str]) -> Finding:
    def linear(rows: pd.DataFrame, test: str = tests[0]) -> Measures:
        return {"linear": analysis.partial_correlation(rows.complexity, rows[test])}

    variants = leaving_one_out(sets, "set", linear)
    variants[f"in the test “{tests[1]}”"] = linear(sets, tests[1])
    return f"Over {len(sets)} sets, $r$ = {linear(sets)['linear']:.2f}.", linear(sets), variants


def _shape(sets: pd.DataFrame, tests: tuple[str, str]) -> Finding:
    main, variants = _u_shape(sets, tests[0]), {}
    found = f"There are {len(sets)} usable sets."
    if len(sets) >= _FEWEST_FOR_A_U:
        variants = leaving_one_out(sets, "set", partial(_u_shape, test=tests[0]))
        variants[f"in the test “{tests[1]}”"] = _u_shape(sets, tests[1])
        shape = "an inverted U" if main["peaked"] else "a U" if main["dipped"] else "no U"
        found += f" The test finds {shape}."
    return found, {**main, "sets": len(sets)}, variants


def _u_shape(sets: pd.DataFrame, test: str) -> Measures:
    """Whether the two-lines test finds an inverted U (`peaked`) or an upright one (`dipped`)."""
    if len(sets) < _FEWEST_FOR_A_U or sets[test].nunique() < 2:
        return {"peaked": False, "dipped": False}
    lines = two_lines(sets.complexity, sets[test])
    rises_first = lines.slopes[0] > 0
    return {"peaked": lines.is_u and rises_first, "dipped": lines.is_u and not rises_first}
