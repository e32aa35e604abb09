"""Made-up families of subjects take the trials of `llm_sizes`."""

import math

import pytest

from choosers import Likelihoods, guessing, kernel, knows_or_guesses, run_tables
from semres_book.language.llm_sizes.evidence import evidence
from semres_book.language.llm_sizes.experiment import LISTS, PAIRS
from semres_book.language.llm_years.parameters import Design
from semres_book.language.parameters import SetSizes
from semres_book.publishing import claims

# The recorded design.
DESIGNS = {
    "pairs": (PAIRS, Design(gaps=[20, 50, 100, 200], centres=10, step=60, repeats=1, seed=0)),
    "lists": (LISTS, SetSizes(n=[2, 4, 8], trials=24, seed=0)),
}


def world(key, *odds):
    family = {f"size {size}": Likelihoods(one, seed=size) for size, one in enumerate(odds)}
    tables = {name: run_tables(*design, family)["trials"] for name, design in DESIGNS.items()}
    return evidence(tables, "likelihood", [key])


def exponential(length, noise):
    return kernel("exponential", length, noise)


def verdict(found):
    ((key, one),) = found.items()
    return claims.load()[key].verdict(one)


@pytest.mark.control("sizes-wider")
def test_a_wider_kernel_is_told_from_a_less_noisy_one_which_also_reaches_further(judge):
    wider = world("sizes-wider", guessing, exponential(30, 0.2), exponential(45, 0.2))
    found = wider["sizes-wider"]
    assert found.measures["log_ratio_low"] < math.log(1.5) < found.measures["log_ratio_high"]
    assert "times that of size 1." in found.found
    judge(wider, world("sizes-wider", exponential(30, 0.4), exponential(30, 0.02)))
    narrower = world("sizes-wider", exponential(45, 0.2), exponential(30, 0.2))
    assert verdict(narrower) == "not reproduced"
    assert verdict(world("sizes-wider", guessing, exponential(30, 0.2))) == "inconclusive"


@pytest.mark.control("sizes-finite")
def test_the_largest_models_limit_is_told_from_a_smaller_ones_and_from_lapses(judge):
    limited = exponential(40, 0.05)
    unlimited = knows_or_guesses(lambda _: 0.6)
    judge(world("sizes-finite", unlimited, limited), world("sizes-finite", limited, unlimited))


@pytest.mark.control("sizes-scores")
def test_a_rise_in_both_scores_is_told_from_a_trade_of_one_for_the_other(judge):
    better = world("sizes-scores", exponential(60, 2), exponential(60, 0.02))
    traded = world("sizes-scores", exponential(5, 0.01), exponential(100, 0.01))
    judge(better, traded)
    assert verdict(traded) == "not reproduced"
