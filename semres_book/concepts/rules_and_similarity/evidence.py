"""The evidence on the second paper's comparisons between image sets (§3.2, C.2 and C.3)."""

from functools import partial

import numpy as np
import pandas as pd

from semres.labels import as_markdown
from semres.scoring.intervals import UNKNOWN, mean_interval
from semres_book.concepts import analysis
from semres_book.concepts.rules_and_similarity.parameters import Parameters
from semres_book.findings import Evidence, Measures, leaving_one_out

Finding = tuple[str, Measures, dict[str, Measures]]  # in words, in numbers, and its variants
# The main test of each kind of generalization, and the one that checks it.
SIMILARITY, RULES = ("animals", "fruits"), ("in domain", "out of domain")
COMPARED = ("LEGO", "2D-Geo", "ACRE", "ImageNet")  # the sets of Figure 5
STATED = {"rules": 0.68, "similarity": -0.48}  # the paper's correlations
_RUNS = 5  # a plausible number of seeds for each set; the paper gives none


def final_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each network at the end of training, with whether its set is `usable`."""
    ended = analysis.with_columns(scores[scores.epoch == scores.epoch.max()], ["log_calibrated"])
    return ended.merge(analysis.per_set(ended, ["set"])[["set", "usable"]])


def scale(parameters: Parameters) -> str:
    """How much was run."""
    return f"{len(parameters.sets)} sets and {len(parameters.seeds)} seeds"


def stand_ins(parameters: Parameters) -> list[str]:
    """What took the place of the paper's sets and tests."""
    tests = "Peterson's ratings and rendered objects for the paper's tests"
    return [*analysis.stand_ins(parameters.sets), tests]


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
    tests = {test: analysis.correlation(points, "length", test) for test in STATED}
    repeated = pd.concat([points] * _RUNS)
    as_runs = {test: analysis.correlation(repeated, "length", test)[1] for test in STATED}
    scale = "the paper's printed points"
    return {
        "printed-correlations": Evidence.of(
            "They give "
            + " and ".join(f"{r:.3f} for {test}" for test, (r, _) in tests.items())
            + ".",
            scale,
            [],
            {"largest_error": max(abs(r - STATED[test]) for test, (r, _) in tests.items())},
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
    def shapes(rows: pd.DataFrame, test: str) -> Measures:
        return analysis.count_shapes(analysis.u_tests(rows.assign(family="all"), test), 0.05)

    main, variants = shapes(sets, tests[0]), {}
    found = f"There are {len(sets)} usable sets."
    if len(sets) >= analysis.FEWEST_FOR_A_U:
        variants = leaving_one_out(sets, "set", partial(shapes, test=tests[0]))
        variants[f"in the test “{tests[1]}”"] = shapes(sets, tests[1])
        shape = np.select(
            [main["peaked"] != 0, main["dipped"] != 0], ["an inverted U", "a U"], "no U"
        )
        found += f" The test finds {shape}."
    return found, {**main, "sets": len(sets)}, variants
